#!/usr/bin/env bats
# benchreport --baseline

load helpers
load benchreport

@test "the summary comes first and says what got worse, and a failed gate still writes the report" {
    exits 1 'benchreport --baseline old.json --fail-over 5 -o gate.md new.json'
    said '^tcmp: 1 worse by more than 5%.*\+20%.*new.json'
    printed
    tr -s ' ' <gate.md >../report
    # The ratios are 1.04, 1.01, 1.2 and 0.95.
    has 'The gate failed' 'Worst: +20% in reduce F32' '1 worse, 1 unsure, 1 better, 1 same' '+4.6% for gpu_time_s' \
        'Failed the gate' '| benchmark | T |' '| 🔴 worse | +20% | reduce | F32 | 200 µs | 240 µs |' \
        'Other changes' '🟡 unsure' '🟢 better' 'Not gated in NVBench: ' cpu_time_s 'All verdicts' '⚪ same' '## NVBench'
    reports '--baseline old.json --fail-over 25 new.json'
    has 'The gate passed, but'
    reports '--baseline old.json new.json'
    has 'Something got worse'
    reports '--baseline old.json old.json'
    has 'Nothing got worse' '4 same'
}

@test "folders are paired by path, and what only the baseline has fails the gate" {
    mkdir a b
    cp old.json fp32.profile.json a
    cp new.json b/old.json
    reports '--brief --baseline a b'
    has 'Worst: +20% in reduce' 'only the baseline has it: a/fp32.profile.json'
    exits 1 'benchreport --brief --baseline a --fail-over 50 b'
    said 'a/fp32.profile.json: only the baseline has this'
    reports '--brief --baseline a --fail-over 50 --allow-missing b'
    refuses 'benchreport --baseline load.log new.json' 'load.log: nothing in the baseline is like'
}

@test "files with one key are compared file with file: by name, in order, or all with one" {
    runs first a=10 b=20 c=30
    runs second a=15 b=20 c=30
    fails_gate '--brief --baseline first second' "\+50%.*'a.csv'"
    runs monday 1=10 2=20
    runs tuesday 3=10 4=22
    fails_gate '--brief --baseline monday tuesday' "\+10%.*'4.csv'"
    has 'Paired in order, not by name: tuesday/3.csv with monday/1.csv'
    fails_gate '--brief --baseline first/b.csv second' "1 worse.*\+50%.*'c.csv'"
    has '1 worse, 1 better, 1 same'
    # The first of each name would hide the regression of the second.
    fails_gate '--brief --baseline first/c.csv --baseline monday/1.csv second/c.csv second/a.csv' "\+50%.*'a.csv'"
    runs x r=30 && runs y r=10 && runs X r=30 && runs Y r=20
    fails_gate '--brief --baseline x/r.csv --baseline y/r.csv X/r.csv Y/r.csv' "\+100%.*'Y/r.csv'"
    fails_gate '--brief --baseline x/r.csv --baseline y/r.csv X/r.csv' 'y/r.csv: only the baseline'
}

@test "a partner that is damaged, unknown or empty is an error, and other such files are listed" {
    gate='benchreport --brief --baseline a --fail-over 5 --allow-missing b'
    runs a x=1 y=1 && runs b x=1 y=1
    echo '{"name": "app"}' | tee a/package.json >b/package.json
    head -c 900 new.json >b/cut.json
    reports "${gate#* }"
    has 'The gate passed' 'Not read: b/cut.json and 1 more'
    cp new.json a/cut.json
    refuses "$gate" 'b/cut.json: it has a partner.*nvb2tsv: b/cut.json:[0-9]+: '
    refuses 'benchreport --baseline old.json --fail-over 5 b' 'b/cut.json: it has a partner'
    mv b/cut.json a && cp new.json b/cut.json
    refuses "$gate" 'a/cut.json: it has a partner'
    rm {a,b}/cut.json
    : >b/y.csv
    refuses "$gate" 'b/y.csv: it has a partner'
    write b/y.csv model,time_ms
    refuses "$gate" 'b/y.csv: nothing to compare'
    write b/y.csv model,time_ms other,1
    refuses "$gate" 'b/y.csv: nothing to compare'
    runs b y=9 && write a/y.csv model,time_ms
    refuses "$gate" 'b/y.csv: nothing to compare'
    : >a/y.csv
    refuses "$gate" 'a/y.csv: the baseline for b/y.csv is not recognised'
}

