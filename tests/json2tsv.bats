#!/usr/bin/env bats
# shellcheck disable=SC2016 # `$` paths, and commands that are expanded where they run

load helpers

SERVING='output_tokens_per_s\trequests_per_s\tttft_ms_median\tttft_ms_p99\ttpot_ms_median\ttpot_ms_p99\titl_ms_median\te2e_ms_median\tstatus'
LLAMA='demo 7B Q4_0\tCUDA\tn_gpu_layers=99 n_batch=2048 n_threads=8 flash_attn=1'
CASES="json2tsv -r '.suites[].cases[]' harness/own.json"

# For each preset: the path of its headline's values, and how a run that failed looks, both in jq.
GATES=(
    'gbench;.benchmarks[].real_time | numbers;.benchmarks[] += {error_occurred: true, real_time: 0}'
    'hyperfine;.results[].mean;.results[] += {exit_codes: [0, null], mean: 0.001}'
    'pytest;.benchmarks[].stats.mean;.benchmarks[].stats.mean = null'
    'pyperf;.benchmarks[].runs[].values[]?;del(.benchmarks[].runs[].values)'
    'jmh;.[].primaryMetric.score;.[].primaryMetric.score = "NaN"'
    'benchmarkdotnet;.Benchmarks[0].Statistics.Mean;.Benchmarks[].Statistics = null'
    'llama-bench;.[].avg_ts;.[].avg_ts = null'
    'llm-serve;.output_throughput;. + {completed: 0, median_ttft_ms: 0}'
    'aiperf;.output_token_throughput.avg;{error_request_count: {unit: "requests", avg: 100}}'
    'vllm-throughput;.tokens_per_second;.tokens_per_second = "NaN"'
    'vllm-latency;.avg_latency;.avg_latency = "NaN"'
    'action;.[].value;.[0].value = null'
    'bmf;.[][].value;.parse.latency = {lower_value: 1}'
)

# field JSON FIELD VALUE: in this record, the field has this value.
field() {
    printf '%s' "$1" >record.json
    gives "json2tsv --no-header -r . -c $(printf %q "x=$2") record.json" "${@:3}"
}

@test "gbench: repetitions, the mean where there are only aggregates, failures and skips" {
    gives 'json2tsv harness/gbench.json' \
        'benchmark\ttime_ns\tcpu_time_ns\tbytes_per_s\titems_per_s\tstatus' \
        'BM_copy/64\t40\t40\t1600000000.0\t\tok' 'BM_copy/64\t41\t41\t1561000000.0\t\tok' \
        'BM_copy/64\t42\t42\t1524000000.0\t\tok' 'BM_sort\t2500\t2500\t\t\tok' \
        'BM_open\t\t\t\t\tfail' 'BM_avx\t\t\t\t\tskip'
    agrees "jq 'del(.benchmarks[] | .run_name, .run_type, .aggregate_name)' harness/gbench.json |
        json2tsv | cut -f 1-3,6" 'json2tsv harness/gbench.json | cut -f 1-3,6'
    gives "jq '.benchmarks[0].real_time = 0' harness/gbench.json | json2tsv | sed -n 2p" 'BM_copy/64\t\t\t\t\tfail'
    jq '.benchmarks |= .[5:7]' harness/gbench.json >means.json
    gives 'json2tsv --no-header means.json means.json | cut -f 2' 2500 2500
}

