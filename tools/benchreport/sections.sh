# shellcheck shell=bash
# The section of each kind.

MAX_VARIANTS=12 MAX_CONFIGS=20 MAX_SUBJECT_BYTES=50
failed_runs=0

# show_KIND 'ITEM...' writes the section below its heading. The reader's rows are in "$work/rows".
# It may also use two local variables of its caller, show_kind:
#     subject        the heading
#     file_column    "result_file," if there are several files, to start a list of columns

# is_several 'ITEM...'
is_several() {
    [[ $1 == ?*\ * ]]
}

# failed_row_count FILE
failed_row_count() {
    read_header "$1"
    if has_column status; then cells "$1" status --where 'status~(?i)^fail' | wc -l; else echo 0; fi
}

# rows_of 'ITEM...' [OPTION]...: the reader's rows, led by each file's title if there are several.
rows_of() {
    if is_several "$1"; then run_reader "$@" | relabel titles "$1"; else run_reader "$@" | cut -f 2-; fi
}

# row_keys FILE: prints the keys of its pivot. If --from-name names the rows, the keys that have only
# one value in each file are left out: they describe the file, as a model or a backend does.
row_keys() {
    local at files keys=result_name
    count_before "$1" metric
    if [[ -z $(cells "$1" result_name --top 1) ]]; then
        echo "$keys,$(seq -s , 2 $((key_count + 1)))"
        return
    fi
    files=$(distinct_count "$1" result_name,result_file)
    for ((at = 2; at <= key_count; at++)); do
        (($(distinct_count "$1" "result_name,result_file,$at") == files)) || keys+=,$at
    done
    echo "$keys,metric"
}

# side_by_side FILE [MDTABLE_OPTION]...: the table. Several files that share keys get a column each:
# one for each file, or for each value of the last group of --from-name.
side_by_side() {
    local keys variants rows
    read_header "$1"
    if [[ ${columns[0]} != result_file || $(row_count "$1") == 0 ]]; then
        long_table "$1" --spread
        return
    fi
    tcmp --values --for-each result_file "$1" 2>/dev/null |
        calc --extract 'result_file=^(?:(?<result_name>.*) / )?(?<result_file>.*)$' >"$work/values"
    keys=$(row_keys "$work/values")
    variants=$(distinct_count "$work/values" result_file)
    rows=$(distinct_count "$work/values" "$keys")
    if ((variants < 2 || variants > MAX_VARIANTS || rows >= $(row_count "$work/values"))); then
        long_table "$1" --spread
        return
    fi
    [[ -z $(cells "$work/values" result_name --top 1) ]] || set -- "$@" --sort result_name
    table "$work/values" --pivot result_file -g "$keys" -c value --drop-constant "${@:2}"
    ((rows <= max_rows)) || paragraph "These are the first $max_rows of $rows rows." note
    fold 'All measures' long_table "$1" --spread
}

show_plain() {
    local shape=() count
    count=$(row_count "$work/rows")
    if ((count > max_rows)) && [[ -z $file_column ]]; then
        paragraph 'These are the medians of the rows.' note
        tcmp --values "$work/rows" 2>/dev/null >"$work/part"
        long_table "$work/part"
        fold 'The rows' long_table "$work/rows" --spread
    else
        side_by_side "$work/rows"
    fi
    read_header "$work/rows"
    [[ ${columns[0]} != result_file ]] || shape=(--kind bar --top "$MAX_BARS")
    if has_column date && (($(cells "$work/rows" date | uniq | wc -l) > 1)); then shape=(-x date); fi
    chart "$work/rows" "$subject" "${shape[@]}"
}

# show_log 'ITEM...' VARIANT BEST [TPLOT_OPTION]...: one log has a column for each value of VARIANT.
show_log() {
    if is_several "$1"; then
        side_by_side "$work/rows" --best "$3"
    else
        table "$work/rows" --pivot "$2" --best "$3" --spread
    fi
    chart "$work/rows" "$kind_title" --kind bar --top $((MAX_BARS / 2)) "${@:4}"
}

show_loadtime() {
    show_log "$1" env min -x model
}

show_llama() {
    show_log "$1" backend max -x model --split test
}

show_trtexec() {
    local medians=latency_ms_median,compute_ms_median,enqueue_ms_median,h2d_ms_median,d2h_ms_median
    long_table "$work/rows" -c "${file_column}latency_ms_median,latency_ms_p99,queries_per_s,failed,status"
    chart "$work/rows" 'Median times' --kind bar -c "$medians"
    tcmp --values -c all ${file_column:+--for-each result_file} "$work/rows" >"$work/part"
    fold 'All measures' long_table "$work/part"
}

