# shellcheck shell=bash
# The section for InfiniBench's runs. The numbers in `rows_with` and `cut` are infini2tsv's columns.

MOST_FOLDS=200

# The same table with its rows in reverse.
reversed() {
    head -n 1 "$1"
    tail -n +2 "$1" | tac
}

# From a run's --info: each input's and output's name, shape and type.
tensors() {
    awk -F '\t' '
        BEGIN { print "role\tname\tshape\tdtype" }
        $1 ~ /^config\.(in|out)puts\.[0-9]+\./ {
            split($1, part, ".")
            tensor = part[2] "." part[3]
            if (!seen[tensor]++) order[++count] = tensor
            before = cells[tensor, part[4]]
            cells[tensor, part[4]] = before (before == "" ? "" : " x ") $2
        }
        END {
            for (i = 1; i <= count; i++) {
                role = tensor = order[i]
                sub(/s\..*/, "", role)
                print role "\t" cells[tensor, "name"] "\t" cells[tensor, "shape"] "\t" cells[tensor, "dtype"]
            }
        }' "$1"
}

# overview RUN INFO: what a reader asks first about a run.
overview() {
    awk -F '\t' '
        function show(label, text) { if (text != "") print label "\t" text }
        FNR == 1 { next }
        NR == FNR { split($0, run); next }
        { info[$1] = $2 }
        END {
            card = "environment.cluster.0.machine.accelerators.0."
            print "item\ttext"
            show("testcase", run[1]); show("run id", run[11]); show("time", run[10])
            show("status", run[9]); show("error", info["error_msg"]); show("accuracy", run[8])
            show("operator", info["config.operator"] != "" ? info["config.operator"] : info["config.op_name"])
            show("card", info[card "model"]); show("cards", info[card "count"])
            show("memory per card (GB)", info[card "memory_gb_per_card"]); show("CUDA", info[card "cuda"])
            count = split("dtype shape batch_size warmup_iterations measured_iterations", settings, " ")
            for (i = 1; i <= count; i++) show(settings[i], info["config." settings[i]])
            show("file", run[12])
        }' "$1" "$2"
}

# subtable TITLE FILE [MDTABLE_OPTION]...
subtable() {
    (($(row_count "$2") > 0)) || return 0
    heading 4 "$1"
    boxed_table 'scroll facts' "${@:2}"
}

# run_figures RUN: latency, TFLOPS and bandwidth, if it has any.
run_figures() {
    cut -f 5-7 "$1" | sed 1s/tflops/throughput_tflops/ >"$work/figures"
    [[ $(tail -n 1 "$work/figures") != *[0-9]* ]] || figures "$work/figures" --human --drop-empty
}

# report_run ROW: a fold for one row of the list of runs.
report_run() {
    local cells metric part
    printf '%s' "$1" | mapfile -t -d $'\t' cells
    local id=${cells[10]} time=${cells[9]} note=''
    [[ ${cells[8]} == ok ]] || note=' (failed)'
    { head -n 1 "$work/runs" && printf '%s\n' "$1"; } >"$work/run"
    rows_with "$work/info" "1=$id" "2=$time" | cut -f 3- >"$work/run-info"
    rows_with "$work/series" "1=$id" "2=$time" >"$work/run-series"

    open_fold "$(unescaped "${cells[1]} · $time · $id")$note"
    run_figures "$work/run"
    overview "$work/run" "$work/run-info" >"$work/part"
    subtable Overview "$work/part"
    tensors "$work/run-info" >"$work/part"
    subtable Tensors "$work/part"
    rows_with "$work/scalars" "10=$id" "9=$time" | cut -f 5-7 >"$work/part"
    subtable Scalars "$work/part" --human
    distinct "$work/run-series" 4 >"$work/metrics"
    while IFS= read -r metric; do
        rows_with "$work/run-series" "4=$metric" >"$work/part"
        chart "$work/part" "$(unescaped "$metric")"
    done <"$work/metrics"
    for part in Config Environment; do
        sed -n "1p; s/^${part,}\\.//p" "$work/run-info" >"$work/part"
        subtable "$part" "$work/part"
    done
    close_fold
}