@test "hyperfine, pytest and pyperf" {
    gives 'json2tsv harness/hyperfine.json' \
        'command\tparams\ttime_s\ttime_s_stdev\ttime_s_median\ttime_s_min\tuser_s\tsystem_s\tstatus' \
        'pack -1\tlevel=1\t0.5\t0.01\t0.5\t0.49\t0.4\t0.05\tok' 'pack -9\tlevel=9\t\t\t\t\t\t\tfail'
    write old.json '{"results": [{"command": "a", "mean": 2, "stddev": null, "parameter": "7"}]}'
    gives 'json2tsv --no-header old.json' 'a\tparameter=7\t2\t\t\t\t\t\tok'
    gives 'json2tsv harness/pytest.json' 'benchmark\ttime_s\ttime_s_stdev\ttime_s_median\ttime_s_min\tstatus' \
        'test_io.py::test_load[8]\t0.02\t0.0002\t0.02\t0.0198\tok'
    gives 'json2tsv harness/pyperf.json' 'benchmark\ttime_s\ttime_s_stdev\ttime_s_median\tstatus' \
        'startup\t0.3\t0.001\t0.3\tok'
    agrees 'sed s/values/samples/g harness/pyperf.json | json2tsv' 'json2tsv harness/pyperf.json'
    refuses 'sed s/second/byte/ harness/pyperf.json | json2tsv -o table' "stdin:2: the unit 'byte' cannot be converted to 's'"
}

@test "JMH and BenchmarkDotNet" {
    gives 'json2tsv harness/jmh.json' \
        'benchmark\tmode\tthreads\tparams\ttime_ns\tops_per_s\ttime_ns_stdev\tops_per_s_stdev\talloc_bytes\tstatus' \
        'demo.Map.get\tthrpt\t4\tkind=hash size=100\t\t200000\t\t2000\t\tok' \
        'demo.Map.put\tavgt\t1\t\t1500\t\t10\t\t48\tok'
    gives 'json2tsv harness/benchmarkdotnet.json' \
        'job\tbenchmark\ttime_ns\ttime_ns_stdev\ttime_ns_median\talloc_bytes\tstatus' \
        'Server=True\tDemo.Hash.Crc(N: 10)\t100\t1\t100\t24\tok' 'DefaultJob\tDemo.Hash.Md5\t\t\t\t\tfail'
}

@test "llama-bench: keys pair between builds, and tell swept settings apart" {
    gives 'json2tsv harness/llama-bench.json' \
        'model\tbackend\tsettings\ttest\tdepth\ttokens_per_s\ttokens_per_s_stdev\tstatus' \
        "$LLAMA\tpp512\t0\t2000\t0\tok" "$LLAMA\ttg128\t0\t40\t0\tok"
    agrees "jq -c '.[] | del(.backends, .n_depth, .n_cpu_moe) + {metal: false, cuda: true, flash_attn: 1}' \
        harness/llama-bench.json | json2tsv" 'json2tsv harness/llama-bench.json'
    gives "jq '.[0] + {n_gen: 16, n_cpu_moe: 4, tensor_split: \"1.00/3.00\"}' harness/llama-bench.json |
        json2tsv --no-header | cut -f 1-4" "$LLAMA n_cpu_moe=4 tensor_split=1.00/3.00\tpp512+tg16"
}

@test "vLLM, SGLang and AIPerf" {
    gives 'json2tsv harness/llm-serve.json' "model\tdataset\tinput_len\toutput_len\tconcurrency\trate\t$SERVING" \
        'demo/7b\t\t\t\t8\tinf\t400\t2\t85\t140\t19\t22\t18\t\tok' \
        '\trandom\t1024\t128\t\t4\t512\t4\t90\t\t\t\t\t2600\tok'
    gives "sed '1d; s/4\.0/Infinity/; s/\"random\"/\"sharegpt\"/' harness/llm-serve.json |
        json2tsv --no-header | cut -f 2-6" 'sharegpt\t\t\t\tinf'
    gives 'json2tsv harness/aiperf.json' "$SERVING" '400\t2\t85\t140\t19\t22\t18\t4000\tok'
    agrees "sed s/time_to_first_token/ttft/ harness/aiperf.json | jq '{records: .}' | json2tsv" 'json2tsv harness/aiperf.json'
    gives 'json2tsv harness/vllm-throughput.json' 'tokens_per_s\trequests_per_s\tstatus' '1200\t2\tok'
    gives 'json2tsv harness/vllm-latency.json' 'latency_s\tlatency_s_stdev\tlatency_s_median\tlatency_s_p99\tstatus' \
        '7\t0.05\t7\t7.049\tok'
}

