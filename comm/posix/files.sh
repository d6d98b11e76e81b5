# The requests that upload and download files on a Unix host. A shell gets them before its first
# transfer. The rules of remote.sh hold here too. put_in_place.sh takes files out of the stage.
#
# Shells disagree on octal numbers, so a mode is reckoned with as a decimal one of the same digits.
# shellcheck shell=sh disable=SC2016,SC2034,SC2094,SC2154,SC3065,SC3067

# The two writers, each of which takes the PATH that its output is. A shell copies an argument at
# each call, so _text and _size are passed as variables.
_write_text() {
    _spell "$_text"
}

_write_input() {
    _receive "$_size" "$1" && _arrived=$(wc -c <"$1") || return
    [ $((_arrived)) -eq "$_size" ] || _refuse "$((_arrived)) of $_size bytes arrived"
}

# _inspect PATH: sets _found_mode, _found_owner, _found_links and _found_size. POSIX has no stat.
_inspect() {
    _listing=$(LC_ALL=C LS_BLOCK_SIZE=1 ls -ldLn "$1") || return
    set -f
    # shellcheck disable=SC2086
    set -- $_listing
    set +f
    _found_links=$2 _found_owner=$3:$4 _found_size=$5 _found_mode=0 _flags=$1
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

# _intersect MODE MODE: sets _bits to those that both have.
_intersect() {
    _bits=$((($1 / 1000 & $2 / 1000) * 1000 + ($1 / 100 % 10 & $2 / 100 % 10) * 100))
    _bits=$((_bits + ($1 / 10 % 10 & $2 / 10 % 10) * 10 + ($1 % 10 & $2 % 10)))
}

# _limit_to MODE: what is created from now on gets no more than MODE, less the login's umask. Sets
# _limited to that. Most files of a folder have one mode, so the last answer is kept.
_limit_to() {
    if [ "$1" != "$_limit" ]; then
        _intersect "$1" $((777 - 1$_umask % 1000))
        _limit=$1 _limited=$_bits _mask=$((777 - _bits))
    fi
    umask "$_mask"
}

# _chmod MODE PATH: a refusal counts only if the step has a mode. Some file systems have none.
_chmod() {
    if [ -n "$_chosen_mode" ]; then chmod "$@"; else chmod "$@" 2>/dev/null || :; fi
}

_chown() {
    [ -z "$_owner" ] || chown -- "$_owner" "$1"
}

# _uploading OWNER MODE IN_PLACE: the arguments of the step, each of which may be empty.
_uploading() {
    _owner=$1 _chosen_mode=$2 _in_place=$3 _replaced='' _closed='' _limit='' _is_staged=''
    _is_in_new_folder=''
}

# _is_plain MODE: whether the umask is enough to give a new file its mode and owner.
_is_plain() {
    case $1:$_chosen_mode$_owner in 644: | 664: | 666: | 444:) ;; *) return 1 ;; esac
}

# _create PATH MODE WRITER: makes a file that replaces none.
_create() {
    _limit_to "$2"
    if _is_plain "$2"; then
        "$3" "$1" >"$1"
        return
    fi
    # In a folder with a default ACL, the umask protects nothing.
    umask 077
    { { [ "$1" != "$_temporary" ] || _chmod 600 "$1"; } && "$3" "$1"; } >"$1" &&
        _chown "$1" && _chmod "${_chosen_mode:-$_limited}" "$1"
}

# _draft NAME MODE WRITER: makes a file in the stage. _replaced lists those that are to
# replace a file, each between slashes.
_draft() {
    if [ ! -e "$_to/$1" ] || [ -L "$_to/$1" ]; then
        [ -z "$_closed" ] || _refuse "$_closed" || return
        _create "$_temporary/$1" "$2" "$3"
    elif [ -f "$_to/$1" ]; then
        _replaced=$_replaced/$1/
        _find_gnu_cp
        umask 077
        "$3" "$_temporary/$1" >"$_temporary/$1"
    else
        _refuse "$_to/$1 is not a regular file"
    fi
}

# mkdir fails where only its chmod is refused, and succeeds if another user of /tmp came first.
_is_safe_stage() {
    [ -d "$_temporary" ] && [ ! -L "$_temporary" ] && { [ -O "$_temporary" ] || [ ! -k "$_to/" ]; }
}

# _stage: makes the private folder in which the files for the folder _to gather, and _to itself if
# need be. If _to takes no new entry, the stage is elsewhere, and _closed holds the reason.
_stage() {
    _limit_to 755
    _temporary=$_to/.hclrun-$_tag
    # shellcheck disable=SC2174
    _closed=$(mkdir -p -m 700 "$_temporary" 2>&1)
    _is_safe_stage && _closed='' && return
    : "${_closed:=$_temporary is in the way}"
    _temporary=''
    [ -d "$_to/" ] || _refuse "$_closed" || return
    for _parent in "${TMPDIR:-/tmp}" "$_home"; do
        mkdir -m 700 "$_parent/.hclrun-$_tag" 2>/dev/null || continue
        _temporary=$_parent/.hclrun-$_tag
        return
    done
    _refuse "$_closed"
}

