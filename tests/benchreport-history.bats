#!/usr/bin/env bats
# benchreport --history
# shellcheck disable=SC2016 # commands are expanded where they run

load helpers
load benchreport

# past NIGHTS BENCHMARK METRIC VALUE UNIT: appends steady nights of night.csv to history.tsv.
past() {
    [[ -e h.tsv ]] || write h.tsv 'date\tresult_file\tbenchmark\tmetric\tvalue\tunit\tstatus'
    for day in $(seq -w 10 "$((9 + $1))"); do
        printf '2026-01-%s\tnight.csv\t%s\t%s\t%s\t%s\tok\n' "$day" "${@:2}"
    done >>h.tsv
}

@test "a run appends its figures as a long table, with one date" {
    write night.csv model,gpu,time_ms a,h100,1 a,h100,2 a,h100,9 b,h100,4
    reports '--history h.tsv --set commit=c1 --set date=2026-03-01 --fail-over 5 night.csv fp32.profile.json'
    has 'The gate passed' 'Runs up to 2026-03-01: 1. Changes: none'
    gives 'sed -n "1,3p; \$p" h.tsv' 'date\tcommit\tresult_file\tbenchmark\tmetric\tvalue\tunit\tstatus' \
        '2026-03-01\tc1\tnight.csv\ta h100\ttime_ms\t2\tms\tok' '2026-03-01\tc1\tnight.csv\tb h100\ttime_ms\t4\tms\tok' \
        '2026-03-01\tc1\tfp32.profile.json\ttotal\taverageMs\t4\tms\tok'
    reports '--brief --history now.tsv trace.json results'
    gives "tail -n +2 now.tsv | cut -f 1 | uniq | grep -cE '^$(date -u +%Y)-..-..T..:..:..Z\$'" 1
    gives 'grep trace.json now.tsv | cut -f 4' latencyMs_median latencyMs_p99 computeMs_median
    gives 'tstep now.tsv | wc -l' 1
}

@test "runs in quick succession are separate entries" {
    write night.csv model,time_ms a,1
    gives 'for _ in 1 2 3; do benchreport --brief --history h.tsv night.csv >/dev/null; done; cut -f 1 h.tsv | uniq | wc -l' 4
}

@test "a regression fails every night with a chart, until the limits accept it" {
    past 12 large time_ms 10 ms
    write night.csv model,time_ms large,14
    for day in 1 2 3 4; do
        fails_gate "--history h.tsv --set date=2026-02-0$day night.csv" "large.*at 2026-02-01.*\+40%"
    done
    has 'Worst: +40% since 2026-02-01 in large time_ms' '| step | 2026-02-01 | 10 ms | 14 ms |' '## Trends' 'large: time_ms'
    write limits match,measure,fail_over,since '^large$,time_ms,5,2026-02-04'
    reports '--brief --history h.tsv --set date=2026-02-05 --limits limits night.csv'
}

@test "the summary names the file that changed, and the measures that are not gated" {
    past 12 large time_ms 10 ms
    write night.csv model,time_ms,memory_mb large,14,80
    write other.csv model,time_ms large,3
    fails_gate '--brief --history h.tsv night.csv other.csv' '\+40%'
    has 'in night.csv large time_ms' 'Not gated in Table: memory_mb'
}

@test "memory and --higher keep their direction in the history" {
    past 8 m peak_mem_mb 100 MB
    write night.csv model,peak_mem_mb m,200
    fails_gate '--brief --history h.tsv night.csv' '\+100%'
    rm h.tsv && past 8 m score 100 ''
    write night.csv model,score m,50
    fails_gate '--brief --history h.tsv --higher score night.csv' '\-50%'
}

@test "a crashed benchmark and a damaged file fail for as long as they last" {
    mkdir out
    write out/night.csv model,time_ms,status a,1,ok b,1,ok
    cp new.json out
    job='--brief --history h.tsv out --set date=2026-02'
    reports "$job-01" && reports "$job-02"
    write out/night.csv model,time_ms,status a,1,ok b,,fail
    for day in 03 04 05; do
        fails_gate "$job-$day" "benchmark='b'.*2026-02-03"
    done
    write out/night.csv model,time_ms,status a,1,ok b,1,ok
    : >out/new.json
    for day in 06 07 08; do
        exits 1 "benchreport --fail-over 5 $job-$day"
        grep -q 'new.json.*2026-02-06' ../err
    done
}

