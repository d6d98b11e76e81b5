# shellcheck shell=bash
# Throw-away OpenSSH servers on loopback, to try the examples on. Source this file from bash.
#
#   lab_start FOLDER NAME...   starts one server for each name, and exports the examples' variables
#   lab_stop                   stops them
#
# Each server runs as the current user and has FOLDER/NAME for its home, so what the examples write
# stays in FOLDER. All of them accept the RSA key FOLDER/key.

lab_pids=()

# sshd refuses a root whose password is locked, unless PAM is there to decide.
lab_needs_pam() {
    ((EUID == 0)) && [[ $(getent shadow root) == 'root:!'* ]]
}

lab_configure() {
    local lab=$1 name=$2 pam=no
    if lab_needs_pam; then pam=yes; fi
    mkdir -p "$lab/$name"
    ssh-keygen -q -t ed25519 -N '' -C '' -f "$lab/$name.host_key"
    cat >"$lab/$name.conf" <<END
ListenAddress 127.0.0.1
HostKey "$lab/$name.host_key"
AuthorizedKeysFile "$lab/key.pub"
SetEnv "HOME=$lab/$name" "LAB_HOST=$name"
ForceCommand exec /bin/sh -c 'cd && exec /bin/sh -c "\${SSH_ORIGINAL_COMMAND:-sh}"'
PermitRootLogin prohibit-password
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
StrictModes no
PidFile none
UsePAM $pam
END
}

# Sets lab_port. A port that is taken makes sshd exit, and another is tried.
lab_launch() {
    local sshd=$1 base=$2 pid
    for _ in {1..20}; do
        lab_port=$((20000 + RANDOM % 12000))
        "$sshd" -D -e -f "$base.conf" -p "$lab_port" >"$base.log" 2>&1 &
        pid=$!
        disown
        while kill -0 "$pid" 2>/dev/null; do
            if grep -qs 'Server listening' "$base.log"; then
                lab_pids+=("$pid")
                return
            fi
            sleep 0.05
        done
    done
    cat "$base.log" >&2
    return 1
}

lab_start() {
    local lab sshd name hosts=
    lab=$(mkdir -p "$1" && cd "$1" && pwd) || return
    shift
    if ! sshd=$(PATH=$PATH:/usr/sbin:/usr/local/sbin command -v sshd); then
        echo "lab_start: OpenSSH's server, sshd, is not installed" >&2
        return 1
    fi
    if ((EUID == 0)); then mkdir -p /run/sshd; fi

    ssh-keygen -q -t rsa -b 2048 -m PEM -N '' -C lab -f "$lab/key" || return
    for name; do
        lab_configure "$lab" "$name" && lab_launch "$sshd" "$lab/$name" || return
        hosts+="\"$name\" = { host = \"127.0.0.1\", port = $lab_port }, "
    done
    TF_VAR_user=$(id -un)
    export TF_VAR_user TF_VAR_key_file=$lab/key TF_VAR_hosts="{ $hosts}"
}

lab_stop() {
    if ((${#lab_pids[@]})); then kill "${lab_pids[@]}"; fi
    lab_pids=()
}
