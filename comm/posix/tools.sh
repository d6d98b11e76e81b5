# What any function or script on a host may use to find its tools.
# shellcheck shell=sh disable=SC2034

# _need TOOL...
_need() {
    for _tool; do
        command -v "$_tool" >/dev/null && continue
        printf 'this step needs %s, which the host lacks\n' "$_tool" >&2
        return 1
    done
}

_openssl_hasher='openssl dgst -sha256 -r'

# Sets _hasher to a command that prints what sha256sum does.
_find_hasher() {
    for _hasher in sha256sum 'shasum -a 256' "$_openssl_hasher"; do
        command -v "${_hasher%% *}" >/dev/null && return
    done
    _need sha256sum
}
