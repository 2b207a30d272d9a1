#!/usr/bin/env bats

load helpers
load nvbench
load verdicts

# draw SEED SPEC...: tables a and b, with a key for each BASE_COUNT:NEW_COUNT:LEVELS.
draw() {
    printf '%s\n' "${@:2}" | awk -F : -v seed="$1" '
        BEGIN { srand(seed); print "key\ttime_s" >"a"; print "key\ttime_s" >"b" }
        {
            for (i = 0; i < $1; i++) printf "k%d\t%d\n", NR, rand() * $3 >"a"
            for (i = 0; i < $2; i++) printf "k%d\t%d\n", NR, rand() * 1.3 * $3 >"b"
        }'
}

p_values_agree() {
    nearly_agrees 'tcmp --no-header a b | cut -f 1,9' "awk -f '$ROOT/tests/utest.awk' a b"
}

@test "rows pair by key, whatever the order of rows and columns" {
    table a 'commit op n time_ms note' 'c1 get 1 10 x' 'c1 get 2 20 x' 'c1 put 1 4 x' 'c1 old 1 1 x'
    table b 'Time_ms n op' '3 1 put' '7 1 add' '25 2 get' '10.1 1 get'
    gives 'tcmp a b' 'op\tn\tmeasure\tbase\tnew\tdelta\tunit\tchange_frac\tnoise_frac\tp\tverdict' \
        'get\t1\ttime_ms\t10\t10.1\t0.1\tms\t0.01\t\t\tsame' \
        'get\t2\ttime_ms\t20\t25\t5\tms\t0.25\t\t\tworse' \
        'put\t1\ttime_ms\t4\t3\t-1\tms\t-0.25\t\t\tbetter' \
        'old\t1\ttime_ms\t1\t\t\tms\t\t\t\tmissing' 'add\t1\ttime_ms\t\t7\t\tms\t\t\t\tnew'
    gives "tcmp -g '' --where op=get --no-header a b | cut -f 1-3" 'time_ms\t15\t17.55'
}

@test "the headline is BASE's, for each key" {
    table a 'k gpu_s cpu_s' 'both 1 1' 'host _ 1' 'gone 1 1' 'none _ _'
    table b 'k gpu_s cpu_s' 'both 1 9' 'host 9 1' 'gone _ 1' 'none _ _' 'late _ 1'
    gives 'tcmp --no-header a b | cut -f 1,2,10' 'both\tgpu_s\tsame' 'host\tcpu_s\tsame' \
        'gone\tgpu_s\tmissing' 'late\tcpu_s\tnew'
    table a 'k copy_ms latency_ms latency_ms_cv' 'x 1 2 0.1'
    gives 'tcmp --no-header a a | cut -f 2' latency_ms
    gives 'tcmp --no-header -c all a a | cut -f 2' copy_ms latency_ms
    gives 'tcmp --no-header -c 4,copy_ms a a | cut -f 2' latency_ms_cv copy_ms
}

@test "direction comes from the unit, or from --higher and --lower" {
    table a 'k t_ms ops_per_s hit_frac score' 'x 1 1 1 1'
    table b 'k t_ms ops_per_s hit_frac score' 'x 2 2 2 2'
    judges 0 '-c all,score a b' worse better changed changed
    judges 0 '-c all,score --higher t_ms,hit_frac --lower score a b' better better better worse
    judges 0 '-c all --lower all a b' worse worse worse
    refuses 'tcmp --higher speed a b' "no column 'speed'"
    refuses 'tcmp --higher t_ms --lower t_ms a b' 'in both --higher and --lower'
}

@test "limits are exact, and --fail-over lowers the default threshold" {
    table a 'k delta_s' 'a 1' 'b 1' 'c 1' 'd -1'
    table b 'k delta_s' 'a 1.015' 'b 1.02' 'c 1.05' 'd -1.5'
    judges 0 '--fail-over 5 a b' same same worse better
    judges 1 '--fail-over 4.99 a b' same same worse better
    judges 1 '--fail-over 1 a b' worse worse worse better
    judges 0 '--fail-over 1 --threshold 5 a b' same same same better
    judges 0 '--fail-over 0 a a' same same same same
}

