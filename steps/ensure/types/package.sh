# ensure "package", with apt or dnf.
# shellcheck shell=sh disable=SC2016,SC2154

_line_end='
'

# _is_only_provided NAME: no package has that name, and an installed one stands for it.
_is_only_provided() {
    [ -n "$_provided" ] ||
        _provided=,$(dpkg-query -W -f '${db:Status-Status} ${Provides}\n' |
            sed -n 's/ ([^)]*)//g; s/^installed //p' | tr -d ' ' | tr '\n' ,)
    case $_provided in *",$1,"*) ;; *) return 1 ;; esac
    ! LC_ALL=C apt-cache -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= \
        -o APT::Cmd::Pattern-Only=true show -- "$1" 2>/dev/null | grep -q '^Package: '
}

# dpkg-query exits with 1 if it has not heard of a name.
_print_debs() {
    _format='${db:Status-Status} ${Version}\n' _provided=''
    _known=$(dpkg-query -W -f "\\n\${Package} $_format\${Package}:\${Architecture} $_format" -- "$@") ||
        [ $? -eq 1 ] || return
    for _name; do
        _state=missing
        for _status in installed triggers-pending triggers-awaited half-configured unpacked half-installed; do
            case $_known in *"$_line_end$_name $_status "*) ;; *) continue ;; esac
            _version=${_known#*"$_line_end$_name $_status "}
            case $_status in installed | triggers-*) _state=installed ;; *) _state=broken ;; esac
            _state="$_state ${_version%%"$_line_end"*}"
            break
        done
        [ "$_state" != missing ] || ! _is_only_provided "$_name" || _state=provided
        printf '%s\n' "$_state"
    done
}

_print_rpms() {
    _format=' %{VERSION}-%{RELEASE} %{VERSION} %{EPOCHNUM}:%{VERSION}-%{RELEASE} %{EPOCHNUM}:%{VERSION}'
    for _name; do
        if _versions=$(rpm -q --qf "$_format" -- "$_name"); then
            printf 'installed%s\n' "$_versions"
        elif rpm -q --quiet --whatprovides -- "$_name" >/dev/null; then
            echo provided
        else
            echo missing
        fi
    done
}

# _print_packages NAME...: the package manager, and a line for each name. That is "missing",
# "provided", or "installed" or "broken" with each spelling of its version.
_print_packages() {
    _find_os
    _find_package_manager
    echo "$_manager"
    case $_manager in
    apt) _need dpkg-query && _print_debs "$@" ;;
    dnf) _need rpm && _print_rpms "$@" ;;
    *) _need 'apt-get or dnf' ;;
    esac
}

# dnf itself would write its logs and cache, so rpm is asked until it misses nothing more.
_print_dnf_removals() {
    while _needers=$(LC_ALL=C rpm -e --test --allmatches -- "$@" 2>&1 | sed -n 's/.* is needed by (installed) //p' |
        sed 's/-[0-9]*:/-/' | sort -u | xargs -r rpm -q --qf '%{NAME}\n') && [ -n "$_needers" ]; do
        echo "$_needers"
        # shellcheck disable=SC2086
        set -- "$@" $_needers
    done
}

# These two take names, and print the packages that would go with them. apt's prints those names too.
_print_apt_removals() {
    LC_ALL=C apt-get -s -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Dir::Log::Planner= \
        -o APT::Cmd::Pattern-Only=true remove -- "$@" 2>/dev/null | sed -n 's/^Remv \([^ ]*\).*/\1/p'
}

# A transaction that fails may yet have changed other packages than those it was for.
_print_all_packages() {
    _find_os
    _find_package_manager
    case $_manager in
    apt) dpkg-query -W -f '${binary:Package} ${Version} ${db:Status-Status}\n' ;;
    dnf) rpm -qa --nodigest --nosignature ;;
    esac
}

_need_root() {
    [ "$(id -u)" -eq 0 ] && return
    echo 'only root may change packages: set sudo = true on the step or its connection' >&2
    return 1
}

# Runs apt-get or dpkg once no other holds a lock, and leaves its errors in $_errors_file. apt's own
# option for that covers only one of its three locks.
_when_unlocked() {
    _has_waited=''
    until "$@" 2>|"$_errors_file"; do
        grep -Eq '^E: Could not get lock|^dpkg: error: .* lock(ed)? (was locked )?by another' "$_errors_file" || return
        [ -n "$_has_waited" ] || echo 'Waiting for another package manager to finish...'
        _has_waited=1
        sleep 1
    done
}

_apt_get() {
    _when_unlocked apt-get -q -y -o Dpkg::Use-Pty=0 -o APT::Cmd::Pattern-Only=true \
        -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold "$@"
}

_try_apt() {
    _apt_get "$@" && return
    if grep -q 'dpkg was interrupted' "$_errors_file"; then
        _when_unlocked dpkg --force-confdef --force-confold --configure -a || return
        _apt_get "$@" && return
    fi
    # Unless dpkg itself has failed, the index may lack a package, or name files that are gone.
    [ "$1" = install ] && ! grep -q '^E: Sub-process' "$_errors_file" || return
    _apt_get update
    cat "$_errors_file" >&2
    _apt_get "$@"
}

# _apt install|remove WORD...
_apt() {
    _need_root && _need mktemp && _errors_file=$(mktemp) || return
    trap 'rm -f "$_errors_file"' EXIT
    export DEBIAN_FRONTEND=noninteractive APT_LISTCHANGES_FRONTEND=none UCF_FORCE_CONFFOLD=1 \
        NEEDRESTART_MODE=l LC_ALL=C.UTF-8 LANGUAGE='' PATH="$PATH:/usr/sbin:/sbin"
    _try_apt "$@"
    _status=$?
    cat "$_errors_file" >&2
    return "$_status"
}

# _dnf install|remove WORD...: the index may lack a package, or name files that are gone.
_dnf() {
    _need_root || return
    _verb=$1
    set -- -y --setopt=clean_requirements_on_remove=False --setopt=exit_on_lock=False "$@"
    dnf "$@" && return
    [ "$_verb" = install ] || return
    echo 'Refreshing the index, and trying again...'
    dnf --refresh "$@"
}
