# Runs one script for remote.sh, and ends its whole process group if a line or the end of the input
# arrives first. The output is the group's id, and then "removed" if it has removed the script. The
# script's own output goes to descriptor 4.
#
# Arguments: SCRIPT PTY PATIENT [INTERPRETER...]. A patient script outlives the connection.
# $_hclrun_pairs names the variables, $_hclrun_0 and on, that each hold one NAME=VALUE for the script.
# shellcheck shell=sh disable=SC2154,SC2163,SC2317

_script=$1 _pty=$2 _patient=$3 _stopping=''
shift 3
unset _hclrun
echo $$
exec 3<&0 5>&2 6>&1 >&4 4>&- 2>/dev/null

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

trap : TERM
trap _stopping=1 USR1
# A terminal hangs up when the step ends, and background jobs are to outlive that.
if [ -n "$_pty" ]; then trap '' HUP; else exec </dev/null; fi

(
    trap '' TERM PIPE
    read -r _ || [ -z "$_patient" ] || exit
    PATH=/bin:/usr/bin:$PATH
    kill -USR1 $$
    rm -f "$_script" "$_script.at"
    echo removed >&6
    exec 6>&-
    # pkill, where there is one, also reaches what has made a group of its own, as timeout(1) does.
    # A terminal's session, which is 0 to pkill, holds this step alone.
    if [ -n "$_pty" ]; then _session=0; else _session=$$; fi
    pkill -TERM -s "$_session" || kill -TERM 0
    sleep 1
    pkill -KILL -s "$_session"
    kill -KILL 0
) <&3 >/dev/null 5>&- &
_watcher=$!

# In the foreground, since a background command would ignore SIGINT, as would all it starts.
(
    exec 2>&5 3<&- 5>&- 6>&-
    set -- "$@" "$_script"
    eval "_adopt $_hclrun_pairs"
    exec "$@"
)
_status=$?

[ -z "$_stopping" ] || wait
kill -KILL $_watcher
wait $_watcher
exit $_status
