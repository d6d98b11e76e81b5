# A registry and a mirror for scenarios: source "$LAB/registry.bash". See registry.py.
# shellcheck shell=bash

REGISTRY=$SERVERS/registry
case $(uname -m) in x86_64) PLATFORM=linux_amd64 ;; *) PLATFORM=linux_arm64 ;; esac

# The agent that this starts ends when its folder is removed.
registry_gpg() { gpg --homedir "$REGISTRY/gnupg" --batch --quiet --passphrase '' "$@"; }

# new_signer NAME [LIFETIME]: a key that was made in 2020.
new_signer() {
    registry_gpg --faked-system-time 20200101T000000 --quick-generate-key "$1" ed25519 sign "${2:-never}"
}

# start_registry [LIFETIME]: of the author's key. Sets REGISTRY_HOST, and makes the server stand in
# for both public registries.
# shellcheck disable=SC2120
start_registry() {
    mkdir -p "$REGISTRY/files"
    mkdir -m 700 "$REGISTRY/gnupg"
    touch "$REGISTRY"/{faults,requests}
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=registry \
        -addext subjectAltName=IP:127.0.0.1 -keyout "$REGISTRY/key.pem" -out "$REGISTRY/cert.pem" 2>"$REGISTRY/log"
    python3 "$LAB/registry.py" "$REGISTRY" >"$REGISTRY/log" 2>&1 &
    disown
    new_signer author "$@"
    _wait_for test -s "$REGISTRY/port" || { cat "$REGISTRY/log" && die "the registry did not start"; }
    REGISTRY_HOST=127.0.0.1:$(<"$REGISTRY/port")
    export SSL_CERT_FILE=$REGISTRY/cert.pem TF_CLI_CONFIG_FILE=$REGISTRY/terraformrc
    cli_config
}

# cli_config [LINE...]: replaces what the CLI configuration says besides where the registries are.
# shellcheck disable=SC2120
cli_config() {
    local host api=https://$REGISTRY_HOST/api
    {
        for host in registry.opentofu.org registry.terraform.io; do
            printf 'host "%s" {\n  services = { "providers.v1" = "%s/providers/", "modules.v1" = "%s/modules/" }\n}\n' \
                "$host" "$api" "$api"
        done
        _lines 'disable_checkpoint = true' "$@"
    } >"$TF_CLI_CONFIG_FILE"
}

# make_package FOLDER TYPE VERSION: with a program that does nothing.
make_package() {
    mkdir -p "$1/docs"
    printf '#!/bin/sh\n# %s %s\n' "$2" "$3" >"$1/terraform-provider-$2_v$3"
    chmod +x "$1/terraform-provider-$2_v$3"
    echo 'Free to use.' >"$1/docs/LICENSE"
}

# publish NAMESPACE/TYPE VERSION...
publish() {
    local version
    for version in "${@:2}"; do make_package "$REGISTRY/providers/$1/$version" "${1#*/}" "$version"; done
}

# publish_module NAMESPACE/NAME/SYSTEM VERSION...: its output "release" is the version.
publish_module() {
    local version
    for version in "${@:2}"; do
        mkdir -p "$REGISTRY/modules/$1/$version"
        printf 'output "release" { value = "%s" }\n' "$version" >"$REGISTRY/modules/$1/$version/main.tf"
    done
}

# need SOURCE [CONSTRAINTS]: writes a configuration that uses that provider.
need() {
    printf 'terraform {\n  required_providers {\n    thing = { source = "%s"%s }\n  }\n}\n\n%s\n' \
        "$1" "${2:+, version = \"$2\"}" 'resource "thing_item" "a" {}' >main.tf
}

faults() { echo "$*" >"$REGISTRY/faults"; }
forget_requests() { : >"$REGISTRY/requests"; }
asked() { equal "$(grep -c -- "$2" "$REGISTRY/requests" || true)" "$1"; }
locked() { grep -qE "version += \"$1\"" .terraform.lock.hcl || die "$1 is not locked"; }
start_anew() { rm -rf .terraform .terraform.lock.hcl; }

# installed [HOST/NAMESPACE/TYPE/VERSION...]: exactly these packages are there, and nothing half made.
installed() {
    mkdir -p .terraform/providers
    find .terraform/providers \( -name "$PLATFORM" -o -name '.*' \) -prune -printf '%P\n' |
        sed "s|/$PLATFORM\$||" >"$SCRATCH/packages"
    lines_unordered "$SCRATCH/packages" "$@"
}