@test "github-action-benchmark and Bencher" {
    gives 'json2tsv harness/action.json' 'benchmark\tvalue\tunit\tstatus' 'start\t120\tms\tok' 'serve\t900\treq/s\tok'
    gives 'json2tsv harness/bmf.json' 'benchmark\tmetric\tvalue\tunit\tstatus' \
        'parse\tlatency\t3200\tns\tok' 'serve\tthroughput\t900\tops/s\tok'
}

@test "with every preset, the gate passes the same results, and fails a worse one or a failed run" {
    agrees "json2tsv --list-presets | grep -v '^ '" "printf '%s\n' ${GATES[*]%%;*}"
    for entry in "${GATES[@]}"; do
        IFS=';' read -r name headline failure <<<"$entry"
        json2tsv "harness/$name.json" >base.tsv
        jq "($headline) |= tonumber * 2" "harness/$name.json" | json2tsv >doubled.tsv
        jq "$failure" "harness/$name.json" | json2tsv --preset "$name" >failed.tsv
        exits 0 'tcmp --fail-over 5 base.tsv base.tsv'
        exits 1 'tcmp --fail-over 5 base.tsv failed.tsv'
        gives "grep -c 'better\|worse' ../out || :" 0
        # Twice the time is worse, and twice the rate is better.
        exits 0 "tcmp base.tsv doubled.tsv | awk 'NR > 1 && !/\t(same|missing)\$/ {
            print (/_per_s|\/s\t/ ? \$NF == \"better\" : \$NF == \"worse\") }' | sort -u"
        printed 1 || fail "$name"
    done
}

@test "a change within the harness's own deviation does not fail the gate" {
    for entry in 'hyperfine;.results[0].mean;.results[0].stddev = 0.1' \
        'pytest;.benchmarks[].stats.mean;.benchmarks[].stats.stddev = 0.004' \
        'pyperf;.benchmarks[].runs[].values[]?;.benchmarks[].runs[1].values = [0.24, 0.36]' \
        'jmh;.[1].primaryMetric.score;.[1].primaryMetric.rawData = [[1.2, 1.8]]' \
        'benchmarkdotnet;.Benchmarks[0].Statistics.Mean;.Benchmarks[0].Statistics.StandardDeviation = 20' \
        'vllm-latency;.avg_latency;.latencies = [5.5, 8.5]' \
        'gbench;.benchmarks[:3][].real_time;.benchmarks[0].real_time = 34 | .benchmarks[2].real_time = 48' \
        'llama-bench;.[].avg_ts;.[] |= (.stddev_ts = .avg_ts / 5)'; do
        IFS=';' read -r name headline noise <<<"$entry"
        worse="($headline) *= 1.1"
        [[ $name != llama-bench ]] || worse="($headline) *= 0.9"
        exits 1 "tcmp --fail-over 5 <(json2tsv harness/$name.json) <(jq '$worse' harness/$name.json | json2tsv)"
        jq "$noise" "harness/$name.json" >noisy.json
        exits 0 "tcmp --fail-over 5 <(json2tsv noisy.json) <(jq '$worse' noisy.json | json2tsv)"
    done
}

@test "each preset is its listed options, and is recognised whatever the order of the keys" {
    for entry in "${GATES[@]}"; do
        name=${entry%%;*}
        options=$(json2tsv --list-presets | awk -v name="$name" '/^[^ ]/ { on = $0 == name; next } on { printf "%s", $0 }')
        agrees "json2tsv $options harness/$name.json" "json2tsv --preset $name harness/$name.json"
        agrees "json2tsv --samples $options harness/$name.json" "json2tsv --samples harness/$name.json"
        nearly_agrees "jq -S . harness/$name.json | json2tsv" "json2tsv harness/$name.json"
    done
}

@test "--samples gives the keys and the headline, and marks a result that has no samples" {
    gives 'json2tsv --samples harness/hyperfine.json' 'command\tparams\ttime_s\tstatus' \
        'pack -1\tlevel=1\t0.49\tok' 'pack -1\tlevel=1\t0.5\tok' 'pack -1\tlevel=1\t0.51\tok' 'pack -9\tlevel=9\t\tfail'
    gives 'json2tsv --samples harness/jmh.json | cut -f 5,6' 'time_ns\tops_per_s' \
        '\t198000' '\t200000' '\t202000' '1490\t' '1500\t' '1510\t'
    gives 'json2tsv --samples harness/pyperf.json | cut -f 2' time_s 0.299 0.3 0.301
    gives 'json2tsv --samples harness/llama-bench.json | cut -f 6' tokens_per_s 2000 2000 40 40
    gives 'json2tsv --samples harness/aiperf.json' 'output_tokens_per_s\tstatus' '400\tok'
    agrees 'json2tsv --samples harness/action.json' 'json2tsv harness/action.json'
    gives "jq 'del(.benchmarks[].stats.data)' harness/pytest.json | json2tsv --samples -c n=.name" \
        'benchmark\ttime_s\tn\tstatus' 'test_io.py::test_load[8]\t\ttest_load[8]\tskip'
}

@test "options add to a preset, and a column replaces one of its name" {
    gives "json2tsv -k 'cpus=\$.context.num_cpus' -c why=.error_message -c time_ns=.iterations \
        --if 'benchmark != \"BM_copy/64\"' harness/gbench.json | cut -f 1-3,7,8" \
        'benchmark\tcpus\ttime_ns\twhy\tstatus' 'BM_sort\t8\t3\t\tok' 'BM_open\t8\t\tno such file\tfail' 'BM_avx\t8\t\t\tskip'
    gives 'json2tsv -H --set gpu=a --format jsonl harness/vllm-throughput.json' \
        '{"gpu":"a","file":"harness/vllm-throughput.json","tokens_per_s":1200,"requests_per_s":2,"status":"ok"}'
}

@test "with no columns, the first record's scalars are the columns" {
    gives "$CASES" 'id\tms\tok' 'small\t1.5\ttrue' 'large\t0\tfalse' 'small\t4\ttrue'
    gives "json2tsv -r '.suites[].cases[].runs[]' --if '. > 3.95' harness/own.json" value 4 4.1
    write lines.json '{"a": {"b": 1, "c": null}, "d": [1]}' '{"e": 2, "f": 3, "a": {"c": "x\\ty"}}'
    exits 0 'json2tsv -r . lines.json'
    said "lines.json:2: .*'e' is left out"
    printed 'a.b\ta.c' '1\t' '\tx\\ty'
    refuses 'json2tsv -r .suites harness/own.json' 'own.json:2: .*end the path of -r in \[\]'
}

@test "\$ reaches the containers around a record, before or after it" {
    columns="-r '.suites[].cases[]' -c 'suite=\$.suites[].name' -c id=.id -c 'commit=\$.commit'"
    wanted=('suite\tid\tcommit' 'read\tsmall\t1f0c2ab' 'read\tlarge\t1f0c2ab' 'write\tsmall\t1f0c2ab')
    gives "json2tsv $columns harness/own.json" "${wanted[@]}"
    gives "jq -S . harness/own.json | json2tsv $columns" "${wanted[@]}"
    gives "jq '., (.commit = \"next\" | del(.suites[0]))' harness/own.json | json2tsv $columns" "${wanted[@]}" 'write\tsmall\tnext'
    refuses "head -n 7 harness/own.json | head -c -3 | json2tsv $columns" 'stdin:7: the JSON is cut off' \
        'suite\tid\tcommit' 'read\tsmall\t' 'read\tlarge\t' 'write\tsmall\t'
}

@test "a path with [] gives a row for each value, and a condition holds for any of them" {
    gives "$CASES -k id=.id -c 'time_ms=.runs[]' -c 'rel=time_ms / stat(\"max\", .runs[]) == 1' --fail 'not .ok' \
        --skip '.runs[] > 4'" 'id\ttime_ms\trel\tstatus' 'small\t1.4\t0\tok' 'small\t1.5\t0\tok' 'small\t1.6\t1\tok' \
        'large\t\t\tfail' 'small\t\t\tskip'
    field '{"a": [1, 2, 3], "b": {"p": 10, "q": 20}}' '.a[] + first(.b.*, 0)' 11 22 3
}

@test "paths and functions in expressions" {
    record='{"a": 3, "a-b": 5, "t": "GET /x", "s": "2.5", "no": null, "u": "ms", "on": true, "e": "",
        "v": [4, null, 1, "NaN", 10], "o": {"z": false, "y": {"99.9": 7}}, "big": 12345678901234567890}'
    field "$record" '.a-1+."a-b"*.5' 4.5
    field "$record" '.o.y."99.9"' 7
    field "$record" .big 12345678901234567890
    field "$record" '.s * 2 + .on' 6
    field "$record" 'first(.no, .e, .absent, .t, .o)' 'GET /x'
    field "$record" 'text(has(.o), has(.no), has(.absent), has(.a + .no), "/", .a / 2)' 1000/1.5
    field "$record" 'text(.t, .no)' ''
    field "$record" 'match(.t, "/(?<page>\w+)")' x
    field "$record" 'match(.t, "^POST")' 0
    field "$record" 'convert(.s, .u, "us")' 2500
    field "$record" 'text(stat("median", .v[]), " ", stat("mean", .v[]), " ", stat("count", .v[]))' '4 5 3'
    field "$record" 'pairs(.o, .a, .absent, text("k=", .u))' 'y.99.9=7 z=0 a=3 k=ms'
    write keyed.json '{"x": {"n": 1}, "y": {"n": 1}, "z": {"n": 2}}'
    gives "json2tsv -r '.*' -c 'name=key(0)' -c 'new=changed(.n)' keyed.json" 'name\tnew' 'x\t1' 'y\t0' 'z\t1'
}

