# shellcheck shell=bash
# Sourced by the scenarios in tests/scenarios/windows.
#
# start_windows cmd|powershell
#   Starts an sshd of that name, where "tester" logs in with a password, and sets TF_VAR_<name>_port.
#   No system user is made. Drive C: is $C. Scenarios share it, so each works in C:/$WORK, which is
#   $C/$WORK here and var.work in a configuration.

C=$WINEPREFIX/drive_c
WORK=$(basename "$(mktemp -d "$C/work XXXXXX")")
export TF_VAR_work=$WORK TF_VAR_password='correct horse'
cp "$STAND_IN/lab.prov" .

start_windows() {
    local home=$SERVERS/$1/home
    prepare_sshd "$1" 'PasswordAuthentication yes' 'PubkeyAuthentication no' 'PermitRootLogin yes' \
        "SetEnv HOME=$home WINEPREFIX=$WINEPREFIX WINEDEBUG=-all LC_ALL=C.UTF-8 \"PATH=$STAND_IN/bin:$PATH\""
    sed -i "s|internal-sftp|& -d $home|" "$SERVERS/$1/config"
    ln -s "$C" "$home/C:"
    cat >"$SERVERS/$1/passwd" <<END
tester:$(openssl passwd -6 "$TF_VAR_password"):$(id -u):$(id -g)::$home:$STAND_IN/bin/$1-shell
sshd:x:65534:65534::/run/sshd:/usr/sbin/nologin
END
    echo "tester:x:$(id -g):" >"$SERVERS/$1/group"
    LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=$SERVERS/$1/passwd \
        NSS_WRAPPER_GROUP=$SERVERS/$1/group launch_sshd "$1"
}

# Fails if a script, or a file that goes with one, is still in the folder.
nothing_left_in() {
    local left
    left=$(find "$1" -mindepth 1)
    [[ -z $left ]] || die "left behind: $left"
}
