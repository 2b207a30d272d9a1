# shellcheck shell=bash
# The top of the page, from the findings: the tables of tcmp or tstep.

MAX_CHANGES=10 MAX_NOTES=10
VERDICTS=(worse missing unsure changed better new same) # the gravest first
finding_titles=() notes=() missing_files=()

# add_findings FILE TITLE [TCALC_OPTION]...: keeps the rows in "$work/findings-N", the gravest first.
add_findings() {
    local rank grade='' file=$work/findings-${#finding_titles[@]}
    for rank in "${!VERDICTS[@]}"; do grade+="$rank if verdict == '${VERDICTS[rank]}' else "; done
    [[ -n $is_gate ]] || set -- "$@" -e gate=None
    calc -e "_rank=$grade None" -e '_size=abs(change_frac)' -e '_change=100 * change_frac' \
        "${@:3}" "$1" |
        pick - --sort gate,_rank,_size:desc >"$file"
    finding_titles+=("$2")
}

# choose_columns FILE: sets `keys` to the keys that tell its rows apart, and `shown` to all that a
# table has. The verdict and the change lead, since a phone shows only the first columns.
choose_columns() {
    local at rest=base,new,unit,noise_frac varying
    count_before "$1" measure
    keys=''
    for ((at = 1; at <= key_count + 1; at++)); do
        varying=$(tail -n +2 "$1" | cut -f "$at" | uniq | sed -n '2 { p; q }' | wc -l) || varying=1
        if ((varying)) || [[ ${columns[at - 1]} == @(benchmark|metric) ]] || ((at == 2 && at <= key_count)); then
            keys+=,$at
        fi
    done
    if [[ -n $history ]]; then
        keys=${keys/,2,/,},2 rest=kind,at,base,new,unit # the benchmark before its metric
        # tstep lists only what changed, so one file among many may be the only one here.
        ((${#new_items[@]} == 1)) || keys=,1${keys/#,1,/,}
    fi
    [[ -n $keys ]] || keys=,1,$((key_count + 1))
    if has_column previous_commit; then rest=${rest/at,/at,commit,},previous_commit; fi
    shown=verdict,change_frac$keys,$rest
}

# Sets `order` to the numbers of the findings, the gravest first, and `tally` to the count of each verdict.
count_findings() {
    local number count verdict gate
    for number in "${!finding_titles[@]}"; do
        pick "$work/findings-$number" --top 1 --no-header -c gate,_rank,_size | sed "s/^\t/pass\t/; s/\$/\t$number/"
    done | sort -s -t "$TAB" -k 1,1 -k 2,2n -k 3,3gr | cut -f 4 | mapfile -t order
    for number in "${order[@]}"; do
        cells "$work/findings-$number" verdict,gate
    done | sort | uniq -c | while IFS=" $SEP" read -r count verdict gate; do
        [[ -z $history || $verdict != changed ]] || verdict='missing or changed'
        tally[$verdict]=$((${tally[$verdict]:-0} + count))
        [[ $gate != fail ]] || tally[fail]=$((${tally[fail]:-0} + count))
    done
}

# Names the gravest row, if it is worse or missing.
show_worst() {
    local file=$work/findings-${order[0]} verdict change gate name
    cells "$file" verdict,_change,gate --top 1 | IFS=$SEP read -r verdict change gate
    [[ $verdict == @(worse|missing) || $gate == fail ]] || return 0
    choose_columns "$file"
    printf -v name %b "$(cells "$file" "${keys#,}" --top 1 | tr -s "$SEP" ' ' | sed 's/^ //; s/ $//')"
    shorten name 80
    [[ -z $change ]] || printf -v verdict '%+.1f%%' "$change"
    [[ $verdict != missing && (-z $history || $verdict != changed) ]] || verdict='no value'
    [[ -z $history ]] || verdict+=" since $(cells "$file" at --top 1)"
    paragraph "Worst: ${verdict/.0%/%} in $name" worst
}

show_outcome() {
    local outcome class=good verdict counts=() list
    [[ -z ${tally[worse]:-}${tally[missing]:-}${tally[missing or changed]:-}${missing_files[*]} ]] || class=mixed
    case $class:${is_gate:+gate}:$status in
    *:1) outcome='🔴 The gate failed' class=bad ;;
    good:gate:*) outcome='🟢 The gate passed' ;;
    mixed:gate:*) outcome='🟡 The gate passed, but not all is as good as before' ;;
    good:*) outcome='🟢 Nothing got worse' ;;
    *) outcome='🔴 Something got worse' class=bad ;;
    esac
    html "<section class=\"outcome $class\">"
    if [[ $format == html ]]; then echo "<h2>${outcome#* }</h2>"; else heading 2 "$outcome"; fi
    ((${#order[@]} == 0)) || show_worst
    for verdict in "${VERDICTS[@]::2}" 'missing or changed' "${VERDICTS[@]:2}"; do
        [[ -z ${tally[$verdict]:-} ]] || counts+=("${tally[$verdict]} $verdict")
    done
    ((${#missing_files[@]} == 0)) || counts+=("${#missing_files[@]} missing file${missing_files[1]:+s}")
    printf -v list '%s, ' "${counts[@]:-none}"
    if [[ -n $history ]]; then list="Runs up to $date: $entry_count. Changes: $list"; else list="Compared: $list"; fi
    paragraph "${list%, }.${fail_over:+ The limit is $fail_over%${limits:+, or that of the benchmark}.}"
    [[ -n $history ]] || show_geomeans
    html '</section>'
}

# A mean across measures would mix directions, so each has its own.
show_geomeans() {
    local number name unit ratio list='' count=0
    for number in "${order[@]}"; do
        calc -e 'ratio=new / base' --if 'ratio > 0 and ratio < 1e300' -c measure,unit,ratio "$work/findings-$number"
    done | tavg -g measure,unit -c ratio -a geomean | calc -e 'change=100 * (ratio_geomean - 1)' |
        cells - measure,unit,change | while IFS=$SEP read -r name unit ratio; do
            [[ $name != value ]] || name="values in $unit"
            ((++count > 4)) || printf -v list '%s%+.1f%% for %b, ' "$list" "$ratio" "$name"
        done
    list=${list//[-+]0.0%/0%}
    [[ -z $list ]] || paragraph "Geometric mean of the changes: ${list%, }."
}

# show_changes TITLE TEST...: the first rows that pass the tests of --where, for each kind.
show_changes() {
    local number count title=$1 tests=("${@:2}") room=$((4 * MAX_CHANGES))
    for number in "${order[@]}"; do
        pick "$work/findings-$number" "${tests[@]/#/--where=}" >"$work/part"
        count=$(row_count "$work/part")
        ((count > 0)) || continue
        if ((room <= 0)); then
            paragraph "More in ${finding_titles[number]}: $count." note
            continue
        fi
        heading 3 "$title${finding_titles[1]:+: ${finding_titles[number]}}"
        choose_columns "$work/findings-$number"
        html '<div class="verdicts">'
        max_rows=$MAX_CHANGES long_table "$work/part" -c "$shown"
        html '</div>'
        room=$((room - (count < MAX_CHANGES ? count : MAX_CHANGES)))
    done
}

# show_lines TEXT...: the first few, each a paragraph. The whole report has the others in a fold.
show_lines() {
    local line
    for line in "${@:1:MAX_NOTES}"; do
        shorten line 400
        paragraph "$line" note
    done
    (($# > MAX_NOTES)) || return 0
    if [[ -n $brief ]]; then
        paragraph "And $(($# - MAX_NOTES)) more." note
    else
        MAX_NOTES=$# fold "$(($# - MAX_NOTES)) more" show_lines "${@:MAX_NOTES+1}"
    fi
}

show_summary() {
    local -A tally=()
    local order=() warnings=() item line unread=()
    for item in "${new_items[@]}"; do
        [[ -z ${problems[item]:-} ]] || unread+=("${sources[item]}")
    done
    if ((${#finding_titles[@]})); then
        count_findings
        show_outcome
        show_changes 'Failed the gate' gate=fail
        show_lines "${missing_files[@]/#/Missing, since only the baseline has it: }"
        if [[ -z ${tally[fail]:-} ]]; then line='Largest changes'; else line='Other changes'; fi
        show_changes "$line" 'gate!=fail' 'verdict!=same'
    else
        line="Inputs read: $((${#new_items[@]} - ${#unread[@]})). Failed runs: $failed_runs."
        paragraph "$line There is no baseline, so nothing is compared." lead
    fi
    ((${#unread[@]} == 0)) || notes+=("Not read: ${unread[0]}${unread[1]:+ and $((${#unread[@]} - 1)) more}.")
    messages | sed 's/^/Message from /' | mapfile -t warnings
    show_lines "${warnings[@]}" "${notes[@]//"$work"\/pipe-+([0-9])\//}"
}

# chart_changes NUMBER: bars of the largest changes, each named by its `keys`.
chart_changes() {
    pick "$work/findings-$1" --where 'verdict!=same' --where '_size>0' --sort _size:desc --top "$MAX_BARS" |
        pick - --sort change_frac:desc >"$work/part"
    (($(row_count "$work/part") > 1)) || return 0
    pick "$work/part" -c "${keys#,}" | tr -s '\t' ' ' | sed '1s/.*/name/' |
        paste - <(pick "$work/part" -c change_frac,verdict) >"$work/bars"
    log_y='' chart "$work/bars" "Largest changes in ${finding_titles[$1]}" --kind bar -x name -c change_frac
}

show_all_findings() {
    local number
    ((${#finding_titles[@]})) || return 0
    if [[ -n $history ]]; then
        (($(row_count "$work/steps") > 0)) || return 0
        heading 2 Trends
        show_trends
    else
        heading 2 'All verdicts'
    fi
    for number in "${!finding_titles[@]}"; do
        choose_columns "$work/findings-$number"
        [[ -n $history ]] || ((number >= MAX_CHARTS)) || chart_changes "$number"
        fold "${finding_titles[number]} ($(row_count "$work/findings-$number") rows)" \
            long_table "$work/findings-$number" -c "$shown,gate"
    done
}