# list_runs TITLE ARE_OPERATORS COLUMNS
list_runs() {
    awk -F '\t' -v wanted="$2" 'NR == 1 || (tolower($1) ~ /^op(erator|s)/) == wanted' "$work/runs" >"$work/part"
    (($(row_count "$work/part") > 0)) || return 0
    subsection "$1"
    boxed_table 'scroll short-first' "$work/part" --human --drop-empty -c "$3"
}

# Bars of the newest runs' latency, TFLOPS and bandwidth.
compare_operators() {
    awk -F '\t' -v most="$MOST_BARS" 'NR == 1 { print "run\t" $5 "\t" $6 "\t" $7; next }
        $9 == "ok" && $5 $6 $7 != "" && count++ < most { print $2 " " $3 " · " $10 "\t" $5 "\t" $6 "\t" $7 }' \
        "$work/runs" | mdtable --separator tab --drop-empty --format tsv -o "$work/bars"
    chart "$work/bars" 'Headline figures across runs' --kind bar -x run -c all
}

# Bars of each other scalar that several runs have.
compare_scalars() {
    local metric
    reversed "$work/scalars" | awk -F '\t' -v most="$MOST_BARS" 'NR == 1 { print "metric\trun\tvalue\tunit"; next }
        $8 == "ok" && $5 !~ /^operator\./ && $6 ~ /^[-0-9]/ && $6 != 0 && count[$5]++ < most {
            print $5 "\t" $1 " · " $9 "\t" $6 "\t" $7
        }' >"$work/others"
    tail -n +2 "$work/others" | cut -f 1 | awk 'seen[$0]++ == 1' >"$work/metrics"
    while IFS= read -r metric; do
        rows_with "$work/others" "1=$metric" >"$work/bars"
        chart "$work/bars" "$(unescaped "$metric")" --kind bar -x run
    done <"$work/metrics"
}

# keep_folded FILE ID_COLUMN: drops the rows of runs that have no fold, which each fold would reread.
keep_folded() {
    awk -F '\t' -v id="$2" 'NR == FNR { has_fold[$11]; next } FNR == 1 || $id in has_fold' \
        "$work/folds" "$1" >"$work/part"
    mv "$work/part" "$1"
}

report_infinibench() {
    local row count
    read_item "$1" "$work/oldest-first" "${all_runs[@]}"
    read_item "$1" "$work/scalars" "${all_runs[@]}" --metrics
    read_item "$1" "$work/series" "${all_runs[@]}" --series
    read_item "$1" "$work/info" "${all_runs[@]}" --info
    reversed "$work/oldest-first" >"$work/runs"
    count=$(row_count "$work/runs")

    section "InfiniBench: ${names[$1]}"
    if ((${#all_runs[@]})); then
        paragraph "Runs: $count, the newest first."
    else
        paragraph "Successful runs: $count, the newest first."
    fi
    awk -F '\t' 'NR == 1 || $9 == "ok" && $5 $6 $7 != "" && !found++' "$work/runs" >"$work/run"
    if (($(row_count "$work/run") > 0)); then
        heading 3 "Newest operator run: $(unescaped "$(tail -n 1 "$work/run" | cut -f 2,3 --output-delimiter ' ')")"
        run_figures "$work/run"
    fi
    ((count > 0)) || return 0
    list_runs 'Operator runs' 1 time,status,operation,inputs,device_name,latency_ms,tflops,bandwidth_gb_per_s
    compare_operators
    list_runs 'Other runs' 0 time,status,testcase,inputs,device_name,latency_ms,tflops,bandwidth_gb_per_s
    compare_scalars

    subsection 'Each run'
    ((count <= MOST_FOLDS)) || paragraph "These are the newest $MOST_FOLDS."
    sed -n "2,$((MOST_FOLDS + 1))p" "$work/runs" >"$work/folds"
    keep_folded "$work/info" 1
    keep_folded "$work/series" 1
    keep_folded "$work/scalars" 10
    while IFS= read -r row; do
        report_run "$row"
    done <"$work/folds"
}
