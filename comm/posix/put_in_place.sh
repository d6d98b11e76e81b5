# Puts the drafts of a stage in place, so that a replaced file keeps its owner, mode, ACL, extended
# attributes and hard links. It is compiled in with files.sh, whose rules hold here too.
#
# A draft is renamed over the old file if it could be given all of those, which only GNU's cp can
# do. Any other is copied into the old file.
# shellcheck shell=sh disable=SC2016,SC2154

_cp_version=''

_find_gnu_cp() {
    [ -n "$_cp_version" ] || _cp_version=$(cp --version 2>/dev/null) || _cp_version=none
}

# _copy_properties NAME...: gives the drafts among these the properties of the files they replace.
# _facts gets a line on each old file and one on its draft, or stays empty.
_copy_properties() {
    _facts=''
    case $_in_place$_closed$_cp_version in 'cp (GNU '*) ;; *) return ;; esac
    for _name; do
        shift
        case $_replaced in *"/$_name/"*) set -- "$@" "../$_name" ;; esac
    done
    cp --attributes-only --preserve=mode,ownership,xattr "$@" . 2>/dev/null || return
    for _name; do
        shift
        set -- "$@" "$_name" "${_name#.}"
    done
    _facts=$(stat -c '%a %u %g %h %d' "$@" 2>/dev/null)$_nl || _facts=''
}

# _choose_mode OLD_MODE: sets _mode, by the file's _detail.
_choose_mode() {
    _intersect "$1" "${_detail%%[x:]*}"
    _mode=${_chosen_mode:-$_bits}
    case $_detail in *x*) ;; *) return 0 ;; esac
    _intersect "$_mode" 44
    _execute=$((100 + _bits / 4))
    _intersect "$_mode" $((7777 - _execute))
    _mode=$((_bits + _execute))
}

# _drop_set_ids PATH OLD_OWNER: after _chown. A bit that gave the rights of the old owner or group
# must not give those of the new one, unless the step's mode asks for it.
_drop_set_ids() {
    [ -n "$_owner" ] && [ -z "$_chosen_mode" ] && [ "$_mode" -ge 2000 ] || return 0
    _new_owner=$(_inspect "$1" && echo "$_found_owner") || return
    _allowed=1777
    [ "${2%:*}" != "${_new_owner%:*}" ] || _allowed=$((_allowed + 4000))
    [ "${2#*:}" != "${_new_owner#*:}" ] || _allowed=$((_allowed + 2000))
    _intersect "$_mode" "$_allowed"
    _mode=$_bits
}

# _check_room PATH: so that a full disk shows before the old content is touched. The kernel's file
# systems have no blocks at all.
_check_room() {
    _growth=$((((${_detail#*:} + 4095) / 4096 - (_found_size + 4095) / 4096) * 4))
    [ "$_growth" -gt 0 ] && _listing=$(LC_ALL=C df -Pk "$1" 2>/dev/null) || return 0
    set -f
    # shellcheck disable=SC2086
    set -- ${_listing#*"$_nl"}
    set +f
    case $2$4 in '' | *[!0-9]*) return 0 ;; esac
    [ "$2" -eq 0 ] || [ "$4" -ge "$_growth" ] || _refuse "No space left on device"
}

# _unlock PATH: whether the file can be written, and has the owner that the step asks for. A
# read-only file is its owner's to replace.
_unlock() {
    _mode_now=$_found_mode
    [ -w "$1" ] || { chmod u+w "$1" 2>/dev/null && _mode_now=writable; }
    true >>"$1" && _chown "$1" && return
    [ "$_mode_now" = "$_found_mode" ] || chmod "$_found_mode" "$1"
    return 1
}

# _overwrite DRAFT PATH: meanwhile, only those may read the file who may both before and after.
_overwrite() {
    if [ "$_mode" != "$_found_mode" ]; then
        _intersect "$_mode" "$_found_mode"
        _mode_now=$((600 + _bits % 100))
        _chmod "$_mode_now" "$2" || return
    fi
    cat "$1" >|"$2" || return
    # Writing clears the set-user-ID bit.
    [ "$_mode" = "$_mode_now" ] && [ "$_mode" -lt 1000 ] && return
    _chmod "$_mode" "$2"
}

# _has_more_than_mode PATH: whether a tool of the host's shows an ACL, capabilities or attributes.
_has_more_than_mode() {
    case $(ls -dl "$1") in ??????????[+@]*) return 0 ;; esac
    [ -n "$(
        PATH=$PATH:/usr/sbin:/sbin
        { getfacl --skip-base "$1"; getcap "$1"; getfattr "$1"; } 2>/dev/null
    )" ]
}

# _prepare NAME: either makes the draft ready to be renamed, or writes it in place and sets _written.
_prepare() {
    _of_old=${_facts%%"$_nl"*} _facts=${_facts#*"$_nl"}
    _of_draft=${_facts%%"$_nl"*} _facts=${_facts#*"$_nl"}
    if [ -n "$_of_old" ] && [ "$_of_old" = "$_of_draft" ]; then
        _choose_mode "${_of_old%% *}"
        _ids=${_of_old#* }
        _ids=${_ids% * *}
        _chown "./$1" && _drop_set_ids "./$1" "${_ids% *}:${_ids#* }" || return
        [ "$_mode$_owner" = "${_of_old%% *}" ] || _chmod "$_mode" "./$1"
        return
    fi

    _inspect "$_to/$1" && _check_room "$_to/$1" || return
    _choose_mode "$_found_mode"
    if _unlock "$_to/$1"; then
        _written=1
        _drop_set_ids "$_to/$1" "$_found_owner" && _overwrite "./$1" "$_to/$1"
        return
    fi
    # A program that is running cannot be written to, but can be renamed over.
    [ "$_found_links$_in_place$_closed" = 1 ] || return
    case $_cp_version in 'cp (GNU '*) ;; *)
        if _has_more_than_mode "$_to/$1"; then
            _refuse "replacing it would lose its ACL or attributes: stop the program, or install GNU cp"
            return
        fi
        ;;
    esac
    chown "$_found_owner" "./$1" 2>/dev/null || [ -n "${_owner%%:*}" ] || return
    _chown "./$1" && _drop_set_ids "./$1" "$_found_owner" && _chmod "$_mode" "./$1"
}

# _place NAME...: fails only if mv does. Other failures end the subshell.
_place() {
    _rest=$_details
    for _name; do
        shift
        _detail=${_rest%% *} _rest=${_rest#* } _written=''
        [ -e "./$_name" ] || [ -L "./$_name" ] || continue
        case $_replaced in *"/$_name/"*) _prepare "$_name" || exit ;; esac
        [ -n "$_written" ] || set -- "$@" "$_name"
    done
    [ $# -eq 0 ] || mv -f -- "$@" ..
}

# _publish DETAILS NAME...: runs in a subshell. DETAILS has a word for each NAME: the bits of an old
# mode that are kept, an x if execute bits are added, a colon, and the size.
_publish() {
    _details=$1
    shift
    case $_to in .*) _to=$PWD/$_to ;; esac
    cd -P "$_temporary" || exit
    [ -n "$_replaced" ] || exec mv -f -- "$@" ..
    _copy_properties "$@"
    _place "$@" && exit
    # A mount point may show only when the rename fails.
    _facts=''
    _place "$@"
}