@test "zero and infinite values cannot slip through" {
    table a 'k t_s t_noise_frac' 'zero 0 9' 'up 0 9' 'hung 1 9' 'cured inf 9' 'stuck inf 9'
    table b 'k t_s' 'zero -0' 'up 1e-9' 'hung inf' 'cured 1' 'stuck inf'
    exits 1 'tcmp --no-header --fail-over 1e6 a b | cut -f 7,10'
    said "2 worse by more than .*; the worst, beyond every limit, is t_s of k='up'"
    printed '0\tsame' '\tworse' 'inf\tworse' '\tbetter' '0\tsame'
}

@test "a single row takes its noise from the nearest column that has it" {
    table a 'k a_noise_frac t_ms_mean t_ms_stdev t_ms_cv t_noise_frac' 'stdev 0.5 10 2 0.3 0.4' \
        'cv 0.5 10 _ 0.3 0.4' 'prefix 0.5 10 _ _ 0.4' 'first 0.5 10 _ _ _' 'inf 0.5 10 _ _ inf' \
        'none _ 10 _ _ _'
    table b 'k t_ms_mean' 'stdev 13' 'cv 13' 'prefix 13' 'first 13' 'inf 13' 'none 13'
    gives 'tcmp --no-header a b | cut -f 8,10' '0.2\tworse' '0.3\tunsure' '0.4\tunsure' '0.5\tunsure' \
        '\tworse' '\tworse'
    judges 0 '--fail-over 5 --where k=prefix a b' unsure
}

@test "samples must have separate quartiles, and from four a side a small p" {
    samples '10 11 12 13 14' '20 21 22 23 24' worse
    samples '10 11 12 20 30' '11 19 21 22 23' unsure
    samples '10 11 12' '20 21 22' worse
    samples '10 11 12 21' '20 22 23 24' unsure
    samples '10 10 12 12' '12 12 14 14' unsure
    samples '9 10 12' 12 unsure
    samples '9 10 12' 12.1 worse
    samples 10 '7 8 9.9' better
    samples 10 '7 8 11' unsure
    samples '5 5 5 5' '5 5 5 5' same
    samples '1 inf inf' '1 1 1' better
}

@test "p agrees with visiting every subset, with and without ties" {
    draw 1 {2..7}:{2..7}:{1,2,4,9,1000000}
    p_values_agree
}

@test "p is exact up to 50 a side, or 25 with ties, and normal beyond" {
    draw 2 50:50:1000000000 3:50:1000000000 51:50:1000000000 25:25:12 25:9:3 26:25:12 200:150:20
    p_values_agree
}

@test "medians and quartiles are those of tavg" {
    draw 3 {2..9}:1:1000
    nearly_agrees 'tcmp --no-header a b | cut -f 1,3,8' \
        "tavg --no-header -a median,iqr a | awk '{ printf \"%s\t%s\t%.15g\n\", \$1, \$2, \$3 / \$2 }'"
}

@test "units are converted, or else never paired" {
    table a 'k t_ms' 'x 1.1'
    table b 'k t_us' 'x 1100'
    gives 'tcmp --no-header a b | cut -f 2-6' 't_ms\t1.1\t1.1\t0\tms'
    table a 'metric value unit' 'time 2 ms' 'rate 2 GB/s' 'kind 2 ms' 'io 2 tokens/s' 'file x.bin _'
    table b 'metric value unit' 'time 1 s' 'rate 3000 MB/s' 'kind 2 cycles' 'io 2 img/s' 'file y _'
    gives 'tcmp --no-header a b | cut -f 1,4,6,10' 'time\t1000\tms\tworse' 'rate\t3\tGB/s\tbetter' \
        'kind\t\tms\tmissing' 'io\t\ttokens/s\tmissing' 'kind\t2\tcycles\tnew' 'io\t2\timg/s\tnew'
}

@test "a long table has a direction for each row, and none for Peak" {
    table a 'metric stat value unit id' 'bw Avg 1 GB/s 1' 'bw Peak 1 GB/s 1' 'hits Avg 1 pct 2'
    table b 'metric stat value unit id' 'bw Avg 2 GB/s 7' 'bw Peak 2 GB/s 7' 'hits Avg 2 pct 8'
    judges 0 'a b' better changed changed
    judges 0 '--higher hits --lower value a b' worse changed better
    refuses 'tcmp --higher hit a b' "'hit' .* is neither a column nor a value of metric, stat"
}

