# ensure "user" and ensure "group", with the shadow tools or BusyBox's.
# An empty argument is one that the step leaves unset.
# shellcheck shell=sh disable=SC2016

# _print_entry passwd|group NAME_OR_ID: its line, or nothing.
_print_entry() {
    if command -v getent >/dev/null; then
        getent "$1" "$2" || [ $? -eq 2 ]
        return
    fi
    while IFS=: read -r _name _password _id _rest || [ -n "$_name" ]; do
        [ "$_name" = "$2" ] || [ "$_id" = "$2" ] || continue
        printf '%s\n' "$_name:$_password:$_id:$_rest"
        break
    done <"/etc/$1"
}

_has_entry() {
    [ -n "$(_print_entry "$1" "$2")" ]
}

# _read_user NAME: sets _uid, _gid and _home_folder.
_read_user() {
    _entry=$(_print_entry passwd "$1") && [ -n "$_entry" ] || return
    _entry=${_entry#*:*:} _uid=${_entry%%:*}
    _entry=${_entry#*:} _gid=${_entry%%:*}
    _entry=${_entry#*:*:} _home_folder=${_entry%%:*}
}

# _print_keys NAME HOME: those in the home that the user is to have.
_print_keys() {
    _home_folder=$2
    [ -n "$2" ] || _read_user "$1" || return 0
    if [ -d "$_home_folder" ] && { [ ! -x "$_home_folder" ] ||
        { [ -d "$_home_folder/.ssh" ] && [ ! -x "$_home_folder/.ssh" ]; }; }; then
        echo "cannot read the keys of $1: Permission denied" >&2
        return 1
    fi
    [ ! -f "$_home_folder/.ssh/authorized_keys" ] || cat "$_home_folder/.ssh/authorized_keys"
}

# _has_shadow_tool TOOL BUSYBOX_TOOL. It ends the script if the host has neither, or would refuse.
_has_shadow_tool() {
    PATH=$PATH:/usr/sbin:/sbin
    if [ "$(id -u)" -ne 0 ]; then
        echo 'only root may change users and groups: set sudo = true on the step or its connection' >&2
        exit 1
    fi
    command -v "$1" >/dev/null && return
    case $("$2" --help 2>&1) in *BusyBox*) return 1 ;; esac
    _need "$1 or BusyBox's $2"
    exit 1
}

# _rewrite FILE COLUMN KEY COLUMN VALUE: for what BusyBox has no tool. FILE+ is its lock too.
_rewrite() {
    _need awk && (umask 077 && set -C && : >"$1+") || return
    cp -p "$1" "$1+" &&
        KEY=$3 VALUE=$5 awk -F: -v OFS=: -v key="$2" -v column="$4" \
            '$key "" == ENVIRON["KEY"] "" { $column = ENVIRON["VALUE"] } { print }' "$1" >|"$1+" &&
        mv -f "$1+" "$1" && return
    rm -f "$1+"
    return 1
}

_refuse_taken() {
    ! _has_entry "$1" "$2" && return
    echo "the id $2 is taken in /etc/$1" >&2
    return 1
}

# _add_group NAME SYSTEM GID. Another resource may have made it since the host was looked at.
_add_group() {
    if _has_shadow_tool groupadd addgroup; then
        groupadd ${2:+-r} ${3:+-g "$3"} "$1"
    else
        addgroup ${2:+-S} ${3:+-g "$3"} "$1"
    fi || _has_entry group "$1"
}

# _set_gid NAME OLD NEW
_set_gid() {
    if _has_shadow_tool groupmod addgroup; then
        groupmod -g "$3" "$1"
    else
        _refuse_taken group "$3" && _rewrite /etc/group 1 "$1" 3 "$3" && _rewrite /etc/passwd 4 "$2" 4 "$3"
    fi
}

_remove_group() {
    if _has_shadow_tool groupdel delgroup; then groupdel "$1"; else delgroup "$1"; fi
}

# _add_user NAME SYSTEM UID GROUP HOME SHELL. Its password is "*", which matches nothing; sshd
# without PAM would take the tools' "!" for a lock, and refuse the user's keys.
_add_user() {
    _group=${4:-$1}
    if _has_shadow_tool useradd adduser; then
        _has_entry group "$_group" && _grouping=-g$_group || _grouping=-U
        [ -n "$2" ] && _kind=-rM || _kind=-m
        useradd "$_kind" "$_grouping" -p '*' ${3:+-u "$3"} ${5:+-d "$5"} ${6:+-s "$6"} "$1"
    else
        _has_entry group "$_group" || _add_group "$_group" "$2" '' || return
        [ -z "$5" ] || [ -n "$2" ] || mkdir -p "${5%/*}/" || return
        adduser -D ${2:+-S -H} -G "$_group" ${3:+-u "$3"} ${5:+-h "$5"} ${6:+-s "$6"} "$1" &&
            { [ ! -f /etc/shadow ] || _rewrite /etc/shadow 1 "$1" 2 '*'; }
    fi || _has_entry passwd "$1"
}

# _change_user NAME UID GID HOME SHELL
_change_user() {
    if _has_shadow_tool usermod adduser; then
        usermod ${2:+-u "$2"} ${3:+-g "$3"} ${4:+-d "$4"} ${5:+-s "$5"} "$1"
        return
    fi
    _read_user "$1" || return
    if [ -n "$2" ]; then
        _refuse_taken passwd "$2" && _rewrite /etc/passwd 1 "$1" 3 "$2" || return
        [ ! -d "$_home_folder" ] || find "$_home_folder" -xdev -user "$_uid" -exec chown -h "$2" {} + || return
    fi
    { [ -z "$3" ] || _rewrite /etc/passwd 1 "$1" 4 "$3"; } &&
        { [ -z "$4" ] || _rewrite /etc/passwd 1 "$1" 6 "$4"; } &&
        { [ -z "$5" ] || _rewrite /etc/passwd 1 "$1" 7 "$5"; }
}

# _join_group USER GROUP
_join_group() {
    if _has_shadow_tool usermod addgroup; then usermod -a -G "$2" "$1"; else addgroup "$1" "$2"; fi
}

_remove_user() {
    if _has_shadow_tool userdel deluser; then userdel "$1"; else deluser "$1"; fi
}

_make_home() {
    _read_user "$1" || return
    [ -e "$_home_folder" ] || { (umask 022 && mkdir -p "$_home_folder") && chown "$_uid:$_gid" "$_home_folder"; }
}

# _add_keys NAME LINE... It writes as the user, whose links must not lead root elsewhere. The home of
# a new user may be one that was kept, and have some of the lines.
_add_keys() {
    _user=$1 PATH=$PATH:/usr/sbin:/sbin
    shift
    _make_home "$_user" || return
    _append='umask 077 && cd "$HCLRUN_HOME" && mkdir -p .ssh && _file=.ssh/authorized_keys &&
{ [ ! -s $_file ] || [ -z "$(tail -c 1 $_file)" ] || echo >>$_file; } &&
while IFS= read -r _key; do grep -qsxF -- "$_key" $_file || printf "%s\n" "$_key" >>$_file || exit; done'
    export HCLRUN_HOME="$_home_folder"
    printf '%s\n' "$@" | if [ "$(id -u)" -eq "$_uid" ]; then
        sh -c "$_append"
    elif command -v runuser >/dev/null; then
        runuser -u "$_user" -- sh -c "$_append"
    else
        _need su && su -s /bin/sh "$_user" -c "$_append"
    fi || return
    ! command -v restorecon >/dev/null || restorecon -R "$_home_folder/.ssh"
}
