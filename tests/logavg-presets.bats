#!/usr/bin/env bats
# The presets of logavg, each on a log in its harness's layout.

load helpers

# summary LABEL MEAN [P99]: a line of trtexec's, with three percentiles as from 8.5 on.
summary() {
    printf '[03/04/2025-10:11:12] [I] %s: min = 0.5 ms, max = 20 ms, mean = %s ms, median = 2 ms' "$1" "$2"
    printf ', percentile(90%%) = 11 ms, percentile(95%%) = 12 ms%s\n' "${3:+, percentile(99%) = $3 ms}"
}

# Each NAME_log VALUE prints a log whose headline is VALUE. The value `fail` makes that run fail.

loadtime_log() {
    if [[ $1 == fail ]]; then echo '✖ [e] m all runs failed'; else echo "✔ [e] m avg=$1s over 3 runs"; fi
}

llama-bench_log() {
    printf '%s\n' '| model | size | params | backend | ngl | test | t/s |' '| - | -: | -: | - | -: | -: | -: |' \
        '| m 7B | 3.5 GiB | 6.7 B | CUDA | 99 | pp512 | 900.00 ± 1.00 |'
    if [[ $1 != fail ]]; then echo "| m 7B | 3.5 GiB | 6.7 B | CUDA | 99 | tg128 | $1 ± ${2:-0.10} |"; fi
}

trtexec_log() {
    if [[ $1 == fail ]]; then echo '&&&& FAILED TensorRT.trtexec' && return; fi
    printf '[01/02/2021-10:00:00] [I] %s\n' 'Average on 10 runs - GPU latency: 9 ms - Host latency: 9 ms' \
        'Host Latency' 'min: 1 ms (end to end 9 ms)' "median: $1 ms (end to end 9 ms)" \
        'percentile: 300 ms at 99% (end to end 9 ms at 99%)' 'throughput: 8 qps' 'Enqueue Time' 'min: 0.5 ms' \
        'GPU Compute' 'min: 0.75 ms' 'mean: 6 ms' 'percentile: 7 ms at 95%' 'total compute time: 3 s'
}

go_log() {
    printf 'pkg: x/a\nBenchmarkGet-8 \t 10\t 5.5 ns/op\npkg: x/b\n'
    if [[ $1 == fail ]]; then echo '--- FAIL: BenchmarkGet'; else printf 'BenchmarkGet-8 \t 10\t %s ns/op\n' "$1"; fi
}

cargo_log() {
    echo 'test other ... bench:       1,200.50 ns/iter (+/- 30.25) = 80 MB/s'
    if [[ $1 == fail ]]; then echo 'test sum   ... FAILED'; else echo "test sum   ... bench: $1 ns/iter (+/- 2)"; fi
}

nccl_log() {
    local time=$1 wrong=0
    if [[ $1 == fail ]]; then time=1.5 wrong=3; fi
    printf '%s\n' '# Collective test starting: all_reduce_perf' \
        '#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong' \
        '   8      2  float  sum  -1  20.5  0.00  0.00  0  20.1  0.00  0.00  0' \
        "   1024 256  float  sum  -1  $time  0.01  0.02  0  20.1  0.05  0.09  $wrong"
}

mlperf_log() {
    local rate=$1 result=VALID
    if [[ $1 == fail ]]; then rate=900 result=INVALID; fi
    printf '%s\n' ===== 'MLPerf Results Summary' 'Scenario : Offline' "Samples per second: $rate" \
        'Tokens per second: 70.5' "Result is : $result" 'Mean latency (ns)    : 500' \
        '99.00 percentile latency (ns)   : 900' '99.90 percentile latency (ns)   : 990' 'target_latency (ns): 1'
}

llm-serve_log() {
    local rate=$1 successes=10
    if [[ $1 == fail ]]; then rate=900 successes=0; fi
    printf '%s\n' $'50%\r============ Serving Benchmark Result ============' "Successful requests:   $successes   " \
        'Request throughput (req/s):  2.50' "Output token throughput (tok/s):  $rate" \
        'Peak output token throughput (tok/s):  999.00' 'Median TTFT (ms):  30.00' 'P99 TTFT (ms):  45.00' \
        'Median TPOT (ms):  5.00' 'P99 TPOT (ms):  6.00' 'Median ITL (ms):  4.00' 'Median E2E Latency (ms):  700.00' \
        "$(printf '=%.0s' {1..50})" 'Request throughput (req/s):  999.00'
}