@test "the gate names the worst row, and keeps its table" {
    table a 'k t_s status' 'a 1 ok' 'b 1 ok' 'c 1 ok' 'd 1 fail'
    table b 'k t_s status' 'a 1.1 ok' 'b 1.5 ok' 'c 1 fail' 'd 1 ok'
    exits 1 'tcmp --fail-over 5 -o out.tsv a b'
    said "^tcmp: 2 worse by more than 5% and 1 missing; the worst, \+50%, is t_s of k='b'$"
    gives 'cut -f 10 out.tsv' verdict worse worse missing new
    exits 1 'tcmp --fail-over 60 a b'
    said "^tcmp: 1 missing; the first is t_s of k='c'$"
    sed -i /^c/d b
    judges 0 '--fail-over 60 --allow-missing a b' worse worse missing new
}

@test "a gate cannot pass by comparing nothing" {
    table good 'k t_s status' 'x 1 ok'
    table other 'k t_s' 'y 1'
    table failed 'k t_s status' 'x 1 fail'
    table rowless 'k t_s'
    table rate 'k ops_per_s' 'x 1'
    table share 'k hit_frac' 'x 1'
    table words 'k note' 'x y'
    gate='tcmp --fail-over 5 --allow-missing'
    refuses "$gate good other" "no key in common: .*'k'.*good has 'x', and other has 'y'"
    refuses "$gate good rowless" 'no rows in rowless'
    refuses "$gate rowless good" 'no rows in rowless'
    refuses "$gate rowless rowless" 'there are no rows'
    refuses "$gate --where k=z good good" 'there are no rows'
    refuses "$gate good /dev/null" 'empty'
    refuses "$gate good failed" 'nothing to compare: .* in both good and failed'
    refuses "$gate failed good" 'no measure has a value in failed'
    refuses "$gate failed failed" 'no measure has a value'
    refuses "$gate good rate" "rate: no measure in common: no column 't_s'"
    refuses "$gate share share" "no measure of known direction.*'hit_frac'"
    refuses "$gate words words" 'no measure among k, note'
    refuses "$gate good good other >/dev/null" 'no key in common'
    judges 1 '--fail-over 5 good failed' missing
    judges 0 'share share' same
    judges 0 'rowless rowless'
}

@test "--empty-status gives the ungated table when no measure has a direction" {
    table a 'k hit_frac' 'x 1' 'gone 1'
    table b 'k hit_frac' 'x 1.015'
    gate='tcmp --no-header --fail-over 1 --empty-status 7'
    exits 7 "$gate -o out.tsv a b"
    said
    gives 'cut -f 1,10 out.tsv' 'x\tsame' 'gone\tmissing'
    exits 7 "$gate --threshold 1 a b b | cut -f 11"
    printed changed missing changed missing
    table h 'run hit_frac' '1 1' '2 2'
    exits 7 "$gate --by run h | cut -f 9"
    printed changed
    judges 1 '--fail-over 1 --empty-status 7 --lower all a b' worse missing
    judges 0 '--empty-status 7 a b' same missing
    table other 'k hit_frac' 'y 1'
    refuses "$gate a other" 'no key in common'
    refuses 'tcmp --empty-status 2 a b' 'empty-status'
    refuses 'tcmp --empty-status 126 a b' 'empty-status'
}

@test "several NEW tables each meet the whole of BASE" {
    table a 'k t_s' 'x 1' 'x 3' 'y 2'
    table b 'k t_s' 'z 5' 'x 2' 'y 2'
    table c 'k t_ms' 'y 1000' 'x 9000'
    exits 1 'tcmp --fail-over 5 - b c <a | cut -f 1,2,4,5,11'
    said "is t_s of k='x' in c$"
    printed 'file\tk\tbase\tnew\tverdict' 'b\tx\t2\t2\tsame' 'b\ty\t2\t2\tsame' 'b\tz\t\t5\tnew' \
        'c\tx\t2\t9\tworse' 'c\ty\t2\t1\tbetter'
}