@test "a run that cannot be added leaves the history as it was" {
    past 3 m time_ms 1 ms
    cp h.tsv kept
    write night.csv model,time_ms
    refuses 'benchreport --history h.tsv night.csv' 'measured nothing'
    write night.csv model,time_ms,status m,1,fail
    refuses 'benchreport --history h.tsv night.csv' 'measured nothing'
    write night.csv model,time_ms m,1
    refuses 'benchreport --history h.tsv --set gpu=a night.csv' 'h.tsv: its columns are not those of this run'
    refuses 'benchreport --history h.tsv -o h.tsv night.csv' 'also the output'
    refuses 'benchreport --history h.tsv --baseline night.csv night.csv' 'not both'
    gives 'cmp h.tsv kept'
}

@test "a full disk or a kill while the history is written leaves the old one whole" {
    for i in {1..200}; do past 20 "benchmark-$i" time_ms 1 ms; done
    cp h.tsv kept
    write night.csv model,time_ms benchmark-1,1
    exits 2 "ulimit -f $(($(wc -c <h.tsv) / 1024)); benchreport --history h.tsv night.csv"
    said 'File too large'
    gives 'cmp h.tsv kept'
    # This tcalc is given half of the new history, and is then killed with the script.
    mkdir bin && cp "$BUILD/bin/benchreport" bin
    write bin/tcalc '#!/bin/bash' "[[ \" \$* \" == *' -o h.tsv '* ]] || exec $BUILD/bin/tcalc \"\$@\"" \
        "{ head -n 3000 \"\${*: -1}\"; kill -KILL 0; } | $BUILD/bin/tcalc -o h.tsv"
    chmod +x bin/tcalc
    exits 0 'set -m; bin/benchreport --history h.tsv night.csv & wait $!; echo $?'
    printed 137
    gives 'cmp h.tsv kept'
    reports '--brief --history h.tsv night.csv'
}

@test "jobs that share a history lose no rows, and each is judged by its own" {
    write night.csv model,time_ms a,1 b,2
    gives 'for job in {1..6}; do benchreport --brief --history h.tsv --set gpu=g$job night.csv >$job.md & done
        for _ in {1..6}; do wait -n || exit; done; tail -n +2 h.tsv | cut -f 2,4 | sort -u | wc -l' 12
    reports '--brief --history h.tsv --set gpu=g1 --set date=2099-01-01 --fail-over 5 night.csv'
}

@test "the cookbook's cron line is silent until a night is worse" {
    mkdir -p bench/out
    git -C bench init -q
    git -C bench -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first
    write bench/all.tsv 'date\tcommit\tresult_file\tbenchmark\tmetric\tvalue\tunit\tstatus' \
        2020-01-1{1..9}'\tc0\tt.csv\tm\ttime_ms\t10\tms\tok'
    night="env -i HOME=$PWD PATH=$BUILD/bin:/usr/bin:/bin sh -c \"\$(tail -n 1 report.cron | cut -d ' ' -f 6-)\""
    write bench/run.sh 'printf "k,time_ms\\nm,10\\n" >out/t.csv'
    gives "$night"
    sed -i s/10/20/ bench/run.sh
    exits 1 "$night"
    said "commit $(git -C bench rev-parse --short HEAD): 10 ms to 20 ms"
    grep -q '<svg' bench/report.html
}

@test "a run that the gate cannot judge gets a warning, which fails --strict" {
    past 8 m time_ms 10 ms
    cp h.tsv kept
    write night.csv model,time_ms m,14
    fails_gate '--brief --strict --history h.tsv --set date=2026-01-17 night.csv' 'earlier run has the date 2026-01-17'
    reports '--brief --strict --fail-over 5 --history builds.tsv --set build=1 night.csv'
    exits 0 'benchreport --brief --fail-over 5 --history builds.tsv --set build=2 night.csv'
    said 'compared with nothing: build=2'

    cp kept h.tsv
    write night.csv date,model,time_ms 2026-02-01T01:00:00,other,99 2026-02-01T01:05:00,m,10
    fails_gate '--brief --strict --history h.tsv night.csv' "last 'date'.*left out: 1"

    cp kept h.tsv
    write night.csv model,time_ms,status m,10,ok m,,fail m,,fail
    fails_gate '--brief --strict --history h.tsv night.csv' 'failed runs in Table: 2'

    cp kept h.tsv
    runs out 1-night=10
    : >out/2-night.csv
    fails_gate "--brief --strict --history h.tsv --from-name '-(?<name>.*)' out" '2-night.csv: it cannot be read'
}

@test "keys that read alike when they are joined are refused" {
    write night.csv model,gpu,time_ms 'a b,c,1' 'a,b c,100'
    refuses 'benchreport --history h.tsv night.csv' "both be 'a b c'"
}
