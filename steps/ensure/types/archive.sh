# Unpacks an archive in a private stage, and only then moves its files into the folder. So a bad
# archive changes nothing, and no link, old or new, leads a file out of the folder.
# shellcheck shell=sh disable=SC2016,SC2034,SC2154

# _unpacking FOLDER STRIP OWNER MARKER_NAME MARKER_TEXT: starts the job.
_unpacking() {
    _into=$1 _strip=$2 _new_owner=$3 _marker=$4 _marker_text=$5 _is_staged=1 _is_new='' _undo=:
    [ -d "$_into" ] || _is_new=1 _undo=_remove_new_folder
}

_remove_new_folder() {
    _clean
    rmdir "$_into" 2>/dev/null || :
}

# With -o, root does not give files to the users of the machine that the archive was made on. Not
# every BusyBox finds out the compression by itself.
_extract() {
    _need od tr && _magic=$(od -An -tx1 -N4 "$_temporary/$_name" | tr -d ' ') || return
    _unpacker=tar _extraction='tar -x -o -f "$_hclrun_archive"'
    case $_magic in
    504b0304) _unpacker=unzip _extraction='unzip -q -o "$_hclrun_archive"' ;;
    1f8b*) _extraction="$_extraction -z" ;;
    425a683?) _extraction="$_extraction -j" ;;
    fd377a58) _extraction="$_extraction -J" ;;
    esac
    [ "$_unpacker" != tar ] || [ "$_strip" -eq 0 ] || _extraction="$_extraction --strip-components=$_strip" _strip=0
    _limit_to 755
    _need "$_unpacker" find && mkdir "$_temporary/all" || return
    _try 'cd "$_temporary/all" || exit; export _hclrun_archive="../$_name"' "$_extraction 2>&1" || return
    # Its owner must be able to move a folder, and to fill it the next time.
    find "$_temporary/all" -type d ! -perm -700 -exec chmod u+rwx {} \;
    [ "$_status" -eq 0 ] || _refuse "$_unpacker exited with status $_status"
}

_is_folder() {
    [ -d "$1" ] && [ ! -L "$1" ]
}

# _merge FROM TO: moves what is in one folder into the other. With _is_trial, only looks for what
# would be in the way.
_merge() (
    cd -P "$2" || exit
    case ${PWD%/}/ in "${_top%/}"/*) ;; *) _refuse "$2 is a link that leads out of the folder" || exit ;; esac
    _from=$1
    set --
    for _entry in "$_from"/* "$_from"/.[!.]* "$_from"/..?*; do
        [ -e "$_entry" ] || [ -L "$_entry" ] || continue
        _there=${PWD%/}/${_entry##*/}
        if _is_folder "$_entry" && [ -d "$_there" ]; then
            _merge "$_entry" "$_there" || exit
            [ -n "$_is_trial" ] || _chown "$_there" || exit
        elif _is_folder "$_there" || { _is_folder "$_entry" && { [ -e "$_there" ] || [ -L "$_there" ]; }; }; then
            _refuse "$_there is of another kind in the archive, and was left as it is" || exit
        elif [ -z "$_is_trial" ]; then
            set -- "$@" "$_entry"
            [ $# -lt 256 ] || { mv -f "$@" . && set --; } || exit
        fi
    done
    [ $# -eq 0 ] || exec mv -f "$@" .
)

# _each_at DEPTH FOLDER COMMAND: runs COMMAND on each folder that is DEPTH below FOLDER.
_each_at() {
    if [ "$1" -eq 0 ]; then
        "$3" "$2"
        return
    fi
    for _below in "$2"/* "$2"/.[!.]* "$2"/..?*; do
        ! _is_folder "$_below" || _each_at $(($1 - 1)) "$_below" "$3" || return
    done
}

_note_content() {
    for _entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
        if [ -e "$_entry" ] || [ -L "$_entry" ]; then _has_content=1; fi
    done
}

_merge_into_top() {
    _merge "$1" "$_top"
}

# In place of _replace. The marker is gone while the folder holds a mixture.
_unpack_archive() {
    _extract && _top=$(cd -P "$_into" && echo "$PWD.") || return
    _top=${_top%.} _owner=$_new_owner _has_content='' _is_trial=1
    case $_temporary in /*) _all=$_temporary/all ;; *) _all=$PWD/$_temporary/all ;; esac
    _each_at "$_strip" "$_all" _note_content
    [ -n "$_has_content" ] || _refuse 'the archive is empty, or strip leaves nothing of it' || return
    [ -z "$_owner" ] || chown -hR -- "$_owner" "$_all" || return
    _each_at "$_strip" "$_all" _merge_into_top || return
    _is_trial='' _undo=''
    rm -f "$_top/$_marker" && _each_at "$_strip" "$_all" _merge_into_top || return
    [ -z "$_is_new" ] || _chown "$_top" || return
    _limit_to 644
    printf %s "$_marker_text" >"$_temporary/$_marker" && _chown "$_temporary/$_marker" &&
        mv -f "$_temporary/$_marker" "$_top/" && _clean
}