@test "--by compares the last entry with those before, or with --last of them" {
    table h 'build k t_s' '9 x 50' '9 old 1' '3 x 10' '5 x 20' '4 x 11' '5 x 22'
    gives 'tcmp --by build --no-header h | cut -f 1,3,4,10' 'x\t11\t21\tunsure' 'old\t1\t\tmissing'
    gives 'tcmp --by build --last 2 --no-header h | cut -f 1,3,4,10' 'x\t10.5\t21\tworse'
    gives 'tcmp --by build --last 1 --no-header h | cut -f 3' 11
    judges 0 '--by build --where build=9 --fail-over 5 h' new new
    refuses 'tcmp --by build --where k=none --fail-over 5 h' 'there are no rows'
    printf '6\ty\t1\n' >>h
    refuses 'tcmp --by build h' "the history has 'x', and its last entry has 'y'"
}

@test "--last counts an entry from its last row, and uses all its rows, in a long history" {
    table h 'build t_s' 'back 10' 'back 20'
    seq 5000 | sed 's/$/\t1000/' >>h
    printf 'back\t30\nlatest\t7\n' >>h
    gives 'tcmp --by build -c t_s --last 1 --no-header h | cut -f 2,3' '20\t7'
    gives 'tcmp --by build -c t_s --last 4 --no-header h | cut -f 2,3' '515\t7'
}

@test "a numeric run is no measure, and does not hide the keys after it" {
    table h 'run name score' '1 a 10' '1 b 50' '2 a 20' '2 b 50'
    gives 'tcmp --by run --no-header h | cut -f 1,2,10' 'a\tscore\tchanged' 'b\tscore\tsame'
    gives 'tcmp --no-header h h | cut -f 1,2' 'a\tscore' 'b\tscore'
}

@test "a history grows by >>" {
    entry='trace2csv --start 200 trace.json --set date'
    gives "$entry=2026-01-05 | tavg -a median,p99 >>h"
    judges 0 '--by date --fail-over 5 h' new
    gives "$entry=2026-01-06 | tavg -a median,p99 >>h"
    gives 'tcmp --by date --fail-over 5 --no-header h | cut -f 1,9' 'latencyMs_median\tsame'
}

@test "--geomean adds a row for each measure, outside the gate" {
    table a 'k t_s ops_per_s' 'a 1 2' 'b 4 2' 'zero 0 _' 'gone 9 _'
    table b 'k t_s ops_per_s' 'a 2 2' 'b 8 8' 'zero 1 _'
    gives 'tcmp -c all --geomean a b | tail -n 2 | cut -f 1-4,7,10' 'geomean\tt_s\t2\t4\t1\tworse' \
        'geomean\tops_per_s\t2\t4\t1\tbetter'
    gives "tcmp -g '' --geomean a b | cut -f 1" measure t_s t_s_geomean
    exits 1 'tcmp --geomean --fail-over 5 a b'
    said '3 worse'
}

@test "keys that clash, are lacking or are extra" {
    table a 'p t_s' '1 1'
    gives 'tcmp a a | cut -f 1,9' 'p_key\tp' '1\t'
    table b 'p gpu t_s' '1 x 1' '1 y 9' '1 z 1'
    refuses 'tcmp b a' "a: no column for the key 'gpu'"
    exits 0 'tcmp a b'
    said "b:3: 'gpu' varies but is not a key"
    judges 0 '-g p a b' same
    table h 't_s model build' '1 x one' '9 y one' '9 x two' '1 y two'
    exits 0 'tcmp --by build h'
    said "h:3: 'model' varies but is not a key"
    judges 0 '--by build -g model h' worse better
}

@test "bad cells and bad command lines are errors" {
    table a 'k t_s' 'x 1'
    table b 'k t_s' 'x 1' 'x slow'
    refuses 'tcmp a b' "b:3: .*'slow'"
    refuses 'tcmp a' 'give two tables'
    refuses 'tcmp - - <a' 'only one table can be standard input'
    refuses 'tcmp --last 2 a a' '--last needs --by'
    refuses 'tcmp --fail-over -1 a a' '0 or more'
    refuses 'tcmp --by k -g k a' 'cannot also be a key'
    refuses 'tcmp -g t_s -c t_s a a' 'cannot both identify rows and be compared'
}

