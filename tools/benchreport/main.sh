#!/usr/bin/env bash
# benchreport: one report from whatever benchmark output there is.
#
# Two habits keep it honest, and suit any script over the filters. A table goes to a file before
# anything reads it, so each stage's status is seen and a failure is told once. And data reaches
# the page only through mdtable and tplot, so that text stays text.
set -Eeuo pipefail
shopt -s inherit_errexit lastpipe
trap 'exit 2' ERR
trap '' XFSZ
export LC_ALL=C
BY_SIGPIPE=141

source options.sh
source page.sh
source recognise.sh
source sections.sh
source infinibench.sh
source comparable.sh
source verdicts.sh

die() {
    warn "$1"
    exit 2
}

warn() {
    printf 'benchreport: %s\n' "${1//[[:cntrl:]]/?}" >&2
}

# attempt COMMAND...: leaves its messages in `said`, since a file could not take them on a full disk.
attempt() {
    { said=$("$@" 2>&1 >&3); } 3>&1
}

# lines_said: each of those messages, for `while read`.
lines_said() {
    [[ -z $said ]] || printf '%s\n' "$said"
}

# deliver FILE: copies the report to the output. A regular file is replaced all at once.
deliver() {
    local result=0 name=$output
    if [[ $output == - || $output == /dev/stdout ]]; then
        name=stdout
        attempt cat "$1" || result=$?
    elif [[ $output == /dev/stderr ]]; then
        attempt cat "$1" >&2 || result=$?
    elif [[ $output == /dev/fd/* || (-e $output && ! -f $output) ]]; then
        attempt append "$1" "$output" || result=$?
    else
        replace "$1" "$(readlink -m -- "$output")" || result=$?
    fi
    ((result != BY_SIGPIPE)) && [[ $said != *'Broken pipe' ]] || exit "$BY_SIGPIPE"
    ((result == 0)) || die "$name: cannot write: ${said##*: }"
}

# shellcheck disable=SC2317 # `attempt` calls it
append() {
    cat "$1" >>"$2"
}

replace() {
    local mode=(chmod '=rw')
    [[ ! -e $2 ]] || mode=(chmod --reference="$2")
    said=$(mktemp "${2%/*}/.benchpipe-XXXXXX" 2>&1) && unfinished=$said &&
        attempt append "$1" "$unfinished" && attempt "${mode[@]}" "$unfinished" &&
        attempt mv -f "$unfinished" "$2"
}

main() {
    parse_options "$@"
    # cron's PATH is short, and the filters are installed beside this script.
    PATH=$(dirname "$(readlink -f "$0")"):$PATH
    unfinished=''
    work=$(mktemp -d "${TMPDIR:-/var/tmp}/benchpipe-XXXXXX" 2>/dev/null) ||
        die "${TMPDIR:-/var/tmp}: cannot make a temporary folder (set TMPDIR)"
    trap 'rm -rf -- "$work" "$unfinished"' EXIT
    attempt append "$0" "$work/probe" ||
        die "${work%/*}: cannot write a temporary file (set TMPDIR): ${said##*: }"

    local path item status=0
    for path in "${paths[@]}"; do
        add_items new "$path"
    done
    for path in "${baselines[@]}"; do
        add_items base "$path"
    done

    start_page
    {
        ((${#baselines[@]} == 0)) || report_verdicts
        for item in "${new_items[@]}"; do
            "report_${kinds[item]}" "$item"
        done
        report_left_out
    } >"$work/body"
    finish_page "$work/body" >"$work/report"
    deliver "$work/report"
    exit "$status"
}

main "$@"
