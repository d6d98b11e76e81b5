# The requests that upload and download files on a Unix host. This is compiled in before remote.sh,
# which calls them, and whose rules hold here too.
# shellcheck shell=sh disable=SC2016,SC2094,SC2154,SC3067

# _spell TEXT: writes it, undoing \0NNN. A builtin does it, so that ps shows no content.
if ! PATH=/ printf '' 2>/dev/null && PATH=/ print -n '' 2>/dev/null; then
    _spell() { print -n -- "$1"; }
else
    _spell() { printf %b "$1"; }
fi

# _inspect PATH: sets _found_mode, in octal, and _found_owner. POSIX has no stat.
_inspect() {
    _listing=$(LC_ALL=C ls -ldLn "$1") || return
    set -f
    # shellcheck disable=SC2086
    set -- $_listing
    set +f
    _found_owner=$3:$4 _found_mode=0 _flags=$1
    for _bit in 400 200 100 40 20 10 4 2 1; do
        _flags=${_flags#?}
        case $_flags in [rwxst]*) _found_mode=$((_found_mode + _bit)) ;; esac
        case $_bit$_flags in
        100[sS]*) _found_mode=$((_found_mode + 4000)) ;;
        10[sS]*) _found_mode=$((_found_mode + 2000)) ;;
        1[tT]*) _found_mode=$((_found_mode + 1000)) ;;
        esac
    done
}

# _uploading OWNER KEEP: with KEEP, a file that is replaced passes its mode on.
_uploading() {
    _owner=$1 _keeps_mode=$2
}

# _write NEW OLD MODE SOURCE ARGUMENT: makes the file NEW, to take the place of OLD. SOURCE is
# _receive or _spell.
_write() {
    _mode=$3 _old_owner=''
    if [ -f "$2" ] && [ ! -L "$2" ]; then
        [ -O "$2" ] && [ -G "$2" ] || _old_owner=other
        [ -z "$_keeps_mode$_old_owner" ] || _inspect "$2" || return
        [ -z "$_keeps_mode" ] || _mode=$_found_mode
        [ -z "$_old_owner" ] || _old_owner=$_found_owner
    fi
    # A plain mode that all may read needs no chmod. One that was asked for starts with 0.
    case $_mode$_old_owner$_owner in
    644 | 664 | 444)
        umask "$((777 - _mode))"
        "$4" "$5" "$1" >"$1"
        return
        ;;
    esac
    # In a folder with a default ACL, the umask protects nothing.
    umask 077
    { case $_mode in *[4-7]) ;; *) chmod 600 "$1" ;; esac && "$4" "$5" "$1"; } >"$1" || return
    [ -z "$_old_owner" ] || chown "$_old_owner" "$1" 2>/dev/null ||
        chgrp "${_old_owner#*:}" "$1" 2>/dev/null
    [ -z "$_owner" ] || chown -- "$_owner" "$1" || return
    chmod "$_mode" "$1"
}

_make_parents() {
    umask 022
    [ -d "${1%/*}/" ] || mkdir -p "${1%/*}"
}

# _file DESTINATION NAME MODE SIZE: receives a single file, which _replace then puts in place.
_file() {
    _to=$1
    if [ -d "$_to" ] || [ -z "${_to##*/}" ]; then
        [ -n "$2" ] || _refuse "it is a folder, and content has no file name of its own" || return
        _to=${_to%/}/$2
    fi
    if [ -L "$_to" ]; then
        _to=$(readlink -f "$_to" && echo .) || _refuse "it is a link that leads nowhere" || return
        _to=${_to%?.}
    fi
    [ -f "$_to" ] || [ ! -e "$_to" ] || _refuse "$_to is not a regular file" || return
    _make_parents "$_to" || return
    _temporary=${_to%/*}/.hclrun-$_tag
    _write "$_temporary" "$_to" "$3" _receive "$4"
}

_replace() {
    mv -f "$_temporary" "$_to" && _temporary=''
}

# _tree DESTINATION NAME [MAY_RENAME]: sets _root, which is where a folder called NAME goes.
_tree() {
    _root=$1
    [ -z "$2" ] || { [ -n "$3" ] && [ ! -e "$1" ]; } || _root=${1%/}/$2
}

# _folder PATH MODE [stage]: makes that folder below _root if it is missing. Its files gather in a
# stage, from which one mv takes many.
_folder() {
    set -- "$_root$1" "$2" "$3"
    _to=$1
    umask 022
    if [ ! -d "$1" ] && [ "$2$3$_owner" != 755stage ]; then
        _make_parents "$1" && mkdir -m "$2" "$1" || return
        [ -z "$_owner" ] || chown -- "$_owner" "$1" || return
    fi
    [ -n "$3" ] || return 0
    _temporary=$1/.hclrun-$_tag
    # shellcheck disable=SC2174
    mkdir -p -m 700 "$_temporary"
}

# _add NAME MODE SIZE
_add() {
    _write "$_temporary/$1" "$_to/$1" "$2" _receive "$3"
}

# _bundle SIZE: receives calls of _put, which _unpack runs. Many small files so take one fork.
_bundle() {
    _receive "$1" "$_temporary/.hclrun-$_tag" >|"$_temporary/.hclrun-$_tag"
}

_unpack() {
    # shellcheck source=/dev/null
    . "$_temporary/.hclrun-$_tag"
}

# _put NAME MODE TEXT
_put() {
    _write "$_temporary/$1" "$_to/$1" "$2" _spell "$3"
}

# _link NAME TARGET
_link() {
    ln -s -- "$2" "$_temporary/$1" || return
    [ -z "$_owner" ] || chown -h -- "$_owner" "$_temporary/$1"
}

# _unstage NAME...
_unstage() {
    (cd -P "$_temporary" && exec mv -f -- "$@" ..)
}

# _send PATH [NAME]: a download. Without NAME it is the source itself, which may be a link.
_send() {
    printf %s "$2"
    if [ -n "$2" ] && [ -L "$1" ]; then
        _say link 0 && readlink "$1" || return
    elif [ -f "$1" ]; then
        _inspect "$1" && _say file "$_found_mode" && cat "$1" || return
    elif [ -d "$1" ]; then
        [ -r "$1" ] && [ -x "$1" ] || _refuse "$1: Permission denied" || return
        _inspect "$1" && _say folder "$_found_mode" || return
        for _entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
            if [ -e "$_entry" ] || [ -L "$_entry" ]; then
                _send "$_entry" "${_entry##*/}" || return
            fi
        done
    else
        ls -dL "$1" >/dev/null && _refuse "$1 is neither a file nor a folder"
        return 1
    fi
    _say end 0
}