@test "NVBench results get the verdicts that their own script does not give" {
    one() { copy "$(state N=1 "$(timing "$@")")"; }
    gated() { judges "$1" "--fail-over 5 $2 <(nvb2tsv a) <(nvb2tsv b)" "${@:3}"; }
    one 1 0.001 >a
    one 1.04 0.05 >b
    gated 0 '' unsure
    one 0.5 0.01 >b
    gated 0 '' better
    one 10 >b
    gated 1 '' worse
    GPU=Other one 1 0.01 >b
    gated 0 '' same
    one 1 inf >a
    one 1.2 inf >b
    gated 1 '' worse

    copy "$(state N=1 "$(timing 1)")" "$(state N=2 "$(timing 2)")" >a
    copy "$(state N=2 "$(timing 2)")" >b
    gated 1 '' missing same
    copy "$(state N=1 "$(timing 1)")" "$(SKIP=Big state N=2)" >b
    gated 1 '' same missing
    judges 1 '--fail-over 5 <(nvb2tsv a) <(nvb2tsv --skipped b)' same missing

    copy "$(state N=1 "$(timing 1)")" "$(state N=1 "$(timing 2)")" | tee a >b
    gated 0 '' same
    copy "$(state N=1 "$(timing 1)")" "$(DEVICE=1 state N=1 "$(timing 2)")" | tee a >b
    gated 0 '' same same

    copy "$(state N=1 "$(timing 1)" "$(summary nv/batch/time/gpu/mean 1)")" >a
    copy "$(state N=1 "$(timing 1)" "$(summary nv/batch/time/gpu/mean 2)")" >b
    gated 1 '-c all' same worse
}

@test "samples and histories of any length stay within 32 MiB" {
    stays_within 32 'seq 1200001' 'tcmp --no-header - <(seq 1200001 | tac) | cut -f 2,3,8' \
        '600001\t600001\t1'
    history="awk 'BEGIN { print \"run\tt_s\"; for (i = 1; i <= 1000000; i++) print i \"\t\" i }'"
    stays_within 32 "$history" 'tcmp --by run --no-header | cut -f 2,3' '500000\t1000000'
    stays_within 32 "$history" 'tcmp --by run --last 2001 --no-header | cut -f 2,3' '998999\t1000000'
}

@test "a rate is not taken for the time that its name ends in" {
    write a 'k\ttok_per_ms\tread_gb_s' 'x\t100\t100'
    write b 'k\ttok_per_ms\tread_gb_s' 'x\t50\t50'
    gives 'tcmp -c all a b | cut -f 6,10' 'unit\tverdict' '1/ms\tworse' 'GB/s\tworse'
}

@test "a direction for a column that is not compared, or a label with a unit, gets a warning" {
    exits 0 'tcmp --higher tokens_per_s runs.tsv runs.tsv'
    said "'tokens_per_s' has a direction but is not compared"
    exits 0 'trace2csv --set warmup_ms=200 trace.json'
    said "'warmup_ms' ends in a unit"
}

@test "--base compares each other value of a column with one of them" {
    table a 'model gpu t_ms' 'm h100 5' 'm a100 10' 'n l4 8' 'n a100 4' 'm l4 40' 'm h100 7'
    gives 'tcmp --by gpu --base a100 a | cut -f 1,2,4,5,11' 'gpu\tmodel\tbase\tnew\tverdict' \
        'h100\tm\t10\t6\tbetter' 'h100\tn\t4\t\tmissing' 'l4\tm\t10\t40\tworse' 'l4\tn\t4\t8\tworse'
    exits 1 'tcmp --by gpu --base a100 --fail-over 5 a'
    said "2 worse .* and 1 missing; the worst, \+300%, is t_ms of model='m' in l4$"
    refuses 'tcmp --by gpu --base v100 a' "no row has 'v100' in 'gpu', whose values are h100, a100, l4"
    refuses 'tcmp --by gpu --base l4 --where gpu=l4 a' "every row has 'l4' in 'gpu'"
    refuses 'tcmp --base l4 a a' '--base needs --by'
    refuses 'tcmp --by gpu --base l4 --last 1 a' 'cannot be used with --last'
    table a 'date t_ms' '2026-03-02 1' '2026-03-01 2'
    judges 1 '--by date --base 2026-03-02 --fail-over 5 a' worse
}

