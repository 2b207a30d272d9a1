# shellcheck shell=bash
# --history: appends this run to a long table, and has tstep find what changed.

# Prints `result_file benchmark metric value unit status` for each value that a gate would compare.
figures() {
    local group item
    for group in "${groups[@]}"; do
        look_up_kind "${members[$group]##* }"
        "$measure" "${members[$group]}" history >"$work/measured"
        relabel titles "${members[$group]}" <"$work/measured" >"$work/new"
        [[ -z $strict ]] || warn_of_failed_runs "$work/new"
        choose_options "$work/new"
        tcmp --values "${options[@]}" -o "$work/values" "$work/new"
        cells "$work/values" metric | sort -u >"$work/compared-measures"
        [[ -z $is_gate ]] || note_ungated_measures "$work/new"
        count_before "$work/values" metric
        # The keys after the first become one cell.
        cut -f "1-$key_count" "$work/values" | sed 's/$/\t/; s/\t/\n/; s/\t/ /g; s/ *$//; s/\n/\t/' >"$work/keys"
        cut -f "$((key_count + 1))-" "$work/values" | paste "$work/keys" - | tail -n +2
    done
    check_options_applied
}

# warn_of_failed_runs FILE: the history keeps only the median of a key, so tstep cannot see these.
warn_of_failed_runs() {
    local count
    count=$(failed_row_count "$1")
    ((count == 0)) || warn "failed runs in $kind_title: $count"
}

# The gate judges a run against this job's earlier runs. There must be some, and it must be apart from them.
warn_if_not_judged() {
    local file
    cells "$history" date,result_file "${own_rows[@]}" >"$work/earlier"
    if [[ ! -s $work/earlier ]] && (($(row_count "$history") > 0)); then
        warn "$history: no earlier run has these --set values, so this run is compared with nothing: ${labels[*]}"
    fi
    cut -f 1 "$work/succeeded" | uniq | while IFS= read -r file; do echo "$date$SEP$file"; done >"$work/entry"
    if grep -qaxFf "$work/entry" "$work/earlier"; then
        warn "$history: an earlier run has the date $date, so this run is not judged by itself; add a time"
    fi
}

# A run that crashed does not say what it measures, and a damaged file does not even name its
# benchmarks. So each of their series in the history gets a failed row, and the gate keeps failing.
failed_series() {
    local -A has_failed=()
    local item file benchmark metric state
    for item in "${new_items[@]}"; do has_failed[${titles[item]}]=yes; done
    cut -f 1,2,6 "$work/figures" | tr '\t' "$SEP" | while IFS=$SEP read -r file benchmark state; do
        if [[ $state == ok ]]; then has_failed[$file]=''; else has_failed[$file$TAB$benchmark]=yes; fi
    done
    # --from-name may have given a damaged file the name of one that has values.
    for item in "${new_items[@]}"; do
        if [[ -n ${problems[item]:-} && -z ${has_failed[${titles[item]}]} ]]; then
            warn "${sources[item]}: it cannot be read, so only the other files of its name are judged"
        fi
    done
    cut -f 1-3 "$work/succeeded" | tr '\t' "$SEP" | sort -u -T "$work" >"$work/present"
    cells "$history" result_file,benchmark,metric --where status=ok "${own_rows[@]}" |
        sort -u -T "$work" | comm -23 - "$work/present" | while IFS=$SEP read -r file benchmark metric; do
        [[ -z ${has_failed[$file]:-}${has_failed[$file$TAB$benchmark]:-} ]] ||
            printf '%s\t%s\t%s\t\t\tfail\n' "$file" "$benchmark" "$metric"
    done
}

# A job that had the lock before may have replaced the file. The new file is then locked instead.
lock_history() {
    [[ ! -e $history || -f $history ]] || die "$history: a history must be a regular file"
    exec 9>&-
    until [[ $history -ef /dev/fd/9 ]]; do
        exec 9>>"$history"
        flock 9
    done
}

# Writes "$work/history": the old rows, then this run's. The caller holds the lock.
add_entry() {
    local header sets=("${labels[@]/#/--set=}")
    # Two runs with one date would count as one.
    [[ -n $date || $(tail -n 1 "$history") != "$(date -u +%FT%TZ)"* ]] || sleep 1
    date=${date:-$(date -u +%FT%TZ)}
    {
        printf 'result_file\tbenchmark\tmetric\tvalue\tunit\tstatus\n'
        cat "$work/succeeded"
    } >"$work/run"
    calc --set "date=$date" "${sets[@]}" -o "$work/history" "$work/run"
    [[ -s $history ]] || return 0
    header=$(head -n 1 "$work/history")
    [[ $(head -n 1 "$history") == "$header"?($'\r') ]] ||
        die "$history: its columns are not those of this run: ${header//$TAB/ }"
    [[ -z $is_gate ]] || warn_if_not_judged
    failed_series >>"$work/run"
    calc --set "date=$date" "${sets[@]}" "$work/run" | calc -o "$work/history" "$history" -
}

extend_history() {
    local label at twice scopes=result_file,metric directions=()
    own_rows=() # the tests that keep this job's rows, if several share the history
    [[ ! $history -ef $output && $history != "$output" ]] || die "$history: the history is also the output"
    for label in "${labels[@]}"; do
        [[ $label != commit=* ]] || continue
        own_rows+=(--where "$label")
        scopes+=,${label%%=*}
    done
    figures >"$work/figures"
    grep "${TAB}ok\$" "$work/figures" >"$work/succeeded" || die 'this run measured nothing, so the history is unchanged'
    twice=$(cut -f 1-3,5 "$work/succeeded" | sort -T "$work" | uniq -d | sed -n 1p | cut -f 2)
    [[ -z $twice ]] || die "two different keys would both be '$twice' in the history; rename one"
    if grep -q "${TAB}accuracy_failures$TAB" "$work/figures"; then directions=(--lower accuracy_failures); fi
    for ((at = 0; at < ${#column_options[@]}; at += 2)); do
        [[ ${column_options[at]} != --@(higher|lower) ]] || directions+=("${column_options[@]:at:2}")
    done

    lock_history
    add_entry
    gate_options
    tstep --for-each "$scopes" "${own_rows[@]}" "${gate[@]}" "${directions[@]}" \
        ${threshold:+--min-change "$threshold"} --label "$history" -o "$work/steps" <"$work/history" || status=$?
    ((status < 2)) || exit 2
    calc -o "$history" "$work/history"
    exec 9>&-

    entry_count=$(distinct_count "$work/history" date "${own_rows[@]}")
    add_findings "$work/steps" Changes --rename before=base --rename after=new
}

# A chart for each series that changed, the gravest first.
show_trends() {
    local file benchmark metric count=0 series name
    cells "$work/findings-0" result_file,benchmark,metric | distinct >"$work/charted"
    while IFS=$SEP read -r file benchmark metric; do
        ((++count <= MAX_CHARTS)) || continue
        printf -v file %b "$file"
        printf -v benchmark %b "$benchmark"
        printf -v metric %b "$metric"
        series=(--where "result_file=$file" --where "benchmark=$benchmark" --where "metric=$metric")
        pick "$work/history" "${series[@]}" "${own_rows[@]}" >"$work/part"
        pick "$work/steps" "${series[@]}" >"$work/part-steps"
        name=${benchmark:-$file}
        chart "$work/part" "$name: $metric" -x date --steps "$work/part-steps"
    done <"$work/charted"
    ((count <= MAX_CHARTS)) || paragraph "These are the first $MAX_CHARTS of $count series that changed." note
}
