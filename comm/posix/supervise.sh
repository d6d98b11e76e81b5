# Runs one script for remote.sh. A watcher reads the input meanwhile, and ends the script's whole
# process group if a line or the end of the input arrives. The output is the group's id; the
# script's own output, and reports, go to descriptor 4.
#
# Arguments: SCRIPT MARK PTY SETSID PATIENT [INTERPRETER...]. Without SETSID the group is that of
# remote.sh. A patient script outlives the connection.
# $_hclrun_pairs names the variables, $_hclrun_0 and on, that each hold one NAME=VALUE for the script.
# shellcheck shell=sh disable=SC2086,SC2154,SC2163,SC2317

_script=$1 _mark=$2 _pty=$3 _setsid=$4 _patient=$5 _stopping=''
_signals='HUP INT QUIT PIPE ALRM TERM USR1 USR2'
shift 5
unset _hclrun
echo $$
exec 3<&0 5>&2 >&4 4>&- 2>/dev/null

# _adopt NAME=VALUE...: exports them in place of the variables that they came in.
_adopt() {
    unset _hclrun_pairs
    _count=0
    while [ "$_count" -lt $# ]; do
        unset "_hclrun_$_count"
        _count=$((_count + 1))
    done
    [ $# -eq 0 ] || export "$@"
}

_stop() {
    trap '' HUP URG
    PATH=/bin:/usr/bin:$PATH
    kill -URG $$
    # In this group, remote.sh will not live to remove them.
    [ -n "$_setsid" ] || [ -z "$_script" ] || rm -f "$_script" "$_script.at"
    # pkill, where there is one, also reaches what has made a group of its own, as timeout(1) does.
    # A terminal's session, which is 0 to pkill, holds this step alone.
    if [ -n "$_pty" ]; then _session=0; else _session=$$; fi
    pkill -TERM -s "$_session" || kill -TERM 0
    # In the background, so that full output cannot put off the KILL.
    printf '\036%s stopped\n' "$_mark" &
    sleep 1
    pkill -KILL -s "$_session"
    kill -KILL 0
}

[ -n "$_pty" ] || exec </dev/null

# A script may signal its own group, as `trap 'kill 0' EXIT` does. That must end neither this shell
# nor the watcher, so the two use URG, which scripts have no use for.
trap '' $_signals
trap _stopping=1 URG
(
    command unset TMOUT
    # On a terminal a prompt might take a line, so hclrun sends URG from another shell.
    [ -z "$_pty" ] || trap _stop URG
    # sudo-rs keeps its own terminal open when the connection's hangs up, and only passes on HUP.
    [ -z "$_pty" ] || [ -z "$SUDO_USER" ] || [ -n "$_patient" ] || trap _stop HUP
    read -r _ || [ -z "$_patient" ] || exit
    _stop
) <&3 5>&- &
_watcher=$!
trap : $_signals
if [ -n "$_pty" ]; then
    # A terminal hangs up when the step ends, and background jobs are to outlive that.
    trap '' HUP
    printf '\036%s watcher %s\n' "$_mark" $_watcher
fi

# In the foreground, since a background command would ignore SIGINT, as would all it starts.
(
    exec 2>&5 3<&- 5>&-
    set -- "$@" "$_script"
    eval "_adopt $_hclrun_pairs"
    exec "$@"
)
_status=$?

while [ -n "$_stopping" ] && kill -0 $_watcher; do wait $_watcher; done
kill -KILL $_watcher
wait $_watcher
# Without this notice, such a status means that a signal has ended this shell, and not the script.
[ $_status -le 128 ] || [ -z "$_script" ] || printf '\036%s exited\n' "$_mark"
exit $_status
