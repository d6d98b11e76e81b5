# shellcheck shell=bash
# Commands and flags come from hclrun's own help, so they are always those of the installed version.

# The first word of each entry of a help page; with a group, such as "state", the second.
_hclrun_entries() {
    "${hclrun[@]}" "$@" -help 2>/dev/null |
        awk -v group="$*" '
            /^[A-Z].*:$/ { listing = /^(Commands|Flags):$/; next }
            listing && /^  [^ ]/ { word = $1 == group ? $2 : $1; sub(/=.*/, "=", word); print word }'
}

_hclrun_operands() {
    case ${command[*]} in
    output) "${hclrun[@]}" output 2>/dev/null | sed -n 's/^\([^ ]*\) = .*/\1/p' ;;
    taint | untaint | explain | run | log | state\ list | state\ show | state\ rm | state\ mv | state\ step)
        "${hclrun[@]}" state list 2>/dev/null
        ;;
    workspace\ select | workspace\ delete) "${hclrun[@]}" workspace list 2>/dev/null | cut -c3- ;;
    esac
}

_hclrun() {
    local typed word candidate hclrun=("$1") command=() candidates current
    local has_commands='^(state|workspace)?$'
    # COMP_WORDS is also split at "=".
    read -ra typed <<<"${COMP_LINE:0:COMP_POINT}."
    current=${typed[${#typed[@]} - 1]%.}
    for word in "${typed[@]:1:${#typed[@]}-2}"; do
        if [[ $word == -chdir=* ]]; then
            hclrun+=("$word")
        elif [[ $word != -* && ${command[*]} =~ $has_commands ]]; then
            command+=("$word")
        fi
    done

    case $current in
    -target=* | -replace=*) candidates=$("${hclrun[@]}" state list 2>/dev/null) current=${current#*=} ;;
    -*=*) return ;;
    -*) if ((${#command[@]})); then candidates=$(_hclrun_entries "${command[@]}"); else candidates=$'-chdir=\n-help'; fi ;;
    *)
        if [[ ${command[*]} =~ $has_commands ]]; then
            candidates=$(_hclrun_entries "${command[@]}" | uniq)
        else
            candidates=$(_hclrun_operands)
        fi
        ;;
    esac

    # Not compgen -W, which would run a $(command) in an instance's key.
    COMPREPLY=()
    while IFS= read -r candidate; do
        printf -v word %q "$candidate"
        if [[ -n $candidate && $word == "$current"* ]]; then COMPREPLY+=("$word"); fi
    done <<<"$candidates"
    if [[ ${COMPREPLY[*]} == *= ]]; then compopt -o nospace 2>/dev/null; fi
    return 0
}

complete -o default -F _hclrun hclrun
