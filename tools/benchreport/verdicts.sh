# shellcheck shell=bash
# The comparison with --baseline. report_verdicts sets main's `status` to 1 if the gate fails.

# Whether two items can be compared.
are_alike() {
    [[ ${presets[$1]/workload/kernels} == "${presets[$2]/workload/kernels}" ]]
}

# counterpart ITEM: the baseline's item at the same place in its folder. Failing that, its only
# item of that kind, unless the names of both come from folders that hold others.
counterpart() {
    local item alike=() siblings=0
    for item in "${base_items[@]}"; do
        are_alike "$1" "$item" || continue
        if [[ ${relatives[item]} == "${relatives[$1]:-${names[$1]##*/}}" ]]; then
            echo "$item"
            return
        fi
        alike+=("$item")
    done
    for item in "${new_items[@]}"; do
        ! are_alike "$1" "$item" || siblings=$((siblings + 1))
    done
    if ((${#alike[@]} == 1)) && [[ -z ${relatives[alike[0]]} || $siblings == 1 ]]; then
        echo "${alike[0]}"
    fi
}

# The newest run of each test counts, and on the new side even if it failed.
read_for_comparison() {
    case ${kinds[$1]}:$2 in
    infinibench:base) read_item "$1" "$work/$2" --latest --metrics ;;
    infinibench:new) read_item "$1" "$work/$2" --latest --metrics --all ;;
    trace:*) read_item "$1" "$work/$2" --metrics latencyMs ;;
    *) read_item "$1" "$work/$2" ;;
    esac
}

# Leads each of tcmp's rows with how grave its verdict is and how large its change, and sorts by both.
worst_first() {
    awk -F '\t' '
        BEGIN { for (i = split("worse missing unsure changed new better same", words, " "); i; i--) rank[words[i]] = i }
        NR > 1 { change = $(NF - 3); sub(/^-/, "", change); print rank[$NF] "\t" (change == "" ? "inf" : change) "\t" $0 }' \
        "$1" | sort -s -t $'\t' -k 1,1n -k 2,2gr -T "$work"
}

# compare BASE NEW: leaves the verdicts in $work/verdicts-NEW, and prints a line to rank them by.
compare() {
    local result=0 message
    read_for_comparison "$1" base
    read_for_comparison "$2" new
    attempt env -C "$work" tcmp ${fail_over:+--fail-over "$fail_over"} -o compared base new || result=$?
    lines_said | while IFS= read -r message; do
        message=${message%; choose * with -?}
        warn "${names[$2]}: ${message#tcmp: }"
    done
    ((result < 2)) || exit 2
    ((result == 0)) || status=1

    worst_first "$work/compared" >"$work/ranked"
    { head -n 1 "$work/compared" && cut -f 3- "$work/ranked"; } >"$work/verdicts-$2"
    printf '%s\t%s\t%s\n' "$(head -n 1 "$work/ranked" | cut -f 1,2)" "$1" "$2"
}

# The verdict and the change lead, since a phone shows only the first columns.
verdict_table() {
    local columns
    columns=$(awk -F '\t' '{
        printf "%d,%d", NF, NF - 3
        for (i = 1; i < NF; i++) if (i != NF - 3) printf ",%d", i
        exit
    }' "$1")
    boxed_table 'scroll short-first' "$1" --human --drop-empty --max-width 80 -c "$columns"
}

# show_verdicts BASE NEW
show_verdicts() {
    local verdicts=$work/verdicts-$2 tally
    tally=$(awk -F '\t' 'NR > 1 { print $NF }' "$verdicts" | uniq -c |
        awk '{ printf "%s%d %s", (NR > 1 ? ", " : ""), $1, $2 }')
    subsection "${names[$2]} against ${names[$1]}"
    paragraph "$tally."
    awk -F '\t' '$NF != "same"' "$verdicts" >"$work/part"
    verdict_table "$work/part"
    awk -F '\t' 'NR == 1 || $NF == "same"' "$verdicts" >"$work/part"
    (($(row_count "$work/part") > 0)) || return 0
    open_fold 'What stayed the same'
    verdict_table "$work/part"
    close_fold
}

report_verdicts() {
    local base new paired=() notes=() note
    for new in "${new_items[@]}"; do
        base=$(counterpart "$new")
        if [[ -n $base ]]; then
            paired[base]=yes
            compare "$base" "$new"
        else
            notes+=("${names[new]} is new: the baseline has nothing like it.")
        fi
    done >"$work/comparisons"
    ((${#paired[@]})) || die "$baseline: nothing in the baseline is like what is reported"
    for base in "${base_items[@]}"; do
        [[ -z ${paired[base]:-} ]] || continue
        notes=("${names[base]} is missing: only the baseline has it." "${notes[@]}")
        [[ -z $fail_over ]] || { warn "${names[base]}: only the baseline has this" && status=1; }
    done

    section Verdicts
    if [[ -n $fail_over ]]; then
        ((status)) && note=failed || note=passed
        paragraph "The gate, at $fail_over%, has $note."
    fi
    for note in "${notes[@]}"; do
        paragraph "$note"
    done
    sort -s -k 1,1n -k 2,2gr "$work/comparisons" | cut -f 3,4 >"$work/pairs"
    while read -r base new; do
        show_verdicts "$base" "$new"
    done <"$work/pairs"
}
