#!/usr/bin/env bash
# benchreport: one report from whatever benchmark output there is.
#
# Two habits keep it honest, and suit any script over the filters. A table goes to a file before
# anything reads it, so each stage's status is seen and a failure is told once. And data reaches
# the page only through mdtable and tplot, so that text stays text.
set -Eeuo pipefail
shopt -s inherit_errexit lastpipe
trap 'exit 2' ERR
export LC_ALL=C

source options.sh
source page.sh
source recognise.sh
source sections.sh
source infinibench.sh
source verdicts.sh

die() {
    warn "$1"
    exit 2
}

warn() {
    printf 'benchreport: %s\n' "${1//[[:cntrl:]]/?}" >&2
}

# deliver FILE: copies the report to the output. A regular file is replaced all at once.
deliver() {
    if [[ $output == - || $output == /dev/stdout ]]; then
        cat "$1" 2>"$work/error" || (($? > 128)) || die "stdout: cannot write: $(last_error)"
    elif [[ $output == /dev/fd/* || $output == /dev/stderr || (-e $output && ! -f $output) ]]; then
        { cat "$1" >>"$output"; } 2>"$work/error" || die "$output: cannot write: $(last_error)"
    else
        replace "$1" "$(readlink -m -- "$output")" 2>"$work/error" ||
            die "$output: cannot write: $(last_error)"
    fi
}

replace() {
    unfinished=$(mktemp "${2%/*}/.benchpipe-XXXXXX") &&
        cat "$1" >"$unfinished" &&
        if [[ -e $2 ]]; then chmod --reference="$2" "$unfinished"; else chmod '=rw' "$unfinished"; fi &&
        mv -f "$unfinished" "$2"
}

last_error() {
    sed -n '$s/.*: //p' "$work/error"
}

main() {
    parse_options "$@"
    # cron's PATH is short, and the filters are installed beside this script.
    PATH=$(dirname "$(readlink -f "$0")"):$PATH
    unfinished=''
    work=$(mktemp -d "${TMPDIR:-/var/tmp}/benchpipe-XXXXXX" 2>/dev/null) ||
        die "${TMPDIR:-/var/tmp}: cannot make a temporary folder (set TMPDIR)"
    trap 'rm -rf -- "$work" "$unfinished"' EXIT

    local path item status=0
    for path in "${paths[@]}"; do
        add_items new "$path"
    done
    [[ -z $baseline ]] || add_items base "$baseline"

    start_page
    {
        [[ -z $baseline ]] || report_verdicts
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
