# What runs on a Unix host: a loop that takes one request a line, and the functions that requests
# call, but for those in files.sh. docs/transport.md describes the protocol. This is compiled in,
# less comments and indents.
#
# Any POSIX sh will do, and forks are what costs time. Names start with _, so that they change
# nothing in the environment of commands. Paths start with / or ./, and so are never options.
# shellcheck shell=sh disable=SC2016,SC2086,SC2094,SC2154,SC3067

_home=$1 _supervise=$2 _pty=$3 _temporary='' _script='' _errors=2 _merged='' _copier='' _dd_version='' _undo=''
_signals='HUP INT QUIT PIPE ALRM TERM USR1 USR2'
_umask=$(umask)
set -C

# bash's read gives up after $TMOUT seconds. Commands get the variable back.
_tmout=$TMOUT
command unset TMOUT 2>/dev/null || _tmout=''

_say() {
    printf '\036%s %s\n' "$_mark" "$*"
}

# Ends a job on both streams, so that hclrun knows when it has had all of each.
_finish() {
    _say flushed >&"$_errors"
    _say "$@"
}

_refuse() {
    printf '%s\n' "$*" >&2
    return 1
}

# _spell TEXT: writes it, undoing \0NNN. A builtin does it, so that ps shows no content.
if ! PATH=/ printf '' 2>/dev/null && PATH=/ print -n '' 2>/dev/null; then
    _spell() { print -n -- "$1"; }
else
    _spell() { printf %b "$1"; }
fi

_clean() {
    [ -z "$_temporary" ] || rm -rf "$_temporary"
    [ -z "$_script" ] || rm -f "$_script" "$_script.at"
    _temporary='' _script=''
}

# After a failure, or when the connection ends. _undo is empty, or names a function that takes back
# all that the job has done so far.
_abandon() {
    _undoing=$_undo _undo=''
    [ -z "$_undoing" ] || "$_undoing" || _undoing=''
    _clean
    [ -z "$_undoing" ] || _say unchanged
}

# _receive SIZE PATH: copies exactly SIZE bytes of input to the output, which is the file PATH.
# If the input ends first, so does the loop, before any request can put the file to use.
_receive() {
    [ -n "$_copier" ] || _choose_copier || return
    "$_copier" "$@"
}

# The dd of some uutils releases, and the head of BusyBox, read more than they copy.
_choose_copier() {
    if _takes_one_byte dd iflag=fullblock status=none bs=1 count=1; then
        _copier=_copy_full_blocks
    elif _takes_one_byte dd bs=1 count=1; then
        _copier=_copy_short_blocks
    elif _takes_one_byte head -c 1; then
        _copier=_copy_with_head
    else
        _refuse 'neither dd nor head can copy an exact number of bytes there'
    fi
}

_takes_one_byte() {
    echo ab | { "$@" >/dev/null 2>&1 && read -r _rest && [ "$_rest" = b ]; }
}

_copy_full_blocks() {
    if [ "$1" -ge 262144 ]; then
        LC_ALL=C dd iflag=fullblock status=none bs=65536 count=$(($1 / 65536)) || return
        set -- $(($1 % 65536))
    fi
    [ "$1" -eq 0 ] || LC_ALL=C dd iflag=fullblock status=none bs="$1" count=1
}

# POSIX's dd counts a short read as a block: it may take too little, but never too much.
_copy_short_blocks() {
    _left=$1
    while [ "$_left" -gt 0 ]; do
        _block=$((_left < 16384 ? _left : 16384)) _before=$_left
        { _log=$(dd bs=$_block count=$((_left / _block)) 2>&1 >&3); } 3>&1 ||
            _refuse "${_log%%"$_nl"*}" || return
        _left=$(($1 - $(wc -c <"$2")))
        [ "$_left" -lt "$_before" ] || return
    done
}

_copy_with_head() {
    [ "$1" -eq 0 ] || LC_ALL=C head -c "$1"
}

# _evaluate SIZE: receives a request that is too long to read a byte at a time.
_evaluate() {
    [ -n "$_copier" ] || _choose_copier || return
    case $_copier in
    _copy_short_blocks) eval "$(dd bs=1 count="$1" 2>/dev/null)" ;;
    *) eval "$("$_copier" "$1")" ;;
    esac
}

