# shellcheck shell=bash
# For scripts/setup: packages from Debian and the systems that derive from it.

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

apt_is_usable() {
    [[ -f /etc/debian_version ]] && command -v apt-get >/dev/null &&
        { ((EUID == 0)) || { command -v sudo >/dev/null && sudo true; }; }
}

# Whether apt has all of these, each as "PACKAGE" or "PACKAGE (>= VERSION)". It installs nothing.
apt_has() { apt-get -qq satisfy --simulate --no-install-recommends "$@" >/dev/null 2>&1; }

# One unreachable third-party source must not stop the rest.
apt_update() { as_root apt-get -qq update || true; }

# The tests start servers of their own, so no package may start one or create a database cluster.
apt_install() {
    say "installing with apt-get: $*"
    # shellcheck disable=SC2016 # the inner shell expands them
    as_root bash -euc '
        temporary=()
        remove_temporary() { rm -f "${temporary[@]}"; }
        trap remove_temporary EXIT
        if [[ ! -e /usr/sbin/policy-rc.d ]]; then
            temporary+=(/usr/sbin/policy-rc.d)
            printf "#!/bin/sh\nexit 101\n" | install -m 755 /dev/stdin /usr/sbin/policy-rc.d
        fi
        if [[ " $* " == *" postgresql "* ]]; then
            temporary+=(/etc/postgresql-common/createcluster.d/hclrun.conf)
            echo "create_main_cluster = false" | install -D -m 644 /dev/stdin "${temporary[-1]}"
        fi
        DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install \
            --no-install-recommends "$@"
        if [[ " $* " == *" openssh-server "* ]]; then
            update-rc.d ssh disable
            echo "setup: the SSH service is left off; \"systemctl enable --now ssh\" turns it on"
        fi' bash "$@"
}

debian_mirror() {
    local codename
    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $codename" \
        'Component: main' 'Identifier: Packages' | sed -n 1p
}