@test "the gate sees totals, a history's last entry, skipped states and each baseline" {
    jq '. + [{name: "Reformat", timeMs: 5000, averageMs: 50, percentage: 90}]' fp32.profile.json >p.json
    fails_gate '--brief --baseline fp32.profile.json p.json' "name='total'"
    write a.csv KernelName,DurationNs k,10
    write b.csv KernelName,DurationNs k,10 extra,10
    fails_gate '--brief --baseline a.csv b.csv' "\+100%.*kernel='total'"
    head -n -2 history.tsv >earlier.tsv
    fails_gate '--brief --baseline earlier.tsv history.tsv' "model='large'"
    jq '.benchmarks[].states[] |= (.is_skipped = true | .summaries = null)' new.json >skipped.json
    fails_gate '--baseline old.json skipped.json' '4 missing'
    has '| 1048576 |'
    fails_gate '--brief --baseline old.json --baseline trace.json new.json trace.json' '1 worse.*new.json'
    reports '--brief --fail-over 5 --baseline old.json --baseline new.json new.json old.json'
}

@test "a table whose last rows are not its latest run is refused" {
    { head -n 1 history.tsv && tail -n +2 history.tsv | tac; } >reversed.tsv
    refuses 'benchreport --fail-over 5 --baseline history.tsv reversed.tsv' 'reversed.tsv: its last row'
    { head -n 5 history.tsv && head -n 1 history.tsv; } >crashed.tsv
    refuses 'benchreport --fail-over 5 --baseline history.tsv crashed.tsv' 'crashed.tsv: .*measured nothing'
}

@test "a table with no time or rate is left out of the gate, which cannot be empty" {
    write heat.csv gpu,temp a,70
    reports '--fail-over 5 --baseline heat.csv --baseline old.json heat.csv old.json'
    has 'The gate passed' 'Not in the gate, for lack of a time, a rate or a limit: heat.csv'
    refuses 'benchreport --fail-over 5 --baseline heat.csv heat.csv' 'heat.csv: a gate needs a time'
}

@test "the gate's options reach the kinds that have their columns" {
    mkdir a b
    cp old.json trace.json a && cp old.json trace.json b
    write a/s.csv model,host,time_ms,score m,h1,10,8
    write b/s.csv model,host,time_ms,score m,h2,10,4
    reports '--brief --baseline a --fail-over 5 -g model b'
    fails_gate '--brief --baseline a -g model -c score --higher score b' "\-50%.*score of"
    refuses 'benchreport --baseline a --fail-over 5 -g model -c scroe b' 'scroe: no input has such a column'
    reports '--brief --baseline old.json --fail-over 5 --threshold 30 new.json'
    has '4 same'
}

@test "one limits file serves all kinds, and is matched without the file's name" {
    runs a m=10 && runs b m=12
    cp old.json a && cp old.json b
    write limits match,fail_over '^m$,25' '^reduce,1'
    reports '--brief --baseline a --fail-over 5 --strict --limits <(cat limits) b'
    write limits match,fail_over '^m$,15' 'csv,inf'
    exits 1 'benchreport --brief --baseline a --fail-over 50 --limits limits b'
    grep -q 'limits:3: this limit matches nothing' ../err
    write limits match,fail_over '^m$,25'
    reports '--brief --baseline a --limits limits b'
    has 'The gate passed' 'Not in the gate, for lack of a time, a rate or a limit: b/old.json'
    write limits match,fail_over 'typo,1'
    exits 2 'benchreport --brief --baseline a --limits limits b'
    exits 1 'benchreport --brief --baseline a --fail-over 50 --strict --limits limits b'
    said 'limits:2: this limit matches nothing'
}

@test "--strict fails on what is unsure" {
    jq '.benchmarks |= .[:1]' old.json >a.json && jq '.benchmarks |= .[:1]' new.json >b.json
    reports '--brief --baseline a.json --fail-over 3 b.json'
    fails_gate '--brief --baseline a.json --fail-over 3 --strict b.json' '1 unsure'
}