show_trace() {
    local part stats=median,mean,p90,p99,min,max
    rows_of "$1" --metrics startComputeMs,inMs,computeMs,outMs,latencyMs,endToEndMs,enqueueMs >"$work/rows"
    paragraph "Queries from $start ms on: $(row_count "$work/rows")." note
    for part in latencyMs:latency 'inMs:host to device' computeMs:compute 'outMs:device to host' \
        'endToEndMs:end to end' enqueueMs:enqueue; do
        tavg -g "${file_column%,}" -c "${part%:*}" -a "$stats" --no-header "$work/rows" | sed "s/^/${part#*:}\t/"
    done | sed "1i interval\t${file_column/,/\\t}${stats//,/_ms\\t}_ms" >"$work/part"
    table "$work/part" --where 'max_ms>=0'
    chart "$work/rows" 'Latency over time' -x startComputeMs -c latencyMs
    chart "$work/rows" 'Distribution of latency' --kind cdf -c latencyMs
}

# ranking FILE NAME TIME TITLE: the rows that take the most time, as bars and as a table.
ranking() {
    chart "$1" "$4" --kind bar -x "$2" -c "$3" -g "${file_column%,}" --top "$MAX_BARS"
    pick "$1" --sort "$3:desc" >"$work/ranked"
    max_rows=$((2 * MAX_BARS)) side_by_side "$work/ranked"
}

show_profile() {
    rows_of "$1" --metrics averageMs,medianMs,percentage >"$work/rows"
    ranking "$work/rows" name averageMs 'Slowest layers'
}

show_kernels() {
    read_with kerntop "$1" --kernel-verbose 2 | relabel titles "$1" |
        pick - -c "${file_column}kernel,sum_ns,share_pct,count,mean_ns,median_ns,min_ns,max_ns" >"$work/rows"
    paragraph 'Names are shortened, and kernels that then read alike count as one.' note
    ranking "$work/rows" kernel sum_ns 'Total time of the top kernels'
}

show_workload() {
    show_kernels "$1"
    heading 3 'System and panels'
    read_with pmc2tsv "$1" --info | relabel titles "$1" | pick - -c "${file_column}2,3" >"$work/part"
    fold System long_table "$work/part"
    read_with pmc2tsv "$1" | relabel titles "$1" >"$work/part"
    folded_tables "$work/part" panel,table --pivot stat -g "metric,${file_column}panel,table" -c value
}

show_timeline() {
    read_timeline "$1"
    relabel titles "$1" <"$work/timeline" | cut -f "$((${#file_column} ? 1 : 2))-" >"$work/part"
    table "$work/part"
    chart "$work/part" 'Where the time of each GPU went' --kind bar -x gpu \
        -c compute_ns,exposed_comm_ns,memory_ns,idle_ns
    heading 3 Operators
    ranking "$work/rows" name self_ns 'Self time of the top operators'
    [[ -n $matching ]] || return 0
    heading 3 Kernels
    show_kernels "$matching"
}

show_ncu() {
    tavg -g "${file_column}kernel,section,metric,unit" -c value "$work/rows" >"$work/part"
    pick "$work/part" --where "metric~$NCU_DURATION" -c "${file_column}kernel,metric,value,unit" >"$work/rows"
    ranking "$work/rows" kernel value 'Duration of a launch'
    folded_tables "$work/part" kernel -c "kernel,${file_column}section,metric,value,unit"
}

show_nvbench() {
    local name count=0
    rows_of "$1" --axes all >"$work/axes"
    [[ -z $file_column ]] || side_by_side "$work/rows"
    cells "$work/axes" benchmark --where status=ok | distinct >"$work/charted"
    while IFS= read -r name; do
        ((++count <= MAX_CHARTS)) || continue
        printf -v name %b "$name"
        pick "$work/axes" --where "benchmark=$name" --where status=ok --drop-empty >"$work/part"
        chart "$work/part" "$name"
    done <"$work/charted"
    ((count <= MAX_CHARTS)) || paragraph "These are the charts of the first $MAX_CHARTS of $count benchmarks." note
    [[ -n $file_column ]] || folded_tables "$work/axes" benchmark,device_name --where 'status!=skip' --drop-constant
    pick "$work/rows" --where status=skip -c "${file_column}benchmark,device,state,skip_reason" >"$work/part"
    count=$(row_count "$work/part")
    ((count == 0)) || fold "Skipped states: $count" long_table "$work/part"
}