TIMES='loadtime trtexec go cargo nccl'
RATES='llama-bench mlperf llm-serve'

# gate STATUS PRESET OLD NEW...: a gate with no other options gives this status.
gate() {
    "$2_log" "$3" >old.log
    "$2_log" "${@:4}" >new.log
    exits "$1" "tcmp --fail-over 5 <(logavg --preset $2 old.log) <(logavg --preset $2 new.log)"
}

@test "for each preset, a gate fails on a slower or a failed run, and on no other" {
    gives "logavg --list-presets | grep -c '^[a-z]'" "$(wc -w <<<"$TIMES $RATES")"
    for preset in $TIMES $RATES; do
        slower=110.0 faster=90.0
        if [[ $RATES == *$preset* ]]; then slower=90.0 faster=110.0; fi
        gate 0 "$preset" 100.0 100.0
        gate 0 "$preset" 100.0 $faster
        gate 1 "$preset" 100.0 $slower
        gate 1 "$preset" 100.0 fail
    done
}

@test "a gate takes llama-bench's deviation as noise, and with --rows the repetitions of Go" {
    gate 0 llama-bench 100.0 90.0 15.00
    for time in 100 130 95 125 105 120; do go_log $time; done >old.log
    for time in 131 96 126 121 129 124; do go_log $time; done >new.log
    exits 0 'tcmp --fail-over 5 <(logavg --preset go --rows old.log) <(logavg --preset go --rows new.log)'
}

@test "--list-presets shows options that do the same" {
    exits 0 'logavg --list-presets >presets'
    for preset in $TIMES $RATES; do
        { "${preset}_log" 12.5 && "${preset}_log" fail; } >a.log
        options=$(sed -n "/^$preset/,/^[a-z]/s/^ //p" presets | tr '\n' ' ')
        agrees "logavg $options a.log" "logavg --preset $preset a.log"
    done
}

@test "a log is recognised by its own preset, and other files by none" {
    identify=$BUILD/tests/unit/log_presets
    for preset in $TIMES $RATES; do
        "${preset}_log" 12.5 >a.log
        gives "$identify 100 a.log" "$preset"
    done
    write a.log 'min: 3 ms' 'Scenario : Offline' 'Median TTFT (ms): 3' '1 2.00 3.00 0 1 2.00 3.00 0' 'pkg: x'
    gives "$identify 100 a.log runs.tsv kernels.csv old.json" none none none none
    gives "$identify 2 go-bench.txt" none
}

@test "loadtime keeps any environment and model, and weighs repeats by their runs" {
    write a.log '✔ [metal] mini avg=.250s over 3 runs' '12:00 ✔ [x] two words avg=2.000s over 1 run' \
        '✔ [x] again avg=2.000s over 3 runs' '✔ [x] again avg=6.000s over 1 runs' \
        '✖ [x] two words too all runs failed' '    ✖ run #3 failed'
    gives 'logavg --preset loadtime a.log' 'model\tenv\ttime_s\tcount\tfailed\tstatus' \
        'mini\tmetal\t0.25\t1\t0\tok' 'two words\tx\t2\t1\t0\tok' 'again\tx\t3\t2\t0\tok' \
        'two words too\tx\t\t0\t1\tfail'
    gives 'logavg --preset loadtime -g env --no-header a.log' 'metal\t0.25\t1\t0\tok' 'x\t2.8\t3\t1\tok'
}