@test "--strict fails on a reader's warning, and on a change that the gate leaves out" {
    jq '.meta.version.json = {major: 2, minor: 0, patch: 0, string: "2.0.0"}' old.json >future.json
    fails_gate '--brief --baseline old.json --strict future.json' '^nvb2tsv: .*version'
    runs a m=10 && runs b m=10
    write a/quality.csv model,score m,0.9
    write b/quality.csv model,score m,0.4
    fails_gate '--brief --baseline a --strict b' 'b/quality.csv: values changed that have no direction'
}

# trace FILE TRANSFER COMPUTE: 200 queries. COMPUTE is a jq expression of the query's number.
trace() {
    jq -n "[range(200) | {startComputeMs: ., h2dMs: $2, d2hMs: 0, computeMs: ($3)} | .latencyMs = .h2dMs + .computeMs]" >"$1"
}

@test "a trace fails on a p99 that is over 50% worse, and on compute time if transfers are not timed" {
    trace base.json 1 2
    trace tail.json 1 'if . % 20 == 0 then 5 else 2 end'
    fails_gate '--brief --baseline base.json tail.json' '\+100%.*latencyMs_p99'
    fails_gate '--brief --baseline base.json -c all tail.json' '\+100%.*latencyMs_p99'
    reports '--brief --baseline base.json --fail-over 150 tail.json'
    trace mild.json 1 'if . % 20 == 0 then 3 else 2 end'
    reports '--brief --baseline base.json --fail-over 5 mild.json'
    trace untimed.json 0 2.4
    fails_gate '--brief --baseline base.json untimed.json' '\+20%'
    has 'Only compute time is compared'
    trace copies.json 1.6 2
    fails_gate '--brief --baseline base.json copies.json' '\+20%.*latencyMs'
    reports '--brief --baseline base.json --fail-over 5 -c computeMs copies.json'
}

@test "NVBench's medians are compared only if both sides have them" {
    median() {
        jq --arg value "$1" '.benchmarks[].states[] |= if .summaries then .summaries += [{tag: "nv/cold/time/gpu/median",
            data: [{name: "value", type: "float64", value: $value}]}] else . end' old.json
    }
    median 1e-3 >a.json && median 2e-3 >b.json
    fails_gate '--brief --baseline a.json b.json' '4 worse.*\+100%'
    reports '--brief --baseline old.json --fail-over 5 b.json'
}

@test "an InfiniBench test that now crashes, is wrong, or has a slower series fails the gate" {
    cp -R results later
    jq '.result_code = 1 | .time = "2027-01-01 00:00:00" | del(.environment, .metrics)' \
        results/operator/add.4096_results.json >later/crash.json
    reports '--brief --baseline results --fail-over 5 --strict results'
    fails_gate '--brief --baseline results later' 'missing.*Add'
    jq -c . later/*/*.json >later/dump.jsonl
    reports '--brief --baseline later --fail-over 5 later'
    rm later/{crash.json,dump.jsonl}
    sed -i 's/,39.99/,399.9/' later/comm/allreduce.2gpu_latency.csv
    fails_gate '--brief --baseline results later' "\+900%.*point='1048576' metric='comm.latency'"
    cp -R results wrong
    sed -i 's/"PASS"/"FAIL"/' wrong/operator/add.4096_results.json
    fails_gate '--brief --baseline results --fail-over 500 --allow-missing wrong' 'Add.*accuracy_failures'
}

@test "profiler traces are compared by their kernels, or by their operators if they have none" {
    jq '.traceEvents |= map(if .cat == "kernel" and (.name | test("gemm")) then .dur *= 1.5 else . end)' ranks/rank0.json >slow.json
    fails_gate '--brief --baseline ranks/rank0.json slow.json' '\+50%.*gemm'
    echo '[{"ph": "X", "name": "parse", "ts": 0, "dur": 10, "pid": 1, "tid": 1}]' >a.json
    sed 's/10/13/' a.json >b.json
    fails_gate '--baseline a.json b.json' "\+30%.*name='parse'"
    refuses 'benchreport --fail-over 5 --baseline ranks/rank0.json b.json' 'no key'
}

@test "a comment is short, and its names mention nobody" {
    for side in 1 2; do
        { echo k,time_ms && seq 5000 | sed "s/.*/@user& #1 :fire:,$side/"; } >"$side.csv"
    done
    fails_gate '--brief --baseline 1.csv 2.csv' '5000 worse'
    has 'the first 10 of 5000 rows'
    (($(wc -c <../report) < 4000))
    gives "cmark-gfm -e table ../report | sed 's/<code>[^<]*<.code>//g' | grep -cE '@user|#1|:fire:' || :" 0
}

