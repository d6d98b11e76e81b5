# Which kind of system a host is.
# shellcheck shell=sh disable=SC1090,SC2034

# Sets _os, _os_version and _os_family. Call it in a subshell, since os-release sets more.
_find_os() {
    ID='' ID_LIKE='' VERSION_ID=''
    for _file in /etc/os-release /usr/lib/os-release; do
        [ -r "$_file" ] || continue
        . "$_file"
        break
    done
    _os=${ID:-$(uname -s | tr '[:upper:]' '[:lower:]')} _os_version=$VERSION_ID
    case " $_os $ID_LIKE " in
    *' debian '* | *' ubuntu '*) _os_family=debian ;;
    *' rhel '* | *' fedora '* | *' centos '*) _os_family=redhat ;;
    *' suse '* | *' opensuse '*) _os_family=suse ;;
    *' arch '*) _os_family=arch ;;
    *' alpine '*) _os_family=alpine ;;
    *) _os_family=$_os ;;
    esac
}

# After _find_os, sets _manager. A system may have another's too, to build images with.
_find_package_manager() {
    case $_os_family in
    redhat) set -- dnf yum ;;
    suse) set -- zypper ;;
    arch) set -- pacman ;;
    alpine) set -- apk ;;
    *) set -- ;;
    esac
    for _manager in "$@" apt-get dnf yum zypper pacman apk pkg ''; do
        [ -z "$_manager" ] || ! command -v "$_manager" >/dev/null || break
    done
    _manager=${_manager%-get}
}