@test "records of changing layouts give what jq gives" {
    awk 'BEGIN { srand(1); for (i = 0; i < 3000; i++) {
        if (rand() < 0.1) layout = int(rand() * 4)
        a = "\"a\": " int(rand() * 3); b = "\"b\": [" i ", " i + 1 "]"; c = "\"c\": " (-i - 1)
        print "{" (layout == 0 ? a "," b "," c : layout == 1 ? c "," b "," a : layout == 2 ? a "," b : b "," a) "}" } }' >mixed.json
    agrees "json2tsv --no-header -r . --if '.a > 0' -c 'x=.c if .a == 1 else .a' -c 'y=.b[]' mixed.json" \
        "jq -r 'select(.a > 0) | .b[] as \$y | [if .a == 1 then .c else .a end, \$y] | @tsv' mixed.json"
}

@test "a mistake in an option is reported before any row" {
    refuses "$CASES -c 'x=.ms +'" "bad expression '.ms \+' in -c at position 6: expected a value"
    refuses "$CASES -c x=.my-key" "position 5: no earlier column is named 'key'"
    refuses "$CASES -c .ms" '-c needs NAME=FIELD'
    refuses "$CASES -c 'x=.runs[0]'" 'only \[\] is allowed'
    refuses "$CASES -c x=.a -c x=.b" "'x'"
    refuses "$CASES -c 'x=convert(.ms, \"ms\", \"parsec\")'" 'position 1: write convert'
    refuses "$CASES -c 'x=stat(\"mean\", 1)'" 'write stat'
    refuses "$CASES -c 'x=match(.id, .id)'" 'write match'
    refuses "$CASES -c 'x=key(-1)'" 'write key'
    refuses "$CASES -r . -c 'x=\$.a'" 'more than one -r'
    refuses "$CASES --signature .a:int" "found ':int'"
    refuses "$CASES --preset jmh" 'either -r PATH or --preset'
    refuses 'json2tsv --preset nvbench new.json' 'the presets are gbench, hyperfine'
    refuses "$CASES -c x=$(printf '.a%.0s' {1..17})" 'limit of 16 steps'
    refuses "$CASES -c 'x=$(printf '(%.0s' {1..201})'" 'limit of 200'
    refuses "$CASES -c x=.ms$(printf '+1%.0s' {1..4000})" 'limit of 4000'
    gives "$CASES -c x=.ms$(printf '+1%.0s' {1..3990})" x 3991.5 3990 3994
}

