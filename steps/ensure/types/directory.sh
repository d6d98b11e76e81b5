# shellcheck shell=sh

# _names FOLDER DEPTH NAME...: those below each NAME, each ended by a NUL. DEPTH is "children" or
# "all"; the second includes NAME. find follows no link.
_names() {
    _need find || return
    [ -d "$1/" ] || return 0
    cd "$1/" || return
    _top=$1 _depth=$2
    shift 2
    if [ "$_depth" != all ]; then
        for _name; do
            [ -r "$_name" ] || [ -L "$_name" ] || [ ! -d "$_name" ] ||
                _refuse "cannot list $_top${_name#.}: Permission denied" || return
        done
        set -- "$@" -mindepth 1 -maxdepth 1
    fi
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
