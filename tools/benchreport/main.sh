#!/usr/bin/env bash
# benchreport: one report from whatever benchmark output there is.
#
#     benchid --> items.sh --> kinds.sh --+--> baseline.sh (tcmp) --+--> summary.sh --+--> page.sh
#                                         +--> history.sh (tstep) --+                 |
#                                         +--> sections.sh ---------------------------+
#
# All files of one kind go through one pipeline, and a column `result_file` keeps them apart. Text
# from the data reaches the page only through mdtable, tplot and `escape`. The script acts on exit
# statuses and column names. It collects the filters' messages, but only to pass them on.
#
# The last command of a pipeline runs in this shell (lastpipe), so it can set variables.
# A loop at the end of a pipeline must not run a pipeline itself: bash 4.4 then loses the outer
# pipeline's status. Such a loop reads a file instead.
set -Eeuo pipefail
shopt -s inherit_errexit lastpipe extglob
shopt -u patsub_replacement 2>/dev/null || :
trap 'exit 2' ERR
trap '' XFSZ
export LC_ALL=C BENCHPIPE_ADVICE=0
BY_SIGPIPE=141 EMPTY=3

source options.sh
source tables.sh
source page.sh
source items.sh
source kinds.sh
source sections.sh
source baseline.sh
source history.sh
source summary.sh

warn() {
    printf 'benchreport: %s\n' "${1//[[:cntrl:]]/?}" >&2
}

die() {
    warn "$1"
    exit 2
}

# Prints each message once, since a file may be read several times. Copies of pipes lose their folder.
messages() {
    local line
    cat -n "$work/messages" | sort -s -u -k 2 | sort -n | cut -f 2- | while IFS= read -r line; do
        printf '%s\n' "${line//"$work"\/*(pipe-+([0-9])\/)/}"
    done
}

# shellcheck disable=SC2317 # a trap calls it
finish() {
    local code=$?
    exec 2>&4
    messages >&2 || :
    [[ $code != 2 || -s $work/messages ]] || warn "${work%/*}: cannot write a temporary file (set TMPDIR)"
    rm -rf -- "$work" "$unfinished"
    [[ $code != 1 || -n $is_delivered ]] || exit 2 # only the gate exits with 1
}

# replace FILE TARGET: all at once, after FILE is on the disk. A mount point cannot be replaced, so
# it is overwritten.
replace() {
    local mode=(chmod '=rw')
    [[ ! -e $2 ]] || mode=(chmod --reference="$2")
    cat "$1" >"$unfinished" && "${mode[@]}" "$unfinished" && sync "$unfinished" || return
    if ! mv -f "$unfinished" "$2" 2>/dev/null; then
        dd if="$1" of="$2" conv=notrunc,fsync status=none || return
        truncate -r "$1" "$2"
    fi
}

# deliver FILE: copies the report to the output.
deliver() {
    local error target
    case $output in
    - | /dev/stdout) output=stdout && { error=$(cat "$1" 2>&1 >&3); } 3>&1 ;;
    /dev/stderr) error=$(cat "$1" 2>&1 >&4) ;;
    *)
        if [[ $output == /dev/fd/* || (-e $output && ! -f $output) ]]; then
            error=$(exec 2>&1 && cat "$1" >>"$output")
        else
            target=$(readlink -m -- "$output")
            error=$(mktemp "${target%/*}/.benchpipe-XXXXXX" 2>&1) && unfinished=$error &&
                error=$(replace "$1" "$target" 2>&1)
        fi
        ;;
    esac && return
    [[ ! -p ${output/#stdout//dev/stdout} ]] || exit "$BY_SIGPIPE"
    die "$output: cannot write: $error"
}

main() {
    parse_options "$@"
    [[ $output != - && $output != /dev/stdout || -e /dev/fd/1 ]] || die 'stdout: cannot write: it is closed'
    [[ -e /dev/fd/2 ]] || exec 2>/dev/null
    # cron's PATH is short, and the filters are installed beside this script.
    PATH=$(dirname "$(readlink -f "$0")"):$PATH
    local error group
    status=0 unfinished='' is_delivered=''
    work=$(mktemp -d "${TMPDIR:-/var/tmp}/benchpipe-XXXXXX" 2>/dev/null) ||
        die "${TMPDIR:-/var/tmp}: cannot make a temporary folder (set TMPDIR)"
    # Messages go to this folder from here on, so a full disk must be reported now.
    if ! error=$(cp "$0" "$work/probe" 2>&1); then
        rm -rf "$work"
        die "${work%/*}: cannot write a temporary file (set TMPDIR): $error"
    fi
    exec 4>&2 2>>"$work/messages"
    trap finish EXIT

    find_items
    ((${#baselines[@]} == 0)) || compare_with_baseline
    [[ -z $history ]] || extend_history
    [[ -z $strict || ! -s $work/messages ]] || status=1
    start_page
    if [[ -z $brief ]]; then
        show_all_findings
        for group in "${groups[@]}"; do show_kind "${members[$group]}"; done
        show_left_out
    fi >"$work/details"
    show_summary >"$work/summary"
    write_page "$work/summary" "$work/details" >"$work/report"
    deliver "$work/report"
    is_delivered=yes
    exit "$status"
}

main "$@"
