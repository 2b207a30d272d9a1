#!/usr/bin/env bats
# Units in names and cells, the keys and measures that follow from them, and unlike rows.

load helpers

# table FILE ROW...: the cells of a row are separated by bars.
table() {
    printf '%s\n' "${@:2}" | tr '|' '\t' >"$1"
}

# doubling_is VERDICT NAME...: tcmp's verdict when each of these measures doubles.
doubling_is() {
    local name
    for name in "${@:2}"; do
        table a "k|$name" 'x|100'
        table b "k|$name" 'x|200'
        gives 'tcmp --no-header -c 2 a b | cut -f 2,10' "$name\t$1" || return
    done
}

# doubling_in_cell_is VERDICT UNIT...: the same for a long table.
doubling_in_cell_is() {
    local unit
    for unit in "${@:2}"; do
        table a 'k|value|unit' "x|100|$unit"
        table b 'k|value|unit' "x|200|$unit"
        gives 'tcmp --no-header a b | cut -f 6,10' "$unit\t$1" || return
    done
}

# converts VALUE FROM RESULT TO: VALUE in the column FROM is RESULT in the column TO.
converts() {
    table a "k|$4" "x|$3"
    table b "k|$2" "x|$1"
    gives 'tcmp --no-header a b | cut -f 4' "$3"
}

never_pairs() {
    table a "k|$1" 'x|1'
    table b "k|$2" 'x|1'
    refuses 'tcmp a b' 'no measure in common'
}

# shows NAME VALUE TEXT: how mdtable --human shows the value.
shows() {
    table t "k|$1" "x|$2"
    gives "mdtable --human --compact t | tail -n 1" "| x | $3 |"
}

# has_keys KEYS HEADER ROW: the default keys of the table, joined by bars.
has_keys() {
    table t "$2" "$3"
    gives "tavg --partial t 2>../ignored | sed -n 's/^keys\t//p' | tr '\t' '|'" "$1"
}

@test "times, and times per thing, are better when lower" {
    doubling_is worse load_s frame_ms kernels_ms sys_s nms_ms wall_sec time_seconds jitter_ps \
        AverageNs 'Time (nsecond)' 'Wall ms' build_minutes cycles ms ns/op s/it ms_per_token \
        cycles_per_byte first_token_s first_byte_s phase_b_s time_per_img_s total_time_requests_s \
        std_sort_ms latency avg_latency latency_p99
}

@test "rates are better when higher" {
    doubling_is better tok_s tokens_s output_tok_s img_s it_s gib_s tflop_s ops_ms tokens_sec tok/s \
        t/s 'Speed [img/sec]' rows_per_second tokensPerMs tokens_per_min tokens/s/gpu \
        tokens_per_gpu_per_s fps max_qps rps 'bw (Gbyte/s)' link_gbps TFLOPS throughput speedup
}

@test "memory is better when lower" {
    doubling_is worse peak_mem_mb maxrss_kb max_rss_bytes peakMemMiB 'memory.used [MiB]' B/op \
        allocs_per_op
}

@test "a unit that could be read in two ways has no direction" {
    doubling_is changed size_mb 'memory.free [MiB]' util_pct power_w 'Energy (mJ)' clock_mhz \
        inst_per_cycle instr_per_cycles errors_per_s cache_misses_per_sec pageFaultsPerMs \
        rows_sec tokens_ps images_per_gpu_second ns_per_day total_flops 'throughput_x (min)' \
        S/N s second EndNs latency_mode
}

@test "a unit cell follows the same grammar" {
    doubling_in_cell_is worse us/op 'Cycles per wave' msecond min B/op allocs/op
    doubling_in_cell_is better ops/ms GiB/s tokens/sec/user 'Req per second' qps io/s
    doubling_in_cell_is changed 'Bytes per wave' Instr/cycle 'Misses per second' ms/s W widgets
}

@test "units of one kind convert" {
    converts 1024 'bw (MiB/s)' 1 'bw (GiB/s)'
    converts 1 'bw (GiB/s)' 1.073741824 'bw (GB/s)'
    converts 800 'link (Gb/s)' 100 'link (GB/s)'
    converts 800 link_Gbps 100 link_gb_s
    converts 2 tokensPerMs 2000 tok_s
    converts 120 tokens_per_min 2 tok/s
    converts 3 Mtok/s 3000000 tokens/s
    converts 30 fps 0.03 frames_per_ms
    converts 1100 us/iter 1.1 ms_per_it
    converts 1500 AverageNs 1.5 'Average (us)'
    converts 2 'p (MW)' 2000000000 'p (mW)'
    converts 2048 peak_kib 2 peak_mib
}