# _unstage DETAILS NAME...: puts those entries of the stage in place. See _publish for DETAILS.
_unstage() {
    (_publish "$@") && _replaced=''
}

_make_parents() {
    _limit_to 755
    [ -d "${1%/*}/" ] || mkdir -p "${1%/*}"
}

# _create_directly MODE WRITER: makes the file _to with no temporary name, which saves starting mv.
# That takes text that has all arrived, and a folder so new that nothing reads it yet.
_create_directly() {
    [ -n "$_is_in_new_folder" ] && [ "$2" = _write_text ] && _is_plain "$1" || return
    _limit_to "$1"
    { _write_text || { rm -f "$_to" && false; }; } 2>/dev/null >"$_to"
}

# _file DESTINATION NAME MODE SIZE [WRITER]: receives a single file, which _replace then puts in
# place. A new one goes through a stage only if _is_staged is set.
_file() {
    _to=$1 _size=$4
    if [ -d "$_to" ] || [ -z "${_to##*/}" ]; then
        [ -n "$2" ] || _refuse "it is a folder, and content has no file name of its own" || return
        _to=${_to%/}/$2
    fi
    if [ -L "$_to" ]; then
        _to=$(readlink -f "$_to" && echo .) || _refuse "it is a link that leads nowhere" || return
        _to=${_to%?.}
    fi
    [ -f "$_to" ] || [ ! -e "$_to" ] || _refuse "$_to is not a regular file" || return
    if [ -e "$_to" ] || [ -n "$_is_staged" ]; then
        _name=${_to##*/} _to=${_to%/*}
        _stage && _draft "$_name" "$3" "${5:-_write_input}"
    elif _create_directly "$3" "$5"; then
        _name='' _temporary=''
    else
        _make_parents "$_to" || return
        _name='' _temporary=${_to%/*}/.hclrun-$_tag
        _create "$_temporary" "$3" "${5:-_write_input}"
    fi
}

# _replace DETAILS
_replace() {
    if [ -n "$_name" ]; then
        _unstage "$1" "$_name" && _clean
    elif [ -n "$_temporary" ]; then
        mv -f "$_temporary" "$_to" && _temporary=''
    fi
}

# _exists PATH: reports status 0 if it does.
_exists() {
    if [ -e "$1" ]; then _finish "done" 0; else _finish "done" 1; fi
}

# _tree PATH: says where a folder goes.
_tree() {
    _root=$1
}

# _folder PATH MODE [stage]: makes that folder below _root if it is missing. Its files gather in a
# stage, from which one mv takes many.
_folder() {
    _to=$_root$1
    if [ ! -d "$_to" ] && [ "$2$3$_owner" != 755stage ]; then
        _make_parents "$_to" || return
        _limit_to "$2"
        { mkdir -m "$_limited" "$_to" || [ -d "$_to" ]; } && _chown "$_to" || return
    fi
    [ -z "$3" ] || _stage
}

# _add NAME MODE SIZE
_add() {
    _size=$3
    _draft "$1" "$2" _write_input
}

# _bundle SIZE: receives calls of _put, which _unpack runs. Many small files so take one fork.
_bundle() {
    _receive "$1" "$_temporary/.hclrun-$_tag" >|"$_temporary/.hclrun-$_tag"
}

# A bundle's last line sets _is_whole.
_unpack() {
    _is_whole=''
    # shellcheck source=/dev/null
    . "$_temporary/.hclrun-$_tag" || return
    [ -n "$_is_whole" ] || _refuse "only some of the bytes arrived"
}

# _put NAME MODE: its content is in _text.
_put() {
    _draft "$1" "$2" _write_text
}

# _link NAME TARGET
_link() {
    [ -z "$_closed" ] || _refuse "$_closed" || return
    ln -s -- "$2" "$_temporary/$1" || return
    [ -z "$_owner" ] || chown -h -- "$_owner" "$_temporary/$1"
}

# _send_file PATH: its end says how many bytes dd copied, since a listing's size is wrong for a log
# that grows and for the kernel's files. Where dd does not count bytes, it gives a minimum.
_send_file() {
    _inspect "$1" && _say file "$_found_mode" || return
    # The dd of uutils may drop what a short write leaves over, and then count only the rest.
    case ${_dd_version:=$(dd --version 2>&1 </dev/null || :).} in
    *uutils* | *'dd 0.'*) { _log=$(cat <"$1" 2>&1 >&3); } 3>&1 ;;
    *) { _log=$(LC_ALL=C dd if="$1" bs=131072 2>&1 >&3); } 3>&1 ;;
    esac || _refuse "${_log%%"$_nl"*}" || return
    _log=${_log##*"$_nl"}
    case $1 in /sys/*) _found_size=0 ;; esac
    case $_log in
    *' byte'*) _say end "${_log%% *}" ;;
    *) _say end "$_found_size" 1 ;;
    esac
}

# _send PATH [NAME]: a download. Without NAME it is the source itself, which may be a link.
_send() {
    printf %s "$2"
    if [ -n "$2" ] && [ -L "$1" ]; then
        _say link 0 && readlink "$1" || return
    elif [ -f "$1" ]; then
        _send_file "$1"
        return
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
