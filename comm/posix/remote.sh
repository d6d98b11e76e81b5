# What runs on a Unix host: a loop that takes one request a line, and the functions that requests
# call. docs/transport.md describes the protocol. This is compiled in, less comments and indents.
#
# Any POSIX sh will do, and forks are what costs time. Names start with _, so that they change
# nothing in the environment of commands. Paths start with / or ./, and so are never options.
# shellcheck shell=sh disable=SC2016,SC2094,SC2154,SC3067

_home=$1 _supervise=$2 _pty=$3 _temporary='' _script='' _errors=2
_umask=$(umask)
set -C

_say() {
    printf '\036%s %s\n' "$_mark" "$*"
}

# Ends a job on both streams, so that hclrun knows when it has had all of each.
_finish() {
    _say flushed >&"$_errors"
    _say "$@"
}

_refuse() {
    printf '%s\n' "$*" >&2
    return 1
}

_clean() {
    [ -z "$_temporary" ] || rm -rf "$_temporary"
    [ -z "$_script" ] || rm -f "$_script" "$_script.at"
    _temporary='' _script=''
}

# _receive SIZE PATH: copies exactly SIZE bytes of input to the output, which is the file PATH.
# If the input ends first, so does the loop, before any request can put the file to use.
if dd iflag=fullblock status=none count=0 </dev/null 2>/dev/null; then
    _receive() {
        if [ "$1" -ge 262144 ]; then
            LC_ALL=C dd iflag=fullblock status=none bs=65536 count=$(($1 / 65536)) || return
            set -- $(($1 % 65536))
        fi
        [ "$1" -eq 0 ] || LC_ALL=C dd iflag=fullblock status=none bs="$1" count=1
    }
else
    # POSIX's dd counts a short read as a block: it may take too little, but never too much.
    _receive() {
        _left=$1
        while [ "$_left" -gt 0 ]; do
            _block=$((_left < 16384 ? _left : 16384)) _before=$_left
            { _log=$(dd bs=$_block count=$((_left / _block)) 2>&1 >&3); } 3>&1 ||
                _refuse "${_log%%"$_nl"*}" || return
            _left=$(($1 - $(wc -c <"$2")))
            [ "$_left" -lt "$_before" ] || return
        done
    }
fi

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

# _claim PATH: makes it this shell's _script. Under set -C, only one shell can create PATH.at.
_claim() {
    true >"$1.at" || return
    [ ! -e "$1" ] || rm -f "$1" || { rm -f "$1.at" && false; } || return
    _script=$1
}

# _stage_script PATH SIZE: receives a script. PATH.at is where it notes the entry it has reached.
# A PATH that another step or user has gives way to a name beside it.
_stage_script() {
    _wanted=${1:-${TMPDIR:-/tmp}/hclrun-$_tag.sh}
    [ -n "$1" ] || [ -w "${_wanted%/*}" ] || _wanted=$_home/.hclrun-$_tag.sh
    case $_wanted in /*) ;; *) _wanted=$PWD/${_wanted#./} ;; esac
    [ -d "${_wanted%/*}/" ] || _refuse "there is no folder ${_wanted%/*} for script_path" || return
    umask 077
    if ! _claim "$_wanted" 2>/dev/null; then
        [ ! -w "${_wanted%/*}/" ] || _wanted=${_wanted%/*}/$_tag-${_wanted##*/}
        _claim "$_wanted" || return
    fi
    _receive "$2" "$_script" >"$_script"
}

# _run EXPORTS PATIENT [INTERPRETER...]: runs the script, under supervise.sh. It reports the
# status, the entry reached, and whether this shell is spent. It is if processes are left behind,
# whose output would pass for a later job's; or if a later cancel would reach them.
_run() {
    _spent=1
    [ -n "$_pty" ] || : "${_setsid=$(command -v setsid)}"
    {
        _group=$(
            umask "$_umask"
            # As an argument, its words would show in ps, where `pgrep -f` would find them.
            export _hclrun="$_supervise"
            eval "$1"
            _patient=$2
            shift 2
            exec ${_setsid:+"$_setsid"} /bin/sh -c 'eval "$_hclrun"' sh "$_script" "$_pty" "$_patient" "$@"
        )
    } 4>&1
    _status=$?
    { read -r _entry <"$_script.at"; } 2>/dev/null || _entry=-1
    # By now the path may be another step's.
    case $_group in *removed) _script='' _entry=-1 _group=${_group%?removed} ;; esac
    _clean
    [ -z "$_setsid" ] || kill -0 "-$_group" 2>/dev/null || _spent=0
    _finish "done" "$_status" "$_entry" "$_spent"
}

trap _clean EXIT
trap exit HUP TERM PIPE
# After a failure, what follows in the input may be the middle of a file, so nothing more is read.
while IFS= read -r _request; do
    eval "$_request" && continue
    _clean
    _finish failed
    break
done
