# The questions about paths; see host_path.c. Fields end in NUL, which no path holds.
# shellcheck shell=sh disable=SC2154

_basics() {
    printf '%s\000' "$_home" "$_umask"
    for _folder in "$PWD" "$_home" "$HOME"; do
        cd -P "$_folder/" 2>/dev/null && printf %s "$PWD"
        printf '\000'
    done
    # Containers share the one, and clones the other.
    if read -r _boot </proc/sys/kernel/random/boot_id && read -r _host </proc/sys/kernel/hostname; then
        printf %s "$_boot $_host"
    else
        uname -n
    fi 2>/dev/null
    return 0
}

# _places PATH...: for each, its state, its absolute spelling, the same with the links among its
# folders resolved, and for a link, its target and where that leads.
_places() {
    _start=${PWD%/}
    for _path; do
        case $_path in /*) ;; *) _path=$_start/${_path#./} ;; esac
        _folder=${_path%/*} _rest=${_path##*/} _state=plain
        until [ -d "$_folder/" ]; do
            [ ! -L "$_folder" ] || _state=dangling
            _rest=${_folder##*/}/$_rest _folder=${_folder%/*}
        done
        cd -P "$_folder/" 2>/dev/null || _state=denied
        [ ! -L "$_path" ] || _state="link"
        if [ "$_state" = link ] && [ ! -e "$_path" ]; then
            case $(LC_ALL=C ls -dL "$_path" 2>&1) in *'Permission denied') _state=link-denied ;; esac
        fi
        printf '%s\000' "$_state" "$_path" "${PWD%/}/$_rest"
        [ "${_state%-denied}" = link ] || continue
        _need readlink && readlink "$_path" && printf '\000' || return
        readlink -f "$_path" 2>/dev/null
        printf '\000'
    done
}

# _content PATH SIZE: at most that much of a regular file.
_content() {
    [ -f "$1" ] || return 0
    _need head && exec head -c "$2" "$1"
}