# _claim PATH: makes it this shell's _script. Under set -C, only one shell can create PATH.at.
_claim() {
    true >"$1.at" || return
    [ ! -e "$1" ] || rm -f "$1" || { rm -f "$1.at" && false; } || return
    _script=$1
}

# _stage_script PATH _receive SIZE, or PATH _spell TEXT: writes a script. PATH.at is where it notes
# the entry it has reached. If another step or user has PATH, it takes a name beside that.
_stage_script() {
    _wanted=${1:-${TMPDIR:-/tmp}/hclrun-$_tag.sh}
    [ -n "$1" ] || [ -w "${_wanted%/*}" ] || _wanted=$_home/.hclrun-$_tag.sh
    case $_wanted in /*) ;; *) _wanted=$PWD/${_wanted#./} ;; esac
    [ -d "${_wanted%/*}/" ] || _refuse "there is no folder ${_wanted%/*} for script_path" || return
    umask 077
    if ! _claim "$_wanted" 2>/dev/null; then
        [ ! -w "${_wanted%/*}/" ] || _wanted=${_wanted%/*}/$_tag-${_wanted##*/}
        _claim "$_wanted" || return
    fi
    "$2" "$3" "$_script" >"$_script"
}

# _supervised EXPORTS PATIENT [INTERPRETER...]: runs the script, under supervise.sh. Sets _status.
_supervised() {
    _setsid=''
    [ -n "$_pty" ] || ! command -v setsid >/dev/null || _setsid=setsid
    # Without setsid, a script that signals its group reaches this shell. But a patient one may
    # be rebooting the host, whose TERM must not be reported as the script's failure.
    [ -n "$_setsid$2" ] || trap : $_signals
    {
        _group=$(
            umask "$_umask"
            [ -z "$_tmout" ] || export TMOUT="$_tmout"
            # As an argument, its words would show in ps, where `pgrep -f` would find them.
            export _hclrun="$_supervise"
            eval "$1"
            shift
            exec $_setsid /bin/sh -c 'eval "$_hclrun"' sh "$_script" "$_mark" "$_pty" "$_setsid" "$@"
        )
    } 4>&1
    _status=$?
}

# _try EXPORTS TEXT: the same for commands that need no file. It fails only if they were killed.
_try() {
    _tried=$2
    _supervised "export _hclrun_text=\"\$_tried\"; $1" '' \
        /bin/sh -c 'eval "unset _hclrun_text; set --; $_hclrun_text"' sh
    [ "$_status" -ne 137 ] || _refuse 'the command was killed'
}

# _run EXPORTS PATIENT [INTERPRETER...]: runs the script as a job. It reports the status, the entry
# reached, and whether this shell is spent. It is if processes are left behind, whose output would
# pass for a later job's; or if a later cancel would reach them.
_run() {
    _spent=1
    _supervised "$@"
    { read -r _entry <"$_script.at"; } 2>/dev/null || _entry=-1
    _clean
    [ -z "$_setsid" ] || kill -0 "-$_group" 2>/dev/null || _spent=0
    _finish "done" "$_status" "$_entry" "$_spent"
}

# Goes on with both streams passing through relays, which keep reading once the channel has closed.
# A job that a command leaves behind would otherwise die of SIGPIPE at its next line of output.
_start_relays() {
    trap - EXIT
    trap : $_signals
    if [ -n "$_merged" ]; then
        _serve_relayed 2>&1 | (_relay)
    else
        {
            trap : $_signals
            _serve_relayed 2>&1 >&3 3>&- | (_relay >&2)
            wait
        } 3>&1 | (_relay)
    fi
    # ksh waits only for the last command of a pipeline.
    wait
    exit
}

# In the background, so that the session can end before the job does.
_relay() {
    trap '' $_signals
    exec 3<&0
    { cat || exec cat >/dev/null; } <&3 3<&- 2>/dev/null &
}

# After a failure it stays until the input ends, since Dropbear would not wait for the report.
_serve_relayed() {
    _serve || cat >/dev/null
    exit
}

# After a failure, what follows in the input may be the middle of a file, so no request is read.
_serve() {
    trap _abandon EXIT
    trap exit HUP TERM PIPE
    while IFS= read -r _request; do
        eval "$_request" && continue
        _abandon
        _finish failed
        return 1
    done
    return 0
}

_serve
