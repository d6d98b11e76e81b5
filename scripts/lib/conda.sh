# shellcheck shell=bash
# For scripts/setup: packages from conda-forge, kept in build/deps.

# Prints the program that can install them.
conda_program() { command -v micromamba || command -v mamba || command -v conda; }

# conda_install PREFIX PACKAGE...
conda_install() {
    local action=create packages
    mapfile -t packages < <(printf '%s\n' "${@:2}" | sort -u)
    [[ ! -d $1/conda-meta ]] || action=install
    say "installing from conda-forge in $1: ${packages[*]}"
    "$(conda_program)" "$action" -q -y -p "$1" --override-channels -c conda-forge "${packages[@]}"
}

# Each such tool has an environment of its own, and only the program is put on the PATH, so that the
# environment's Python and OpenSSL hide nothing.
conda_install_tool() {
    local program=$1 prefix=$DEPS/conda/$2
    conda_install "$prefix" "$2"
    [[ $program != deps:* ]] || return 0
    mkdir -p "$DEPS/bin"
    printf '#!/bin/sh\nDOTNET_ROOT=%q exec %q "$@"\n' "$prefix/lib/dotnet" "$prefix/bin/$program" \
        >"$DEPS/bin/$program"
    chmod +x "$DEPS/bin/$program"
}
