# ensure "service", with systemd or the service command.
# shellcheck shell=sh

_has_systemd() {
    [ -d /run/systemd/system ]
}

# An alias, such as sshd for ssh, cannot be enabled, so this sets _unit to the unit's own name.
_read_unit() {
    _need systemctl || return
    _properties=$(systemctl show -p Id -p LoadState -p ActiveState -- "$1") || return
    for _property in $_properties; do
        case $_property in
        Id=*) _unit=${_property#*=} ;;
        LoadState=*) _load=${_property#*=} ;;
        ActiveState=*) _active=${_property#*=} ;;
        esac
    done
}

_print_unit() {
    _read_unit "$1" || return
    case $_active in
    active | reloading | refreshing) _running=running ;;
    inactive) _running=stopped ;;
    failed) _running=failed ;;
    *) _running=unsettled ;;
    esac
    case $(systemctl is-enabled -- "$_unit" 2>/dev/null) in
    enabled) _enabled=enabled ;;
    disabled | enabled-runtime | linked*) _enabled=disabled ;;
    masked*) _enabled=masked ;;
    '' | not-found) [ "$_load" = not-found ] && _enabled=missing || _enabled=fixed ;;
    *) _enabled=fixed ;;
    esac
    echo "$_running $_enabled"
}

_any_exists() {
    for _path; do
        [ ! -e "$_path" ] || return 0
    done
    return 1
}

_find_enabler() {
    for _enabler in update-rc.d chkconfig rc-update ''; do
        [ -z "$_enabler" ] || ! command -v "$_enabler" >/dev/null || break
    done
}

_print_script() {
    _need service || return
    _find_enabler
    if ! _any_exists "/etc/init.d/$1" "/etc/rc.d/$1" "/etc/rc.d/init.d/$1" "/usr/local/etc/rc.d/$1"; then
        echo stopped missing
        return
    elif [ -z "$_enabler" ]; then
        _enabled=fixed
    elif _any_exists /etc/rc[2345S].d/S[0-9][0-9]"$1" /etc/runlevels/*/"$1"; then
        _enabled=enabled
    else
        _enabled=disabled
    fi
    service "$1" status >/dev/null 2>&1 && _running=running || _running=stopped
    echo "$_running $_enabled"
}

# _print_service NAME: "running", "stopped", "failed" or "unsettled"; and then "enabled",
# "disabled", "masked", "missing", or "fixed" where there is no such choice.
_print_service() {
    PATH=$PATH:/usr/sbin:/sbin
    if _has_systemd; then _print_unit "$1"; else _print_script "$1"; fi
}

_systemctl() {
    systemctl --no-ask-password "$@"
}

_fail_with_log() {
    journalctl --sync 2>/dev/null
    journalctl --quiet --no-pager --output=cat --lines=20 --since="@$_began" --unit="$_unit" >&2
    printf '%s %s\n' "$_unit" "$1" >&2
    return 1
}

# With Restart=, a unit that has died may be active again by the time it is looked at.
_run_unit() {
    _began=$(date +%s)
    if [ "$1" = reload ]; then
        # A user may be allowed to reload one unit, and nothing else.
        _systemctl daemon-reload 2>/dev/null
    else
        _systemctl daemon-reload || return
        _systemctl reset-failed -- "$_unit" 2>/dev/null
    fi
    _systemctl "$1" -- "$_unit" || _fail_with_log "did not $1" || return
    _invocation=$(systemctl show -p InvocationID -- "$_unit")
    [ "$1" = reload ] || sleep 1
    systemctl is-active --quiet -- "$_unit" &&
        [ "$(systemctl show -p InvocationID -- "$_unit")" = "$_invocation" ] && return
    _fail_with_log "did not stay active after its $1"
}

_change_unit() {
    case $1 in
    enable | disable | stop) _systemctl "$1" -- "$_unit" ;;
    *) _run_unit "$1" ;;
    esac
}

_change_script() {
    _find_enabler
    case $1:$_enabler in
    enable:update-rc.d) update-rc.d "$2" defaults && update-rc.d "$2" enable ;;
    disable:update-rc.d) update-rc.d "$2" disable ;;
    enable:chkconfig) chkconfig "$2" on ;;
    disable:chkconfig) chkconfig "$2" off ;;
    enable:rc-update) rc-update add "$2" default ;;
    disable:rc-update) rc-update --all delete "$2" ;;
    stop:* | reload:*) service "$2" "$1" ;;
    reload-or-restart:*) service "$2" reload || _change_script restart "$2" ;;
    *)
        service "$2" "$1" && sleep 1 || return
        _said=$(service "$2" status 2>&1) && return
        printf '%s\n%s did not stay active after its %s\n' "$_said" "$2" "$1" >&2
        return 1
        ;;
    esac
}

# _change_service NAME VERB...
_change_service() {
    PATH=$PATH:/usr/sbin:/sbin _name=$1
    shift
    ! _has_systemd || _read_unit "$_name" || return
    for _verb; do
        if _has_systemd; then _change_unit "$_verb"; else _change_script "$_verb" "$_name"; fi || return
    done
}
