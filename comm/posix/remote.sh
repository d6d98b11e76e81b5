# What runs on a Unix host: a loop that takes one request a line, and the functions that requests
# call, but for those in files.sh. docs/transport.md describes the protocol. This is compiled in,
# less comments and indents.
#
# Any POSIX sh will do, and forks are what costs time. Names start with _, so that they change
# nothing in the environment of commands. Paths start with / or ./, and so are never options.
# shellcheck shell=sh disable=SC2016,SC2094,SC2154,SC3067

_home=$1 _supervise=$2 _pty=$3 _temporary='' _script='' _errors=2
_umask=$(umask)
set -C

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

_clean() {
    [ -z "$_temporary" ] || rm -rf "$_temporary"
    [ -z "$_script" ] || rm -f "$_script" "$_script.at"
    _temporary='' _script=''
}

# _receive SIZE PATH: copies exactly SIZE bytes of input to the output, which is the file PATH.
# If the input ends first, so does the loop, before any request can put the file to use.
if dd iflag=fullblock status=none count=0 </dev/null 2>/dev/null; then
    _receive() {
        if [ "$1" -ge 262144 ]; then
            LC_ALL=C dd iflag=fullblock status=none bs=65536 count=$(($1 / 65536)) || return
            set -- $(($1 % 65536))
        fi
        [ "$1" -eq 0 ] || LC_ALL=C dd iflag=fullblock status=none bs="$1" count=1
    }
else
    # POSIX's dd counts a short read as a block: it may take too little, but never too much.
    _receive() {
        _left=$1
        while [ "$_left" -gt 0 ]; do
            _block=$((_left < 16384 ? _left : 16384)) _before=$_left
            { _log=$(dd bs=$_block count=$((_left / _block)) 2>&1 >&3); } 3>&1 ||
                _refuse "${_log%%"$_nl"*}" || return
            _left=$(($1 - $(wc -c <"$2")))
            [ "$_left" -lt "$_before" ] || return
        done
    }
fi

# _claim PATH: makes it this shell's _script. Under set -C, only one shell can create PATH.at.
_claim() {
    true >"$1.at" || return
    [ ! -e "$1" ] || rm -f "$1" || { rm -f "$1.at" && false; } || return
    _script=$1
}

# _stage_script PATH SIZE: receives a script. PATH.at is where it notes the entry it has reached.
# A PATH that another step or user has gives way to a name beside it.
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
    _receive "$2" "$_script" >"$_script"
}

# _run EXPORTS PATIENT [INTERPRETER...]: runs the script, under supervise.sh. It reports the
# status, the entry reached, and whether this shell is spent. It is if processes are left behind,
# whose output would pass for a later job's; or if a later cancel would reach them.
_run() {
    _spent=1
    [ -n "$_pty" ] || : "${_setsid=$(command -v setsid)}"
    {
        _group=$(
            umask "$_umask"
            # As an argument, its words would show in ps, where `pgrep -f` would find them.
            export _hclrun="$_supervise"
            eval "$1"
            _patient=$2
            shift 2
            exec ${_setsid:+"$_setsid"} /bin/sh -c 'eval "$_hclrun"' sh "$_script" "$_pty" "$_patient" "$@"
        )
    } 4>&1
    _status=$?
    { read -r _entry <"$_script.at"; } 2>/dev/null || _entry=-1
    # By now the path may be another step's.
    case $_group in *removed) _script='' _entry=-1 _group=${_group%?removed} ;; esac
    _clean
    [ -z "$_setsid" ] || kill -0 "-$_group" 2>/dev/null || _spent=0
    _finish "done" "$_status" "$_entry" "$_spent"
}

trap _clean EXIT
trap exit HUP TERM PIPE
# After a failure, what follows in the input may be the middle of a file, so nothing more is read.
while IFS= read -r _request; do
    eval "$_request" && continue
    _clean
    _finish failed
    break
done
