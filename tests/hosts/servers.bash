# More kinds of server for scenarios: source "$SOURCE/tests/hosts/servers.bash". It also copies in
# lab.prov, whose local.ssh is a connection to the server. No account of the machine is used.
# shellcheck shell=bash

HOSTS=$SOURCE/tests/hosts
PASSWORD='tr0ut & "lemon"'
PATH=$PATH:/usr/sbin
cp "$HOSTS/lab.prov" .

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
    "${@:2}" >"$log" 2>&1 &
    # shellcheck disable=SC2034
    SERVER_PID=$!
    disown
    _wait_for grep -qs "$1" "$log" || { cat "$log" && die "the server did not start"; }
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
    python3 "$HOSTS/link.py" "$TF_VAR_port" "$@" >"$LINK_LOG" &
    disown
    _wait_for grep -qs '^port ' "$LINK_LOG" || die "the link did not start"
    TF_VAR_port=$(sed -n 's/^port //p' "$LINK_LOG")
}

# is_gone PID_FILE: a zombie counts, since nothing may reap it in a container.
is_gone() { [[ -s $1 && $(ps -o stat= -p "$(cat "$1")") != [RSD]* ]]; }

logins() { grep -c '^Accepted ' "$SERVERS/${1:-server}/log"; }

# measured COMMAND...: runs it, and puts its peak memory in $PEAK_MIB. A sanitizer's own memory
# would swamp that, so then it is 0.
measured() {
    local status=0
    /usr/bin/time -q -f %M -o "$SCRATCH/peak" "$@" || status=$?
    PEAK_MIB=$(($(cat "$SCRATCH/peak") / 1024))
    # shellcheck disable=SC2034
    if grep -qaE '__[at]san_init' "$TOOL"; then PEAK_MIB=0; fi
    return "$status"
}

# tour: applies tour.prov, which has every kind of step, and checks what each did.
tour() {
    cp "$HOSTS/tour.prov" .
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
