# Changes one file under a step's validate and verify, and fetches a url. It builds on
# comm/posix/files.sh, whose rules hold here too.
# shellcheck shell=sh disable=SC2016,SC2034,SC2154

# _guard PATH EXPECTED VALIDATE VERIFY: starts a job. The last three may be empty.
_guard() {
    _path=$1 _expected=$2 _validate=$3 _verify=$4 _is_staged=$3$4 _undo=:
}

# _pass NAME TEXT FILE CONSEQUENCE: runs a step's validate or verify, if it has one.
_pass() {
    [ -n "$2" ] || return 0
    case $3 in /*) _subject=$3 ;; *) _subject=$PWD/${3#./} ;; esac
    _try 'export FILE="$_subject"' "exec 2>&1; $2" || return
    [ "$_status" -eq 0 ] || _refuse "$1 exited with status $_status, so $4"
}

# Ends a change that _undo can take back.
_confirm() {
    _stand_in=''
    # Without setsid, a timeout ends this shell too, before it can take anything back.
    if [ -n "$_verify" ] && ! command -v setsid >/dev/null; then
        (
            _is_ended=''
            trap _is_ended=1 TERM
            while [ -z "$_is_ended" ] && kill -0 $$; do sleep 1; done
            _abandon
        ) 2>/dev/null &
        _stand_in=$!
    fi
    _pass verify "$_verify" "$_path" 'the change was taken back'
    set -- $?
    [ -z "$_stand_in" ] || kill -KILL "$_stand_in"
    [ "$1" -eq 0 ] || return
    _undo=''
    _clean
}

_is_as_expected() {
    [ -n "$_expected" ] || return 0
    _sum=missing
    [ ! -e "$_path" ] || { _find_hasher && _sum=$($_hasher <"$_path"); } || return
    [ "${_sum%% *}" = "$_expected" ] && return
    _say outdated
    _refuse 'something else keeps changing the file'
}

# The draft of a replacement is private, but a program is to be validated by running it.
_validate_draft() {
    [ -n "$_validate" ] || return 0
    case ${_chosen_mode:-none} in
    *[1357]??) chmod u+x "$_temporary/$_name" ;;
    none) [ ! -x "$_path" ] || chmod u+x "$_temporary/$_name" ;;
    esac
    _pass validate "$_validate" "$_temporary/$_name" 'the file was left as it was'
}

# _install DETAILS: in place of _replace.
_install() {
    _validate_draft && _is_as_expected || return
    if [ -z "$_verify" ]; then
        _undo=''
        _replace "$1"
    else
        _keep_old && _unstage "$1" "$_name" && _confirm
    fi
}

_keep_old() {
    _old=$_temporary/.hclrun-$_tag
    if [ ! -e "$_to/$_name" ]; then
        _undo=_remove_new
        return
    fi
    umask 077
    _inspect "$_to/$_name" && cat "$_to/$_name" >"$_old" && touch -r "$_to/$_name" "$_old" || return
    _old_mode=$_found_mode _old_owner=$_found_owner _old_size=$_found_size _undo=_put_back
}

_remove_new() {
    rm -f "$_to/$_name"
}

# As a draft, so that it gets the ACL and attributes back, which the new file took from it.
_put_back() {
    _chosen_mode=$_old_mode _owner=${_owner:+$_old_owner} _replaced=/$_name/
    mv -f "$_old" "$_temporary/$_name" && _unstage "7777:$_old_size" "$_name"
}

# _set_metadata OWNER MODE: each may be empty. chown clears the set-user-ID bit, so it goes first.
_set_metadata() {
    _owner=$1 _undo=''
    if [ -n "$_verify" ]; then
        _inspect "$_path" || return
        _old_mode=$_found_mode _old_owner=$_found_owner _undo=_reset_metadata
    fi
    _chown "$_path" && { [ -z "$2" ] || chmod "$2" "$_path"; } && _confirm
}

_reset_metadata() {
    _owner=${_owner:+$_old_owner}
    _chown "$_path" && chmod "$_old_mode" "$_path"
}

_remove() {
    if [ -z "$_verify" ]; then
        rm -f "$_path" && _confirm
    else
        _to=${_path%/*} _name=${_path##*/}
        _stage && mv "$_path" "$_temporary/" && _undo=_bring_back && _confirm
    fi
}

_bring_back() {
    mv -f "$_temporary/$_name" "$_to/"
}

# _fetching URL QUOTED_URL SHA256 IS_SECRET: prepares for _write_url, whose own output is the draft.
_fetching() {
    _url=$1 _quoted_url=$2 _wanted_sum=$3 _is_secret=$4
    exec 6>&1
}

# Sets _fetch to commands that write to descriptor 7. The url is their input, so that ps does not
# show a token in it; printf would not do, since not every shell has its own. Only GNU's wget can
# read one. It also repeats each url, which the log does not need.
_choose_fetcher() {
    _input="<<END$_nl\$_hclrun_url${_nl}END$_nl"
    if command -v curl >/dev/null; then
        _fetcher=curl _url="url = \"$_quoted_url\""
        _fetch="curl --globoff -fsSL -K - 2>&1 >&7 $_input"
        return
    fi
    command -v wget >/dev/null || _refuse 'this step needs curl or wget, which the host lacks' || return
    _fetcher=wget
    case $(wget --help 2>&1) in
    *--input-file*)
        _fetch="_get() { wget -nv -O - -i - $_input}"'
            _said=$(_get 2>&1 >&7) && exit
            _status=$?
            echo "$_said" | grep -v ://
            exit $_status'
        ;;
    *)
        _fetch='wget -q -O - "$_hclrun_url" 2>&1 >&7'
        [ -z "$_is_secret" ] ||
            _refuse "the url is secret, and this host's wget would show it to all in ps, so the step needs curl or GNU wget"
        ;;
    esac
}

_write_url() {
    _choose_fetcher && _find_hasher || return
    _try 'export _hclrun_url="$_url"' "$_fetch" 7>&1 >&6 || return
    exec 6>&-
    [ "$_status" -eq 0 ] || _refuse "$_fetcher exited with status $_status" || return
    _sum=$($_hasher <"$1") || return
    [ "${_sum%% *}" = "$_wanted_sum" ] ||
        _refuse "what the url gives has the sha256 ${_sum%% *}, and not $_wanted_sum"
}
