# shellcheck shell=sh disable=SC2034

# _make_link PATH TARGET
_make_link() {
    _make_parents "$1" && ln -s -- "$2" "$1"
}

# _repoint_link PATH TARGET: in one rename. By way of a stage, mv does not follow the old link.
_repoint_link() {
    _uploading '' '' ''
    _to=${1%/*}
    _stage && _link "${1##*/}" "$2" && _unstage '' "${1##*/}" && _clean
}

_remove_link() {
    [ ! -L "$1" ] || rm -f "$1"
}
