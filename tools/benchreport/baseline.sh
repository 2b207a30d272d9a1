# shellcheck shell=bash
# --baseline: pairs the files, and compares all pairs of one kind in one run of tcmp.

MIN_TAIL_CHANGE_PCT=50
partners=()   # for each item, the one on the other side
ungated=()    # the paths that the gate cannot judge
is_applied=() # for each of `column_options`, whether some kind took it
run_count=0 gated_count=0 # of the runs of tcmp
spellings=()  # for a baseline that serves several files, the last spelling of its path

# pair BASE NEW
pair() {
    local base=$1
    # A baseline that serves twice is read twice, under another spelling of its path.
    if [[ -n ${partners[base]:-} ]]; then
        local again=${spellings[base]:-${sources[base]}}
        if [[ $again == */* ]]; then again=${again%/*}//${again##*/}; else again=./$again; fi
        spellings[base]=$again
        base=${#sources[@]}
        sources+=("$again") kinds+=("${kinds[$1]}") readers+=("${readers[$1]}") headers+=("${headers[$1]}")
        to_cell "source_cells[$base]" "$again"
    fi
    partners[base]=$2 partners[$2]=$base captions[base]=${captions[$2]}
}

# first_unpaired VARIABLE 'ITEM...': sets it to the first that has no partner yet, or else to nothing.
first_unpaired() {
    local item
    printf -v "$1" %s ''
    for item in $2; do
        if [[ -z ${partners[item]:-} ]]; then
            printf -v "$1" %s "$item"
            return
        fi
    done
}

check_readable() {
    [[ -z ${problems[$1]:-} ]] ||
        die "${sources[$1]}: it has a partner to compare with, but cannot be read: ${problems[$1]}"
}

# Pairs by name. A baseline that is one file serves all others of its kind. The rest pair in order.
pair_items() {
    local -A by_name=() by_kind=() by_header=() known=() unknown=()
    local item base family alike families=() # kinds with one measure_ function are a family, and can pair
    for item in "${!kinds[@]}"; do
        look_up_kind "$item"
        if [[ $measure == measure_plain ]]; then families[item]=${kinds[item]}; else families[item]=$measure; fi
    done
    for item in "${base_items[@]}"; do
        if [[ ${kinds[item]} == unknown ]]; then
            unknown[${names[item]}]=$item
            continue
        fi
        family=${families[item]}
        known[${names[item]}]=$item
        by_name["$family ${names[item]}"]+=" $item"
        by_kind[$family]+=" $item"
        by_header["$family ${headers[item]}"]+=" $item"
    done
    for item in "${new_items[@]}"; do
        base=${unknown[${names[item]}]:-}
        [[ -z $base || ${kinds[item]} == unknown ]] ||
            die "${sources[base]}: the baseline for ${sources[item]} is not recognised"
        [[ -z ${known[${names[item]}]:-} ]] || check_readable "$item"
        alike=${by_name["${families[item]} ${names[item]}"]:-}
        first_unpaired base "$alike"
        base=${base:-${alike##* }} # the last of that name serves again
        [[ -z $base ]] || pair "$base" "$item"
    done
    for item in "${new_items[@]}"; do
        [[ -z ${partners[item]:-} && ${kinds[item]} != unknown ]] || continue
        first_unpaired base "${by_header["${families[item]} ${headers[item]}"]:-}"
        alike=${by_kind[${families[item]}]:-}
        if [[ $alike == \ +([0-9]) ]]; then # the baseline has just one file of this kind
            if [[ -n ${is_given[alike]:-} || -z ${partners[alike]:-} ]]; then base=${alike# }; fi
        fi
        if [[ -z $base ]]; then
            notes+=("Not compared, since the baseline has nothing like it: ${sources[item]}")
        else
            check_readable "$item"
            [[ -n ${is_given[base]:-} ]] ||
                notes+=("Paired in order, not by name: ${sources[item]} with ${sources[base]}")
            pair "$base" "$item"
        fi
    done
}

# A baseline that is one file also serves a run that crashed, and left an empty file or a log with no result.
check_crashed_runs() {
    local group first base item
    for group in "${groups[@]}"; do
        read -r first _ <<<"${members[$group]}"
        base=${partners[first]:-}
        [[ -n $base && -n ${is_given[base]:-} ]] || continue
        for item in $(unknown_beside "${members[$group]}"); do
            if [[ ! -s ${sources[item]} ]] || is_crashed_log "$item" "$first"; then check_readable "$item"; fi
        done
    done
}

# choose_options FILE: sets `options` to the user's -g, -c, --higher and --lower.
# With several kinds, an option applies only to those that have its first name as a column or a cell.
choose_options() {
    local at name
    options=(--for-each result_file)
    for ((at = 0; at < ${#column_options[@]}; at += 2)); do
        name=${column_options[at + 1]%%,*}
        if ((${#groups[@]} == 1)) || [[ $name == ?(all) ]] || (($(tr '\t' '\n' <"$1" | grep -cixF -e "$name"))); then
            options+=("${column_options[@]:at:2}") is_applied[at]=yes
        fi
    done
    if grep -q "${TAB}accuracy_failures$TAB" "$1"; then options+=(--lower accuracy_failures); fi
}

check_options_applied() {
    local at
    for ((at = 0; at < ${#column_options[@]}; at += 2)); do
        [[ -n ${is_applied[at]:-} ]] || die "${column_options[*]:at:2}: no input has such a column"
    done
}

# Sets `gate` to the options that tcmp and tstep share.
gate_options() {
    gate=(${is_gate:+--with-gate} ${fail_over:+--fail-over "$fail_over"} ${limits:+--limits "$limits"}
        ${allow_missing:+"$allow_missing"})
}

# judge BASE NEW [TCMP_OPTION]...: writes "$work/verdicts", and sets `is_gated`.
judge() {
    local result=0
    tcmp "${gate[@]}" ${is_gate:+--empty-status "$EMPTY"} --unmatched "$work/unmatched" ${strict:+"$strict"} \
        ${threshold:+--threshold "$threshold"} "${@:3}" -o "$work/verdicts" "$1" "$2" || result=$?
    is_gated=$is_gate run_count=$((run_count + 1))
    case $result in
    0 | 1) status=$((status | result)) gated_count=$((gated_count + 1)) ;;
    "$EMPTY") is_gated='' ;;
    *) exit 2 ;;
    esac
}

# add_axes 'ITEM...': gives the verdicts on NVBench's states a column for each axis.
add_axes() {
    read_header "$work/verdicts"
    [[ ${columns[*]:0:5} == 'result_file benchmark device state measure' ]] || return 0
    run_reader "$1" --axes all >"$work/axes"
    count_before "$work/axes" gpu_time_s
    run_reader "$1" | cut -f 2,4 | paste - <(cut -f "4-$key_count" "$work/axes") | distinct |
        sed '1s/^benchmark\tstate\tstate/benchmark\tstate\t_rest/' >"$work/states"
    calc --join "$work/states" -g benchmark,state -e state=_rest "$work/verdicts" >"$work/joined"
    read_header "$work/verdicts"
    local width=${#columns[@]} axes
    axes=$(seq $((width + 2)) $((width + key_count - 3)) | tr '\n' ,) # the joined columns after `_rest`
    pick "$work/joined" -c "1,2,3,4,$axes$(seq -s , 5 "$width")" >"$work/verdicts"
}

# compare 'NEW_ITEM...'
compare() {
    local new_list=$1 base_list item compared
    base_list=$(partners_of "$new_list")
    # shellcheck disable=SC2086 # a list of numbers
    find_damaged $base_list
    for item in $base_list; do check_readable "$item"; done
    look_up_kind "$item"
    "$measure" "$base_list" base >"$work/measured"
    relabel captions "$base_list" <"$work/measured" >"$work/baseline"
    "$measure" "$new_list" new >"$work/measured"
    relabel captions "$new_list" <"$work/measured" >"$work/new"
    choose_options "$work/baseline"
    judge "$work/baseline" "$work/new" "${options[@]}"
    [[ $measure != measure_nvbench ]] || add_axes "$base_list$new_list"
    add_findings "$work/verdicts" "$(subject_of "$work/baseline")"
    cells "$work/verdicts" measure | sort -u >"$work/compared-measures"
    [[ -n $is_gate ]] || return 0
    if [[ -z $is_gated ]]; then
        for item in $new_list; do ungated+=("${sources[item]}"); done
        if [[ -n $strict && -n $(cells "$work/verdicts" verdict --where 'verdict!~^(same|better|new)$') ]]; then
            warn "${sources[item]}: values changed that have no direction or no limit; see --higher and --lower"
        fi
        return
    fi

    # Among many pairs, tcmp would not notice one whose rows are all new, or that has none.
    cells "$work/verdicts" result_file --where 'verdict!~^(new|missing)$' >"$work/compared"
    cells "$work/verdicts" result_file --where gate=fail >>"$work/compared"
    local -A is_compared=()
    uniq "$work/compared" | while IFS= read -r compared; do is_compared[$compared]=yes; done
    for item in $new_list; do
        [[ -n ${is_compared[${captions[item]}]:-} ]] ||
            die "${sources[item]}: nothing to compare: no benchmark has a value here and in ${sources[partners[item]]}"
    done
    note_ungated_measures "$work/baseline"
}

# A tail is noisy, so it counts only from a large change.
compare_tails() {
    local side min_change=$threshold
    for side in baseline new; do
        tavg -g result_file -c latencyMs -a p99 -o "$work/$side-tail" "$work/$side"
    done
    if ((10#0${threshold%%[!0-9]*} < MIN_TAIL_CHANGE_PCT)); then min_change=$MIN_TAIL_CHANGE_PCT; fi
    judge "$work/baseline-tail" "$work/new-tail" --for-each result_file --threshold "$min_change"
    add_findings "$work/verdicts" 'Slowest 1% of queries'
}

# note_ungated_measures FILE: those of its measures that are not in "$work/compared-measures".
note_ungated_measures() {
    local list
    if grep -qx value "$work/compared-measures"; then return; fi # a long table has all its measures in that column
    list=$(head -n 100 "$1" | tcmp --values --for-each result_file -c all 2>/dev/null | cells - metric |
        sort -u | comm -23 - "$work/compared-measures" | paste -sd ' ') || return 0
    [[ -z $list ]] || notes+=("Not gated in $kind_title: ${list// /, }.")
}

compare_with_baseline() {
    local -A batches=()
    local item batch order=() count line
    pair_items
    [[ -z $is_gate ]] || check_crashed_runs
    gate_options
    for item in "${new_items[@]}"; do
        [[ -n ${partners[item]:-} ]] || continue
        batch="${kinds[item]} ${headers[item]} ${kinds[partners[item]]} ${headers[partners[item]]}"
        [[ -n ${batches[$batch]:-} ]] || order+=("$batch")
        batches[$batch]+=" $item"
    done
    ((${#order[@]})) || die "${baselines[0]}: nothing in the baseline is like what is reported"
    for batch in "${order[@]}"; do
        compare "${batches[$batch]}"
        if [[ $measure == measure_trace ]] && grep -qx latencyMs "$work/compared-measures"; then compare_tails; fi
    done
    check_options_applied
    ((gated_count)) || die "${ungated[0]}: a gate needs a time or a rate, such as a column time_ms, and a limit for it"
    notes+=("${ungated[@]/#/Not in the gate, for lack of a time, a rate or a limit: }")

    # A row of the limits is unused only if no kind has used it.
    sort -n "$work/unmatched" | uniq -c | while read -r count line; do
        ((count < run_count)) || warn "$limits:$line: this limit matches nothing"
    done
    for item in "${base_items[@]}"; do
        [[ -z ${partners[item]:-} && ${kinds[item]} != unknown ]] || continue
        missing_files+=("${sources[item]}")
        if [[ -n $is_gate && -z $allow_missing ]]; then
            warn "${sources[item]}: only the baseline has this"
            status=1
        fi
    done
}
