# More kinds of server for scenarios: source "$LAB/servers.bash". It also copies in
# lab.prov, whose local.ssh is a connection to the server. No account of the machine is used.
# shellcheck shell=bash

PASSWORD='tr0ut & "lemon"'
PATH=$PATH:/usr/sbin
cp "$LAB/lab.prov" .

# prepare_account SHELL: after prepare_sshd, invents the user "tester", who has our own ids.
prepare_account() {
    local dir=$SERVERS/server
    {
        echo "tester:$(openssl passwd -6 "$PASSWORD"):$EUID:$(id -g)::$dir/home:$1"
        echo "sshd:*:65534:65534::/:/bin/false"
    } >"$dir/passwd"
    echo "tester:x:$(id -g):" >"$dir/group"
    account=(LD_PRELOAD=libnss_wrapper.so "NSS_WRAPPER_PASSWD=$dir/passwd" "NSS_WRAPPER_GROUP=$dir/group")
    export TF_VAR_user=tester
}

# launch READY_TEXT COMMAND...: sets SERVER_PID.
launch() {
    local log=$SERVERS/server/log
    : >"$log" # or the wait could end on an earlier server's line
    "${@:2}" >"$log" 2>&1 &
    # shellcheck disable=SC2034
    SERVER_PID=$!
    disown
    _wait_for grep -qs "$1" "$log" || { cat "$log" && die "the server did not start"; }
}

# stop_server PID: returns once its port is free. sshd logs its end before that.
stop_server() {
    echo "$1" >"$SERVERS/stopped"
    kill "$1"
    _wait_for is_gone "$SERVERS/stopped" || die 'the server did not stop'
}

# launch_account_sshd [VARIABLE=VALUE...]
# shellcheck disable=SC2120
launch_account_sshd() {
    ((EUID != 0)) || mkdir -p /run/sshd
    launch 'Server listening' env "${account[@]}" "$@" "$(command -v sshd)" -D -e -f "$SERVERS/server/config"
}

# start_account_sshd SHELL [SSHD_CONFIG_LINE...]
start_account_sshd() {
    prepare_sshd server 'PermitRootLogin yes' "${@:2}"
    prepare_account "$1"
    launch_account_sshd
}

# start_dropbear [OPTION...]: like start_account_sshd /bin/sh, with passwords allowed.
start_dropbear() {
    local dir=$SERVERS/server
    prepare_sshd
    prepare_account /bin/sh
    install -D -m 600 "$dir/authorized_keys" "$dir/home/.ssh/authorized_keys"
    dropbearkey -t ed25519 -f "$dir/dropbear_key" >"$dir/keygen.log" 2>&1
    # shellcheck disable=SC2154
    launch 'Not backgrounding' env "${account[@]}" dropbear -F -E -r "$dir/dropbear_key" \
        -P "$dir/pid" -p "127.0.0.1:$TF_VAR_port" "$@"
}

# start_link [OPTION...]: puts link.py between hclrun and the server. Its notes go to $LINK_LOG.
start_link() {
    LINK_LOG=$SERVERS/link.log
    : >"$LINK_LOG"
    python3 "$LAB/link.py" "$TF_VAR_port" "$@" >"$LINK_LOG" &
    disown
    _wait_for grep -qs '^port ' "$LINK_LOG" || die "the link did not start"
    TF_VAR_port=$(sed -n 's/^port //p' "$LINK_LOG")
}

logins() { grep -c '^Accepted ' "$SERVERS/${1:-server}/log"; }

# measured COMMAND...: runs it, and puts its peak memory in $PEAK_MIB. A sanitizer's own memory
# would swamp that, so then it is 0.
measured() {
    local status=0
    command time -q -f %M -o "$SCRATCH/peak" "$@" || status=$?
    PEAK_MIB=$(($(cat "$SCRATCH/peak") / 1024))
    # shellcheck disable=SC2034
    if grep -qaE '__[at]san_init' "$TOOL"; then PEAK_MIB=0; fi
    return "$status"
}

# start_private_sshd USER [SSHD_CONFIG_LINE...]: a server with its own /etc, /run, mounts and host
# name. USER is root or tester; ./enter describes them. Needs root.
start_private_sshd() {
    ((EUID == 0)) || die 'this needs root, to give the server users and mounts of its own'
    prepare_sshd server "${@:2}"
    chmod 755 "$SCRATCH"
    [[ $1 == root ]] || chown 4242:4242 "$REMOTE" "$SERVERS/server/home"
    export TF_VAR_user=$1
    launch 'Server listening' unshare --mount --uts sh -e "$LAB/enter" \
        "$(command -v sshd)" -D -e -f "$SERVERS/server/config"
}

# on_host COMMAND...: runs it as root among the private server's mounts.
on_host() { nsenter -t "$SERVER_PID" --mount --uts --wd="$PWD" "$@"; }

# use_current_openssh: from now on, ssh, sshd and their kin are conda-forge's. That sshd wants a
# folder in /var, so start it with start_private_sshd.
use_current_openssh() {
    local folder=$SOURCE/build/deps/conda/openssh/bin
    [[ -x $folder/sshd ]] || die "$folder/sshd is missing: run scripts/setup large"
    mkdir "$SCRATCH/openssh"
    ln -s "$folder"/ssh* "$SCRATCH/openssh"
    PATH=$SCRATCH/openssh:$PATH
}

