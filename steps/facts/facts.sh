# Prints a host's facts, each as a line of its name and its value.
# shellcheck shell=sh disable=SC2154

_print_memory() {
    if [ -r /proc/meminfo ]; then
        read -r _ _kilobytes _ </proc/meminfo && echo "memory_mb $((_kilobytes / 1024))"
    elif _bytes=$(sysctl -n hw.memsize || sysctl -n hw.physmem); then
        echo "memory_mb $((_bytes / 1048576))"
    fi
}

# In fib_trie, an address of the host's is the line before "/32 host LOCAL".
_print_addresses_of_proc() {
    while read -r _first _second _third; do
        [ "$_first $_second $_third" != '/32 host LOCAL' ] || echo "address $_previous"
        [ "$_first" != '|--' ] || _previous=$_second
    done </proc/net/fib_trie
    [ ! -r /proc/net/if_inet6 ] || sed 's/ .*//; s/..../&:/g; s/:$//; s/^/address /' /proc/net/if_inet6
}

_print_addresses() {
    if _listing=$(ip addr show); then
        :
    elif [ -r /proc/net/fib_trie ]; then
        _print_addresses_of_proc
        return
    else
        _listing=$(ifconfig -a)
    fi
    printf '%s\n' "$_listing" | while read -r _family _address _; do
        case $_family in inet | inet6) echo "address ${_address%%[/%]*}" ;; esac
    done
}

_print_init() {
    if [ -d /run/systemd/system ]; then
        _init=systemd
    elif [ -d /run/openrc ]; then
        _init=openrc
    else
        read -r _init </proc/1/comm || _init=$(ps -o comm= -p 1)
    fi
    printf 'init %s\n' "${_init##*/}"
}

_print_facts() {
    PATH=$PATH:/usr/sbin:/sbin
    _need uname || return
    _find_os
    _find_package_manager
    printf '%s %s\n' hostname "$(uname -n)" kernel "$(uname -r)" arch "$(uname -m)" \
        os "$_os" os_family "$_os_family" os_version "$_os_version" package_manager "$_manager" \
        cpus "$(getconf _NPROCESSORS_ONLN || nproc || sysctl -n hw.ncpu)"
    _print_memory
    _print_addresses
    _print_init
}