show_infinibench() {
    local figures=latency_ms,tflops,bandwidth_gb_per_s
    local reader="infini2tsv --skip-bad --latest $all_runs"
    pick "$work/rows" --sort time:desc >"$work/runs"
    run_reader "$1" --latest | pick - --sort time:desc >"$work/newest"
    heading 3 'The newest run of each test'
    long_table "$work/newest" -c "testcase,status,$figures,accuracy,inputs,device_name,time"
    pick "$work/newest" --where 'latency_ms>0' --top "$MAX_BARS" -c "operation,inputs,device_name,$figures" \
        >"$work/part"
    chart "$work/part" 'Operators' --kind bar -x operation -c all
    read_with "$reader" "$1" --series | pick - -c testcase,metric,x_name,x,value,unit >"$work/part"
    chart "$work/part" 'Series'
    read_with "$reader" "$1" --metrics |
        pick - --where 'metric!~^operator\.' -c testcase,inputs,metric,value,unit >"$work/part"
    long_table "$work/part"

    pick "$work/runs" --where "status!=${all_runs:+no }fail" >"$work/part"
    fold "Runs, the newest first: $(row_count "$work/part")" long_table "$work/part" \
        -c "time,status,testcase,inputs,$figures,accuracy,device_name,run_id"
    pick "$work/newest" --top "$MAX_CONFIGS" -c run_id,time,testcase | distinct >"$work/tests"
    read_with "$reader" "$1" --info | calc --join "$work/tests" -g run_id,time |
        pick - --where testcase!= -c testcase,run_id,key,value >"$work/part"
    fold 'Config and environment of the newest runs' folded_tables "$work/part" testcase,run_id
}

# unknown_beside 'ITEM...': prints the unknown files that have the folder and the ending of one of them.
unknown_beside() {
    local -A shapes=()
    local item
    for item in $1; do shapes["${sources[item]%/*}/.${sources[item]##*.}"]=yes; done
    for item in "${new_items[@]}"; do
        [[ ${kinds[item]} == unknown && -f ${sources[item]} ]] || continue
        [[ -z ${shapes["${sources[item]%/*}/.${sources[item]##*.}"]:-} ]] || printf ' %s' "$item"
    done
}

# is_crashed_log ITEM NEIGHBOUR: a log with no result is not recognised. Beside other logs, it is a run that crashed.
is_crashed_log() {
    [[ ${readers[$2]} == logavg* && ${sources[$1]} != *.@(md|json) ]]
}

# subject_of FILE: prints the kind's title and the first names of its benchmarks.
subject_of() {
    local column found=() count=0 list=''
    read_header "$1"
    for column in "${columns[@]}"; do
        [[ $column == @(benchmark|model|collective|scenario|operation) ]] || continue
        cells "$1" "$column" --where "$column!=" | distinct | mapfile -t found
        break
    done
    while ((count < ${#found[@]} && ${#list} + ${#found[count]} < MAX_SUBJECT_BYTES)); do
        list+=", ${found[count++]}"
    done
    ((count == 0 || count == ${#found[@]})) || list+=" and $((${#found[@]} - count)) more"
    printf '%s%b' "$kind_title" "${list/#,/:}"
}

# show_kind 'ITEM...': one section, for the files of one group and the runs beside them that crashed.
show_kind() {
    local subject file_column='' item list crashed='' from failed
    read -r -a list <<<"$1"
    look_up_kind "${list[0]}"
    for item in $(unknown_beside "$1"); do
        if is_crashed_log "$item" "${list[0]}"; then crashed+=" $item"; fi
    done
    if is_several "$1$crashed"; then file_column='result_file,'; fi
    rows_of "$1$crashed" ${crashed:+--fail-empty} >"$work/rows"

    subject=$(subject_of "$work/rows")
    heading 2 "$subject"
    if is_several "$1"; then from="${#list[@]} files"; else from=${sources[list[0]]#"$work"/pipe-*/}; fi
    failed=$(failed_row_count "$work/rows")
    ((failed == 0)) || from+="; failed runs: $failed"
    failed_runs=$((failed_runs + failed))
    paragraph "From $from." note
    if (($(row_count "$work/rows") > 0)); then "$show" "$1$crashed"; else paragraph 'It has no rows.'; fi
}