@test "a value of the wrong type is an error, and a path that is never found gets a warning" {
    refuses "$CASES -c 'x=.id * 2' -o table" "own.json:4: 'small' is used as a number"
    refuses "$CASES -c x=.runs -o table" 'own.json:4: .runs is an array; add \[\]'
    refuses 'json2tsv -r . -c x=. -o table harness/own.json' 'is an object'
    refuses "json2tsv -r '.cases[]' harness/own.json" 'there is no record at .cases\[\]'
    exits 0 "$CASES -c id=.id -c time_ms=.mss"
    said "no record has '.mss'"
}

@test "other input is named, or its paths are listed" {
    refuses 'json2tsv harness/own.json' "name its records with -r '.suites\[\]' or -r '.suites\[\].cases\[\]'\$"
    write odd.json '{"a b": {"7": [{"text": "context num_cpus benchmarks"}]}, "context": {"num_cpus": "8"}}'
    refuses 'json2tsv odd.json' "with -r '.\"a b\".\"7\"\[\]'\$"
    write almost.json '{"a": {"b": {"value": 1}}, "version": 2}'
    refuses 'echo 2026-01-02 run | json2tsv' 'does not start with a JSON object.*logavg'
    refuses 'json2tsv almost.json' 'not the output of a known harness; .*-r \. for the whole value'
    refuses 'json2tsv new.json' 'this is NVBench output; read it with nvb2tsv'
    refuses 'json2tsv trace.json' 'this is a trtexec trace; read it with trace2csv'
    refuses 'json2tsv fp32.profile.json' 'this is a trtexec profile'
    refuses 'json2tsv results/operator/add.4096_results.json' 'read it with infini2tsv'
    refuses 'json2tsv load.log' 'load.log:1: not JSON: .*logavg'
    refuses 'json2tsv /dev/null' 'the input is empty'
    refuses 'json2tsv --preset jmh harness/gbench.json' 'this is Google Benchmark output, not JMH output'
    refuses 'json2tsv -o table harness/bmf.json harness/action.json' 'action.json: this is .*, not Bencher'
    refuses 'cat harness/gbench.json harness/hyperfine.json | json2tsv -o table' 'stdin:14: .* no record at .benchmarks'
    refuses "yes '{\"n\": 1},' | sed '1s/^/[/' | json2tsv" "name its records with -r '.\[\]'"
}

