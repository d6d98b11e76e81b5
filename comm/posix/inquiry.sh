# The functions that answer an inquiry; see inquiry.h. The rules of remote.sh hold here too.
# They change nothing on the host.
# shellcheck shell=sh disable=SC2016,SC2086,SC2154

# _ask COMMAND...: writes its output, its status and its errors, with _end after the first and last.
_ask() {
    { _said=$("$@" 2>&1 >&3 3>&- </dev/null); } 3>&1
    printf '%s%s %s%s' "$_end" "$?" "$_said" "$_end"
}

# _ask_status EXPORTS TEXT: the same for a user's command, of which only the status counts.
_ask_status() {
    _try "$1" "exec >/dev/null 2>&1; $2" 2>/dev/null
    printf '%s%s %s' "$_end" "$_status" "$_end"
}

_has_file() {
    for _name; do
        [ ! -f "$_name" ] || return 0
    done
    return 1
}

# Unlike an older sha256sum, openssl uses the processor's own instructions. But it is slower to
# start. It is tried once, outside any question, so that the shell keeps the answer.
_openssl_works=''
_try_openssl() {
    [ -z "$_openssl_works" ] || return 0
    _openssl_works=yes
    $_openssl_hasher </dev/null >/dev/null 2>&1 || _openssl_works=no
}

# _list FOLDER OPTION FIELDS BULK UNHASHED NAME...: a line of stat for each name that exists, a NUL,
# and a line of sha256sum for each file after the first UNHASHED names. OPTION is -L or empty.
# FIELDS is "names" to have those of owners, which cost a lookup each. BULK is "bulk" if there is
# much to read.
_list() {
    _need stat find && _find_hasher || return
    [ -d "$1/" ] || return 0
    cd "$1/" || return
    _follow=$2 _unhashed=$5
    [ "$4$_openssl_works" != bulkyes ] || _hasher=$_openssl_hasher
    if [ -d /proc/self/fd ] || stat -c %f / >/dev/null 2>&1; then
        _option=-c _format=%f/%s/%i/%h/%u/%g/${3:+%U}/${3:+%G}/%n/
    else
        _option=-f _format=%Xp/%z/%i/%l/%u/%g/${3:+%Su}/${3:+%Sg}/%N/
    fi
    shift 5
    stat $_follow $_option "$_format" "$@" 2>/dev/null
    printf '\000'
    shift "$_unhashed"
    ! _has_file "$@" || find $_follow "$@" -prune -type f -exec $_hasher {} + 2>/dev/null
    return 0
}