@test "the wording of the filters' messages changes no outcome" {
    mkdir bin
    cp "$BUILD/bin/benchreport" bin
    for tool in tcmp tplot tavg; do
        write "bin/$tool" '#!/bin/bash' "set -o pipefail; { $BUILD/bin/$tool \"\$@\" 2>&1 >&3 | tr a-z A-Z >&2; } 3>&1"
        chmod +x "bin/$tool"
    done
    write heat.csv gpu,temp a,70
    grep ✖ load.log >failed.log
    arguments='--fail-over 5 --baseline heat.csv --baseline old.json heat.csv old.json failed.log'
    agrees "bin/benchreport $arguments" "benchreport $arguments"
}

@test "the number of processes does not grow with the number of files" {
    for count in 3 30; do
        for i in $(seq "$count"); do
            runs "$count" "r$i=1"
            cp load.log "$count/$i.log" && cp old.json "$count/$i.json" && cp fp32.profile.json "$count/p$i.json"
        done
        # Every subshell and command of the script has a line of its own in bash's trace.
        write traced "PS4='\$BASHPID ' BASH_XTRACEFD=7" 'set -x'
        exits 0 "BASH_ENV=./traced benchreport --baseline $count $count 7>trace"
        grep -oE '^[0-9]+ ' trace | sort -u | wc -l >"processes-$count"
    done
    (($(cat processes-3) > 50 && $(cat processes-30) <= $(cat processes-3) + 10))
}

@test "the cookbook's CI step posts its comment and then fails, and posts nothing after an error" {
    mkdir bin
    write bin/gh '#!/bin/sh' 'grep -o "gate [a-z]*" comment.md | head -n 1'
    chmod +x bin/gh
    PATH=$PWD/bin:$PATH
    exits 1 'sh comment.sh old.json new.json'
    printed 'gate failed'
    gives 'sh comment.sh old.json old.json' 'gate passed'
    refuses 'sh comment.sh old.json absent.json' 'cannot open'
}

@test "a broken file in an InfiniBench tree stops the gate, because it may be the newest run" {
    cp -R results later
    head -c 200 results/operator/add.4096_results.json >later/operator/newest.json
    exits 2 'benchreport --brief --baseline results --fail-over 5 later'
    grep -q 'newest.json.*cut off' ../err
    printed
}

@test "a baseline that is one file is also the partner of a run that crashed" {
    mkdir logs
    cp load.log logs/a.log
    echo 'Segmentation fault' >logs/b.log
    refuses 'benchreport --brief --baseline load.log --fail-over 5 logs' 'logs/b.log: it has a partner'
    mkdir json
    cp old.json json
    echo '{"name": "app"}' >json/package.json
    reports '--brief --baseline old.json --fail-over 5 json'
    : >json/crashed.json
    refuses 'benchreport --brief --baseline old.json --fail-over 5 json' 'json/crashed.json: it has a partner'
}

@test "a file may have the name of a missing value" {
    mkdir a b
    for name in NA nan '[1]'; do
        cp old.json "a/$name"
        cp new.json "b/$name"
    done
    fails_gate '--brief --baseline a b' '3 worse'
}

@test "rows that differ only in a column 'file' cannot hide a regression as noise" {
    write a.csv file,time_ms x,10 y,100
    write b.csv file,time_ms x,20 y,50
    exits 2 'benchreport --brief --baseline a.csv --fail-over 5 b.csv'
    grep -q "cannot judge .* differ in 'file'" ../err
    fails_gate '--brief -g file --baseline a.csv b.csv' '\+100%'
    fails_gate '--brief --strict --history h.tsv b.csv' 'pooled as samples'
}