@test "a file that is cut off gives its whole records, and then an error" {
    refuses 'head -c 420 harness/gbench.json | json2tsv | cut -f 1,2' 'stdin:4: the JSON is cut off' \
        'benchmark\ttime_ns' 'BM_copy/64\t40'
    refuses 'head -c 30 harness/gbench.json | json2tsv' 'stdin:1: the JSON is cut off'
}

@test "a pipe is read in any pieces, and rows come while it is open" {
    replays harness/gbench.json json2tsv
    replays harness/bmf.json json2tsv
    agrees 'iconv -t UTF-16 harness/jmh.json | gzip | json2tsv' 'json2tsv harness/jmh.json'
    is_live '[{"name": "a", "unit": "s", "value": 1},\n' json2tsv 'benchmark\tvalue\tunit\tstatus' 'a\t1\ts\tok'
}

@test "memory does not grow with unwanted arrays, or with records that wait" {
    cat >bulky <<'END'
echo '{"model_id": "m", "tokenizer_id": "m", "completed": 1, "itls": ['
yes '[0.0125, 0.0131, 0.0127],' | head -n 800000
echo '[]], "output_throughput": 7}'
END
    stays_within 8 'sh bulky' 'json2tsv --no-header | cut -f 1,7' 'm\t7'
    stays_within 8 'sh bulky' 'json2tsv --no-header -r .' 'm\tm\t1\t7'
    stays_within 8 "{ echo '{\"rows\": ['; seq -f '{\"n\": %g},' 200000; echo '{\"n\": 0}], \"late\": 5}'; }" \
        "json2tsv -r '.rows[]' -c 'x=.n + \$.late' | tail -n 2" 200005 5
}