@test "llama-bench takes any number of settings" {
    write a.log '| model | size | params | backend | ngl | test | t/s |' '| --- | --: | --: | - | -: | -: | -: |' \
        '| m 7B Q4_0  | 3.5 GiB | 6.7 B | CUDA   |  99 | 1 |  pp512 @ d8 |  90.50 ± 0.25 |' \
        '| m 7B Q4_0  | 3.5 GiB | 6.7 B | CPU    |   8 |      tg128 |   9.00 ± 0.00 |' \
        '| m 7B Q4_0  | 3.5 GiB | 6.7 B | Metal  |      tg128 |  30.00 ± 1.00 |'
    gives 'logavg --preset llama-bench a.log | cut -f 1-6' \
        'model\tbackend\tsettings\ttest\ttokens_per_s\ttokens_per_s_stdev' \
        'm 7B Q4_0\tCUDA\t99 | 1\tpp512 @ d8\t90.5\t0.25' 'm 7B Q4_0\tCPU\t8\ttg128\t9\t0' \
        'm 7B Q4_0\tMetal\t\ttg128\t30\t1'
}

@test "trtexec reads by label, whatever the percentiles" {
    {
        echo '[03/04/2021-10:11:12] [I] Latency: min = 1.5 ms, max = 10 ms, mean = 1 ms, median = 4 ms, percentile(99%) = 9 ms'
        echo '[03/04/2021-10:11:12] [I] Throughput: 120.5 qps'
        summary 'End-to-End Host Latency' 100 100
        summary 'H2D Latency' 0.75
        summary Latency 5 13
    } >a.log
    log='logavg --preset trtexec a.log'
    gives "$log | cut -f 1-6,17,20,26-" \
        'latency_ms_median\tlatency_ms_mean\tlatency_ms_min\tlatency_ms_max\tlatency_ms_p99\tcompute_ms_median\th2d_ms_mean\th2d_ms_p99\tqueries_per_s\tcount\tfailed\tstatus' \
        '3\t3\t1\t15\t11\t\t0.75\t\t120.5\t4\t0\tok'
    gives "$log --last -c latency_ms_mean,queries_per_s --no-header" '5\t120.5\t1\t0\tok'
    gives "echo '&&&& FAILED TensorRT.trtexec' | logavg --preset trtexec --no-header | cut -f 27-" \
        '0\t1\tfail'
}

@test "llama-bench reads a table as people paste it" {
    llama-bench_log 40.00 >clean.md
    for edit in 's/^/> /' 's/ /\xc2\xa0/g' 's/±/┬▒/' 's/±/\xb1/' 's/±/Â±/' 's/±/?/' 's,±,+/-,' 1,2d; do
        agrees "sed '$edit' clean.md | logavg --preset llama-bench" 'logavg --preset llama-bench clean.md'
    done
    gives "sed 's/ngl/  ngl/' clean.md | logavg --preset llama-bench -c 5 clean.md - | cut -f 5,6" \
        'tokens_per_s\tcount' '900\t2' '40\t2'
}

@test "llama-bench refuses to pool unlike rows, or to guess the cells of an edited table" {
    llama-bench_log 40.00 >clean.md
    for edit in 's/3.5 GiB/9 GiB/' 's/6.7 B/80 B/' s/ngl/threads/; do
        refuses "sed '$edit' clean.md | logavg --preset llama-bench clean.md -" 'stdin:3: .* earlier result.*Markdown'
    done
    gives "sed s/ngl/threads/ clean.md | logavg --preset llama-bench -g test clean.md - | cut -f 1,4" \
        'test\tcount' 'pp512\t2' 'tg128\t2'
    for edit in 'cut -d "|" -f 1-3,5-' 'cut -d "|" -f 1-4,6-' 'sed "s/\$/ 5.00 ± 0.10 |/"'; do
        refuses "$edit clean.md | logavg --preset llama-bench" 'another layout.*Markdown'
        refuses "tail -n 1 clean.md | $edit | logavg --preset llama-bench" 'stdin:1: .*another layout'
    done
}

@test "trtexec reads the headings of TensorRT 7" {
    trtexec_log 2.5 >a.log
    gives 'logavg --preset trtexec --no-header a.log | tr "\t" ,' '2.5,,1,,300,,6,0.75,,,,,0.5,,,,,,,,,,,,,8,7,0,ok'
    gives "{ echo '&&&& RUNNING' | cat - a.log && printf '&&&& RUNNING\n&&&& FAILED\n'; } |
        logavg --preset trtexec --begin '&&&& RUNNING' --number repeat -c compute_ms_mean --no-header" \
        '1\t6\t1\t0\tok' '2\t\t0\t1\tfail'
}

