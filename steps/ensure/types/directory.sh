# shellcheck shell=sh

# _names FOLDER DEPTH NAME...: those below each NAME, each ended by a NUL. DEPTH is "children" or
# "all"; the second includes NAME. find follows no link.
_names() {
    _need find || return
    [ -d "$1/" ] || return 0
    cd "$1/" || return
    _depth=$2
    shift 2
    [ "$_depth" = all ] || set -- "$@" -mindepth 1 -maxdepth 1
    find "$@" -print0 2>/dev/null
    return 0
}

# _within FOLDER COMMAND...
_within() {
    (cd "$1/" && shift && exec "$@")
}

# _make_folder PATH [private]: a private one is to get its mode and owner when it has been filled.
_make_folder() {
    _limit_to 755
    # shellcheck disable=SC2174
    mkdir -p ${2:+-m 700} "$1"
}