@test "units that measure different things never pair" {
    never_pairs 'rate (tokens/s)' 'rate (images/s)'
    never_pairs 'rate (tokens/s)' 'rate (tokens/s/gpu)'
    never_pairs 'rate (GB/s)' 'rate (Gops/s)'
    never_pairs ns/op ns/token
    never_pairs link_gbps link_gb_s
    never_pairs tok_s tok_ms
    never_pairs time_ms time_cycles
}

@test "tcmp's unit cell has the standard spelling" {
    table t 'k|tokens_per_s|Time (msec)|gb_s|gib_s|ns/op|Use [%]' 'x|1|1|1|1|1|1'
    gives 'tcmp --no-header -c all t t | cut -f 6' 1/s ms GB/s GiB/s ns/op pct
}

@test "people see what is counted, and bits stay bits" {
    shows tokens_per_s 422.5 '422.5 tokens/s'
    shows img_s 2.5e6 '2.5 M images/s'
    shows rows_per_ms 2 '2000 rows/s'
    shows 'link (Gb/s)' 100 '100 Gb/s'
    shows 'link (Mb/s)' 0.5 '500 kbit/s'
    shows 'used [MiB]' 2048 '2 GiB'
    shows ns/op 1500 '1.5 µs/op'
    shows 'draw [W]' 1200 '1.2 kW'
    shows stride_w 3 3
}

@test "a chart names what is counted, and gives each kind of rate a panel" {
    table t 'k|output_tokens_per_s|requests_per_s' 'a|1|2' 'b|3|4'
    gives "tplot --script -c all t | grep -oP \"label '\K[a-z][^']*/s\)?\"" 'output_tokens (tokens/s)' requests/s
}

@test "settings that have a unit stay keys beside a basic unit" {
    has_keys 'gpu|limit (W)|size_mb|mem_gb' 'gpu|limit (W)|size_mb|mem_gb|time_ms' 'g|250.5|1|80|4'
    has_keys 'op|B|S|qps' 'op|B|S|qps|time_ms' 'mm|1|8|10.0|4'
    has_keys op 'op|qps|time_ms' 'mm|10.5|4'
    has_keys 'size|window|latency|ns' 'size|window|latency|ns|time_ms' '7B|10ms|50ms|prod|4'
    has_keys 'k|latency' 'k|latency|time_ms' 'a|low|4'
    has_keys k 'k|ms_per_token|time_ms' 'a|2|4'
}

@test "without a basic unit, numbers that were results stay measures" {
    has_keys 'model|batch' 'model|batch|accuracy|fps|dropped' 'm|1|1.0|10|0'
    gives 'tavg t' 'model\tbatch\taccuracy\tfps\tdropped' 'm\t1\t1\t10\t0'
    has_keys model 'model|accuracy|fps' 'm||10'
    has_keys model 'model|peak_mem_mb|fps' 'm|100|10'
    has_keys model 'model|size_mb|score' 'm|100|10'
    has_keys 'name|threads' 'name|threads|iterations|wall_sec' 'a|4|1000|2'
}

@test "a leading label is no measure, in any tool" {
    table t 'run|name|score' '1|a|1' '2|a|3' '1|b|10' '2|b|30'
    gives 'tavg t' 'name\tscore' 'a\t2' 'b\t20'
    gives 'tcmp --no-header t t | cut -f 1-3' 'a\tscore\t2' 'b\tscore\t20'
    gives "tplot --script t | grep -c \"label 'score'\"" 1
}

@test "file is the only label that makes series" {
    local label
    for label in file:2 commit:0 run:0; do
        table t "${label%:*}|n|time_ms" 'first|1|1' 'first|2|2' 'other|1|3' 'other|2|4'
        gives "tplot --script t | grep -oE 'first|other' | sort -u | wc -l || :" "${label#*:}"
    done
}

@test "other programs' spreads and counts are not among all measures" {
    table t 'k|Avg (ns)|StdDev (ns)|stddev_ns|Time (sec)|Noise|iterations' 'a|1|1|1|1|0.1|9'
    gives 'tcmp --no-header -c all t t | cut -f 2' 'Avg (ns)' 'Time (sec)'
    gives 'mdtable --human --compact -c Noise t | tail -n 1' '| 10% |'
    table t 'k|threads|mean|stddev|iterations' 'a|1|1|1|1'
    gives 'tcmp --no-header -c all t t | cut -f 2' mean
}