@test "go finds the numbers of a benchmark that prints, and ignores custom metrics" {
    write a.log 'pkg: x/a' 'BenchmarkA/n=1-2 \t 10\t 2.5 ns/op\t 40.00 MB/s\t 3.0 hits/op\t 8 B/op\t 1 allocs/op' \
        '..BenchmarkDots-2   \t...  56\t 101 ns/op' 'BenchmarkTalks-2 \tBenchmark warm up' 'Benchmarking more' \
        'Benchmark done' '  94\t 7 ns/op\t 5 B/op-max\t 0 B/op' 'BenchmarkLate-2 \t--- FAIL: BenchmarkLate-2' \
        '2026-01-01T00:00:00Z pkg: x/b' '2026-01-01T00:00:00Z BenchmarkA/n=1-2 10 4 ns/op' '--- FAIL: TestOther'
    gives 'logavg --preset go a.log' \
        'package\tbenchmark\ttime_ns\tmb_per_s\talloc_bytes\tallocs_per_op\tcount\tfailed\tstatus' \
        'x/a\tBenchmarkA/n=1-2\t2.5\t40\t8\t1\t1\t0\tok' 'x/a\tBenchmarkDots-2\t101\t\t\t\t1\t0\tok' \
        'x/a\tBenchmarkTalks-2\t7\t\t0\t\t1\t0\tok' 'x/a\tBenchmarkLate-2\t\t\t\t\t0\t1\tfail' \
        'x/b\tBenchmarkA/n=1-2\t4\t\t\t\t1\t0\tok'
}

@test "go marks a package that panics or fails with no benchmark to blame" {
    write a.log 'pkg: a' 'BenchmarkA 10 4 ns/op' 'PASS' 'ok  \ta\t1.0s'
    logavg --preset go a.log >base.tsv
    for end in 'BenchmarkA \tpanic: boom' 'signal: killed\nFAIL\ta\t0.5s'; do
        write b.log 'pkg: a' 'BenchmarkA 10 4 ns/op' "$end"
        gives 'logavg --preset go -c time_ns --no-header b.log' 'a\tBenchmarkA\t4\t1\t0\tok' 'a\t\t\t0\t1\tfail'
        exits 1 'logavg --preset go b.log | tcmp --fail-over 5 --strict base.tsv -'
    done
    write c.log 'pkg: a' '--- FAIL: BenchmarkB' 'FAIL\ta\t0.5s' 'pkg: b' 'FAIL\tc [build failed]'
    gives 'logavg --preset go --no-header c.log | cut -f 1,2,9' 'a\tBenchmarkB\tfail' 'c\t\tfail'
}

@test "cargo reads libtest and Criterion, but not Criterion's comparison" {
    cargo_log fail >a.log
    write b.log 'test unit ... ignored' 'Benchmarking fib 20: Analyzing' 'fib 20    time:   [999.0 ns 1.25 µs 1.5 µs]' \
        '  change: [-1.0% +0.5% +2.0%] (p = 0.50 > 0.05)' 'a name that is too long for one line' \
        '  time:   [700.0 ps 750.0 ps 800.0 ps]' '  thrpt:  [1.0 GiB/s 1.1 GiB/s 1.2 GiB/s]' '  change:' \
        '  time:   [−1.0% +0.5% +2.0%] (p = 0.50 > 0.05)' 'test two words ... a warning' 'bench:  40 ns/iter (+/- 1)'
    gives 'logavg --preset cargo a.log b.log' 'benchmark\ttime_ns\tcount\tfailed\tstatus' \
        'other\t1200.5\t1\t0\tok' 'sum\t\t0\t1\tfail' 'fib 20\t1250\t1\t0\tok' \
        'a name that is too long for one line\t0.75\t1\t0\tok' 'two words\t40\t1\t0\tok'
    refuses "echo 'test a ... bench: 5 cycles/iter (+/- 1)' | logavg --preset cargo" "cannot convert 'cycles'"
}