# plain_ssh [OPTION...]: logs in to the server with OpenSSH's client and the scratch ~/.ssh, to show
# what ssh does, and runs $ASK if that is set. Unless ~/.ssh/config or an OPTION says otherwise, it
# accepts a new host key.
plain_ssh() {
    {
        [[ ! -e ~/.ssh/config ]] || cat ~/.ssh/config
        printf '%s\n' 'Host *' 'BatchMode yes' 'StrictHostKeyChecking accept-new' \
            "UserKnownHostsFile $SCRATCH/seen-by-ssh $HOME/.ssh/known_hosts" "IdentityFile $SCRATCH/no-default-key"
    } >"$SCRATCH/ssh_config"
    ssh -F "$SCRATCH/ssh_config" -l "$TF_VAR_user" -p "$TF_VAR_port" "$@" 127.0.0.1 "${ASK:-true}"
}

# ssh_config LINE...: writes ~/.ssh/config.
ssh_config() { mkdir -p ~/.ssh && _lines "$@" >~/.ssh/config; }

# reinstall [NAME]: a server that was started with 'PidFile ...' comes back with a new host key.
reinstall() {
    local dir=$SERVERS/${1:-server} pid_file
    pid_file=$(sed -n '/^PidFile /{s///p;q}' "$dir/config")
    _wait_for test -s "$pid_file" || die 'the server has no PidFile'
    kill "$(cat "$pid_file")"
    _wait_for test ! -e "$pid_file" || die 'the server did not stop'
    rm "$dir"/{host_key,host_key.pub,log}
    new_key "$dir/host_key"
    launch_sshd "${1:-server}"
}

# _start_database READY_PORT COMMAND...: runs it in its own folder, never as root, until the script ends.
_start_database() {
    (cd "$SERVERS/postgres" && exec "${unprivileged[@]}" "${@:2}") >>"$SERVERS/postgres.log" 2>&1 &
    databases+=($!)
    trap 'kill -INT "${databases[@]}"; wait "${databases[@]}" || true' EXIT
    _wait_for "$PG_BIN/pg_isready" -q -h 127.0.0.1 -p "$1" -U ops -d postgres ||
        { cat "$SERVERS/postgres.log" && die "$2 did not start"; }
}

# start_postgres: sets $POSTGRES to a connection string.
start_postgres() {
    PG_PORT=${SERVER_PORTS%% *} SERVER_PORTS=${SERVER_PORTS#* } unprivileged=() databases=()
    PG_BIN=$(command -v initdb)
    PG_BIN=$(dirname "$(realpath "$PG_BIN")")
    mkdir -p "$SERVERS/postgres"
    if ((EUID == 0)); then
        unprivileged=(setpriv --reuid 65534 --regid 65534 --clear-groups)
        chmod 755 "$SCRATCH"
        chown 65534:65534 "$SERVERS/postgres"
    fi
    "${unprivileged[@]}" "$PG_BIN/initdb" -D "$SERVERS/postgres/data" -U ops -A trust --no-sync >"$SERVERS/postgres.log"
    _start_database "$PG_PORT" "$PG_BIN/postgres" -D data -p "$PG_PORT" -h 127.0.0.1 -k '' -F
    # shellcheck disable=SC2034
    POSTGRES="postgres://ops@127.0.0.1:$PG_PORT/postgres?sslmode=disable"
}

# start_pgbouncer: after start_postgres, sets $POOLED to a connection string in transaction mode.
start_pgbouncer() {
    local port=${SERVER_PORTS%% *}
    SERVER_PORTS=${SERVER_PORTS#* }
    echo '"ops" ""' >"$SERVERS/postgres/users"
    _lines '[databases]' "postgres = host=127.0.0.1 port=$PG_PORT" '[pgbouncer]' 'listen_addr = 127.0.0.1' \
        "listen_port = $port" 'unix_socket_dir =' 'auth_type = trust' 'auth_file = users' \
        'pool_mode = transaction' >"$SERVERS/postgres/pool.ini"
    _start_database "$port" pgbouncer pool.ini
    # shellcheck disable=SC2034
    POOLED="postgres://ops@127.0.0.1:$port/postgres?sslmode=disable"
}

# tour: applies tour.prov, which has every kind of step, and checks what each did.
tour() {
    cp "$LAB/tour.prov" .
    rm -rf hclrun.state* site back "${REMOTE:?}"/*
    mkdir -p site/private site/empty
    head -c 700001 /dev/urandom >site/large
    printf 'dos\r\nnul\0high\377' >site/.bytes
    : >site/private/nothing
    ln -s ../large site/private/alias
    chmod 700 site/private
    chmod 751 site/large
    fails apply "$@"
    printed 'timed out' 'tour.prov:'
    grep -E 'tour\.prov[^0-9]{1,8}'"$(grep -n '"false &&' tour.prov | cut -d: -f1)"'\b' "$LAST"
    lines_are "$REMOTE/log" "it's \$a \"value\"" '1 2' 'before the failure'
    printed '(remote-exec): to stdout' '(remote-exec): to stderr'
    for copy in "$REMOTE/site" back/site; do
        diff -r --no-dereference site "$copy"
        mode_is "$copy/large" 751
        mode_is "$copy/private" 700
    done
    mode_is "$REMOTE/etc/secret" 640
    is_gone "$REMOTE/sleeper"
    find "$REMOTE" "$SERVERS/server/home" -name '*hclrun*' -o -name 'run-*' >leftovers
    lines_are leftovers
}