@test "every word of failure makes the measures missing" {
    table t 'k|time_ms|status' 'a|2|ok' 'a|4|passed' 'a|6|true' 'a|8|no errors'
    printf 'a\t99\t%s\n' OOM 'FAILED (137)' crashed Killed aborted 'Timed out' timeout INVALID \
        skipped False 'error: 3' ' fail' '⚠️ Fail' >>t
    gives 'tavg t' 'k\ttime_ms' 'a\t5'
    table t 'k|gpu|time_ms|status' 'a|x|1|OOM' 'a|y|1|skipped'
    gives 'mdtable --compact --pivot gpu t | tail -n 1' '| **a** | ⚠️ Fail | — |'
}

@test "unlike rows get one warning that names the column" {
    table t 'k|time_ms|model' 'a|1|small' 'b|1|large' 'a|3|small' 'a|5|large' 'b|3|small'
    exits 0 'tavg t'
    printed 'k\ttime_ms' 'a\t3' 'b\t2'
    said "^tavg: t:5: 'model' varies.*-g"
    exits 0 'tplot --script t'
    said "^tplot: t:5: 'model' varies.*-g"
    gives 'tavg -g k t' 'k\ttime_ms' 'a\t3' 'b\t2'
    gives 'tplot --script -g model t >chart'
    gives 'tavg --where model=small t' 'k\ttime_ms' 'a\t2' 'b\t3'
}

@test "an unlike row is found late in a table, and after a missing cell" {
    { printf 'k\ttime_ms\tnote\n' && yes $'a\t1\t' | head -n 50000; } >t
    printf 'a\t1\ttuned\na\t1\t\n' >>t
    exits 0 'tavg t'
    said "t:50002: 'note' varies"
}

@test "whole numbers left of the chosen measure make rows unlike" {
    table t 'k|batch|loss|score' 'a|1|0.5|10' 'a|8|0.7|30'
    exits 0 'tavg -c score t'
    printed 'k\tscore' 'a\t20'
    said "t:3: 'batch' varies"
    gives 'cut -f 1,3,4 t | tavg -c score' 'k\tscore' 'a\t20'
    gives 'cut -f 2,4 t | tail -n 2 | tavg --no-header -c 2' 20
}

@test "Google Benchmark's iterations and time_unit do not tell rows apart" {
    write t 'name,iterations,real_time,time_unit,hits' 'a,700,1000,us,1' 'a,400,3,ms,3'
    gives 'tavg t' 'name\treal_time (us)\thits' 'a\t2000\t2'
}

@test "a cell with a unit is a measure unless it is a key or a model's size" {
    table t 'k|window|score|draw|size' 'a|10ms|1|100 W|7B' 'a|10ms|3|200 W|7B'
    gives 'tavg t' 'k\twindow\tscore\tdraw (W)' 'a\t10ms\t2\t150'
}

@test "labels, counts and failed rows do not make rows unlike" {
    table t 'k|time_ms|date|gpu|path|iterations|status|note|extra' 'a||d0|g0|p0|0|fail|died|' \
        'a|1|d1|g1|p1|10|ok|fine|1' 'a|3|d2|g2|p2|20|good|fine|2' 'a||d3|g3|p3|0|oom|died|'
    gives 'tavg t' 'k\ttime_ms' 'a\t2'
}

@test "tavg names the numbers that it leaves out" {
    table t 'k|time_ms|loss|w|acc|run|count|note' 'a|1|0.5|1|0.9|1|3|x'
    exits 0 'tavg -w w t'
    printed 'k\ttime_ms' 'a\t1'
    said 'left out .*: loss, acc; .*-c'
    gives 'tavg -c time_ms t' 'k\ttime_ms' 'a\t1'
    gives 'tavg -g loss,w,acc --no-header t' '0.5\t1\t0.9\t1'
}

@test "the readers' own tables cause no warning" {
    local reader
    for reader in 'trace2csv trace.json' 'trace2csv fp16.profile.json' 'nvb2tsv old.json' \
        'nvb2tsv --axes all --long new.json' 'kerntop kernels.csv' \
        'kerntop --dispatches kernels.csv' 'tracetop --events ranks/rank0.json' 'tracetop ranks' \
        'tracetop --timeline --by-step ranks' 'pmc2tsv before' 'infini2tsv results' \
        'infini2tsv --metrics results' 'infini2tsv --series results' \
        'logavg --rows --preset loadtime load.log'; do
        gives "$reader >t 2>../ignored && cat t t | tavg >averages && tplot --script t 2>&1 >chart |
            awk '/varies/'"
    done
}

@test "the check for unlike rows does not keep the rows" {
    stays_within 8 "{ echo k time_ms model; awk 'BEGIN { while (i++ < 2e6) print \"a 1 small\" }'; }" tavg \
        'k\ttime_ms' 'a\t1'
}