@test "nccl reads old and new layouts, and wrong results are failures" {
    write a.log '#  size count type redop time algbw busbw error' \
        '  8 2 float  16860 254.74 222.90 2e-07 16678 257.53 225.34 2e-07' \
        '[1,0]<stdout>:# Collective test starting: all_gather_perf_mpi' \
        '[1,0]<stdout>:16 4 half none -1 12.5 1.00 2.00 N/A 13.5 3.00 4.00 N/A' \
        '0:  32 8 int8 sum 0 1.2e+06 1.00 2.00 0' \
        '0:  64 8 int8 sum -1 host:1:1 [0] NCCL INFO Launch mode' '0:  14.5 5.00 6.00 0 15.5 7.00 8.00 0' \
        '  128 8 int8 sum -1 1.5 5.00 6.00 1.04858e+06 15.5 7.00 8.00 0' \
        '  256 8 int8 sum -1 1.5 5.00 6.00 0 15.5 7.00 8.00 12' '# Out of bounds values : 2 FAILED'
    gives 'logavg --preset nccl a.log | tr "\t" ,' \
        'collective,type,redop,size_bytes,time_us,algbw_gb_per_s,busbw_gb_per_s,count,failed,status' \
        ',float,,8,16860,254.74,222.9,1,0,ok' 'all_gather,half,none,16,12.5,1,2,1,0,ok' \
        'all_gather,int8,sum,32,1200000,1,2,1,0,ok' 'all_gather,int8,sum,64,14.5,5,6,1,0,ok' \
        'all_gather,int8,sum,128,,,,0,1,fail' 'all_gather,int8,sum,256,,,,0,1,fail' 'all_gather,,,,,,,0,1,fail'
}

@test "nccl fails each row of a run whose only failure is on its closing line" {
    run_log() {
        printf '%s\n' '# size count type time algbw busbw error' "  $1 2 float 5.0 1.00 2.00 2e-07" \
            "# Out of bounds values : $2"
    }
    { run_log 8 '0 OK' && run_log 16 '0 OK' && run_log 32 '0 OK'; } >old.log
    { run_log 8 '0 OK' && run_log 16 '3 FAILED' && run_log 32 '0 OK'; } >new.log
    gives 'logavg --preset nccl --no-header new.log | tr "\t" ,' \
        ',float,,8,5,1,2,1,0,ok' ',float,,16,,,,0,1,fail' ',,,,,,,0,1,fail' ',float,,32,5,1,2,1,0,ok'
    exits 1 'tcmp --fail-over 5 <(logavg --preset nccl old.log) <(logavg --preset nccl new.log)'
    grep -q "1 missing.*size_bytes='16'" ../err
}

@test "mlperf gives a row for each scenario, without the invalid runs" {
    { mlperf_log 12.5 && mlperf_log fail; } >a.log
    write b.log 'MLPerf Results Summary' 'Scenario : Server' 'Completed samples per second  : 8.5' \
        'Scheduled samples per second : 9.5' 'Mean First Token latency (ns)  : 40'
    gives 'logavg --preset mlperf a.log b.log | tr "\t" ,' \
        'scenario,samples_per_s,tokens_per_s,e2e_ns_mean,e2e_ns_p99,ttft_ns_mean,count,failed,status' \
        'Offline,12.5,70.5,500,900,,1,1,ok' 'Server,8.5,,,,40,1,0,ok'
}

@test "llm-serve numbers its blocks, and reads nothing after a block's end" {
    { llm-serve_log 80.00 && llm-serve_log fail && llm-serve_log 90.00; } >a.log
    gives 'logavg --preset llm-serve --no-header a.log | tr "\t" ,' '1,80,2.5,30,45,5,6,4,700,1,0,ok' \
        '2,,,,,,,,,0,1,fail' '3,90,2.5,30,45,5,6,4,700,1,0,ok'
    gives "logavg --preset llm-serve -g '' -c output_tokens_per_s --no-header a.log" '85\t2\t1\tok'
}

@test "a long line that is almost a result reaches no limit of PCRE2" {
    for piece in ' ' '1 ' '| ' Benchmark 'time: ' '1 1 float '; do
        awk -v piece="$piece" 'BEGIN { printf "|"; for (i = 0; i < 100000; i++) printf "%s", piece; print "x" }'
    done >a.log
    for preset in $TIMES $RATES; do
        exits 1 "logavg --preset $preset a.log"
    done
}