@test "with no key in common, the message names the column whose values never meet" {
    table a 'k stamp t_ms' 'x 0901 1' 'y 0902 1'
    table b 'k stamp t_ms' 'y 1101 1' 'x 1102 1'
    refuses 'tcmp a b' "no value of 'stamp' is on both sides; a has '0901', and b has '1101'; .* -g"
    table b 'k stamp t_ms' 'y 0901 1' 'x 0902 1'
    refuses 'tcmp a b' "a has k='x' stamp='0901', and b has k='y' stamp='0901'; .* -g"
}

@test "kernel names pair without the suffixes of AMD's profilers, and keep BASE's spelling" {
    write a 'kernel\tsum_ns' 'add(int) [clone .kd]\t10' 'mul.kd\t10' 'sub\t10' 'div (.kd)\t10' 'kd\t10'
    write b 'kernel\tsum_ns' 'add(int)\t20' 'mul [clone .kd]\t10' 'sub(.kd)\t5' 'div.kd\t10' '.kd\t10'
    gives 'tcmp --no-header a b | cut -f 1,10' 'add(int) [clone .kd]\tworse' 'mul.kd\tsame' \
        'sub\tbetter' 'div (.kd)\tsame' 'kd\tmissing' '.kd\tnew'
}

@test "--for-each adds keys that -g keeps and --limits does not search" {
    write a.tsv 'k\tfile\ttime_ms' 'x\t1.csv\t10' 'x\t2.csv\t20'
    write b.tsv 'k\tfile\ttime_ms' 'x\t1.csv\t12' 'x\t2.csv\t20'
    write limits match,fail_over '^x$,25' 'csv,inf'
    gives 'tcmp --for-each file -g k --limits limits --unmatched unused --with-gate a.tsv b.tsv | cut -f 1,2,11-; cat unused' \
        'file\tk\tverdict\tlimit_frac\tgate' '1.csv\tx\tworse\t0.25\tpass' '2.csv\tx\tsame\t0.25\tpass' 3
}

@test "file makes rows unlike if it is the only key but those of --for-each" {
    write a.tsv 'host\tfile\ttime_ms' 'h\t1.csv\t10' 'h\t2.csv\t20'
    exits 0 'tcmp --for-each host a.tsv a.tsv'
    said "'file' varies"
}

@test "all never means a setting, even in a table that has no units" {
    write a.tsv 'k\tbatch\tscore' 'x\t8\t20'
    write b.tsv 'k\tbatch\tscore' 'x\t8\t10'
    exits 1 'tcmp --fail-over 5 --higher all a.tsv b.tsv'
    said '1 worse.* score'
    gives 'tcmp -c all a.tsv b.tsv | cut -f 2' measure score
}

@test "a metric of --for-each is the measure of --limits, and can give a direction" {
    write a.tsv 'k\tmetric\tvalue\tunit' 'x\tpeak_mem_mb\t10\tMB'
    write b.tsv 'k\tmetric\tvalue\tunit' 'x\tpeak_mem_mb\t12\tMB'
    write limits match,measure,fail_over '^x$,peak_mem_mb,10'
    exits 1 'tcmp --for-each metric --limits limits -o verdicts a.tsv b.tsv'
    said "1 worse.*\+20%.* unit='MB'"
}

@test "--values prints each key's median, or that it failed" {
    write t.csv k,time_ms,mb_per_s,status a,1,5,ok a,2,5,ok a,9,5,ok b,,,fail c,,7,ok
    gives 'tcmp --values t.csv' 'k\tmetric\tvalue\tunit\tstatus' 'a\ttime_ms\t2\tms\tok' 'b\ttime_ms\t\tms\tfail' \
        'c\tmb_per_s\t7\tMB/s\tok'
    write long.csv k,metric,value,unit a,load,3,s
    gives 'tcmp --values long.csv' 'k\tmetric\tvalue\tunit\tstatus' 'a\tload\t3\ts\tok'
    refuses 'tcmp --values --fail-over 5 t.csv' 'cannot be used with'
}
