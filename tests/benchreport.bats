#!/usr/bin/env bats
# benchreport's sections, its page and its output. Its gates have files of their own.
# shellcheck disable=SC2016 # hostile names hold dollars and backquotes

load helpers
load benchreport

@test "a trace gives statistics and two charts, after its warm-up" {
    jq -n '[range(4) | {startComputeMs: (. * 100), computeMs: 1, latencyMs: [90, 1, 2, 6][.]}]' >t.json
    reports '--start 50 t.json'
    has 'From t.json' 'from 50 ms on: 3' '| latency | 2 ms | 3 ms | 5.2 ms | 5.92 ms | 1 ms | 6 ms |' \
        'Latency over time' 'Distribution of latency'
    lacks '90 ms'
}

@test "a layer profile gives its slowest layers, as bars and as a table" {
    reports fp32.profile.json
    has 'Slowest layers' '# 2 ms' '| block1/Conv | 2 ms |' '| stem/Conv + stem/Relu | 1.2 ms |'
}

@test "an NVBench result gives a table and a chart for each benchmark" {
    reports new.json
    has '## NVBench: copy, reduce' 'gpu_time (µs)' '# 240 µs' '### copy' '| 1048576 | 10.4 µs |' \
        '### reduce' '| F32 | 240 µs |' 'Skipped states: 1' 'Too little precision'
}

@test "a log gives its pivot, with winners and failures, even if all failed" {
    reports load.log
    has '| **large-70B-Q4_K_M** | ⚠️ Fail | 14.73 s | 🏆 **rocm** |' 'Load time'
    grep ✖ load.log >failed.log
    reports failed.log
    has '⚠️ Fail' 'Chart of Load time: no row has a value to plot.'
}

@test "logs of one kind stand side by side, named by file or by --from-name, with crashes" {
    mkdir logs
    for run in 'big__rocm 20.5' 'big__vulkan 30.5' 'small__rocm 90.5'; do
        write "logs/${run% *}.log" '| model | size | params | backend | ngl | test | t/s |' '| --- | --- | --- | --- | --- | --- | --- |' \
            "| ${run%%__*} | 1 GiB | 7 B | GPU | 99 | tg128 | ${run#* } ± 0.10 |"
    done
    reports logs
    has '## llama-bench: big, small' 'From 3 files' '| big__rocm.log | big__vulkan.log | small__rocm.log |'
    echo 'Segmentation fault' >logs/small__vulkan.log
    reports "--from-name '(?<name>.*)__(?<env>\\w+)' logs"
    has 'Failed runs: 1' '| rocm | vulkan |' '| 20.5 tokens/s | 30.5 tokens/s | 🏆 **vulkan** |' '**small**' '⚠️ Fail' \
        'not read' small__vulkan.log
}

@test "a kernel CSV gives its top kernels, and a workload its system and panels too" {
    reports 'kernels.csv after'
    has '## Kernels' 'Total time of the top kernels' '| 1.276 ms |' '## Kernels and counters' '| 593.9 µs |' \
        '<summary>System</summary>' '| gpu_arch | gfx90a |' '| **L2-Fabric Read BW** | 246.7 GB/s |'
}

@test "profiler traces, Nsight Compute and the presets of both readers each get a section" {
    reports 'ranks ncu-after.csv go-bench.txt harness/gbench.json'
    has '## Profiler trace' '| rank0.json | 0 | 0 | 3.52 ms | 1.788 ms |' '### Operators' aten::mm '### Kernels' gemm \
        '## Nsight Compute' '| 311.7 µs |' '## go: BenchmarkEncode-8' '| 412 ns |' '⚠️ Fail' '## gbench JSON'
}

@test "InfiniBench gives each test's newest run, then all runs, and older failures only with --all" {
    jq '.result_code = 1 | .time = "2020-01-01 00:00:00" | .run_id = "add.old"' \
        results/operator/add.4096_results.json >results/old.json
    reports results
    has 'Failed runs: 2' 'newest run of each test' '⚠️ Fail' '| 64 µs |' '| 625 µs |' Operators comm.latency \
        'Runs, the newest first: 4' '| 562.5 µs |' 'Config and environment' '| config.inputs.0.dtype | float16 |'
    lacks add.old
    reports '--all --log-y results'
    has 'Runs, the newest first: 6' add.old '| error_msg | CUDA out of memory |'
}

@test "a history is drawn along its dates, and a long table is shown as its medians" {
    reports history.tsv
    has '| 2026-01-05 | large | 29.2 ms |' 'latency (ms)' '2026-01-03' date
    { echo k,time_s && seq 1001 | sed 's/^/a,/'; } >long.csv
    reports long.csv
    has '| 501 s |' '| a | 100 s |' 'the first 100 of 1001 rows'
    lacks '| 101 s |'
    head -n 1 long.csv >bare.csv
    reports bare.csv
    has 'It has no rows.'
}

@test "a folder gives all that it holds, and lists what is unknown, damaged, a FIFO or a loop" {
    mkdir -p all/deep all/.hidden
    cp -R trace.json results before all
    gzip <new.json >all/deep/packed
    cp load.log all/.hidden
    echo hello >all/notes.txt
    head -c 900 old.json >all/cut.json
    mkfifo all/pipe.csv
    ln -s . all/loop
    printf 'k,time_s\nk,1\n' >all/summary.tsv
    exits 0 'benchreport all'
    said '^infini2tsv: all/cut.json'
    tr -s ' ' <../out >../report
    gives "grep '^## ' ../report | sort" '## Files that were not read' '## InfiniBench: Matmul, Add, AllReduce' \
        '## Kernels and counters' '## Latency of queries' '## NVBench: copy, reduce' '## Table'
    has 'Not read: all/cut.json and 3 more' '| all/cut.json | nvb2tsv: all/cut.json:' all/loop all/notes.txt all/pipe.csv
}

@test "a folder may hold links, packed trees and the report itself" {
    mkdir all
    cp -R results runs.tsv all
    gzip all/results/*/*.json
    ln -s ../after all/linked
    gives "benchreport -o all/r.md all && benchreport -o all/r.md all && grep '^## ' all/r.md | sort" \
        '## InfiniBench: Matmul, Add, AllReduce' '## Kernels and counters' '## Table: small, large'
}

@test "pipes are read, and messages name them" {
    agrees 'benchreport <new.json | grep -v ^From' 'benchreport new.json | grep -v ^From'
    refuses 'head -c 900 trace.json | benchreport' '^trace2csv: stdin:[0-9]+: '
}

@test "a warning about the data is on the page" {
    write k.csv Kernel_Name,Start_Timestamp,End_Timestamp k,1.62068E+14,1.62069E+14
    exits 0 'benchreport k.csv | head -n 8 | grep -c "lost digits"'
    said '^kerntop: k.csv:2: .*lost digits'
    printed 1
}

@test "an error names its cause, and leaves the earlier report and no other file" {
    echo earlier >r.html
    echo 'just words' >notes.txt
    head -c 900 new.json >cut.json
    write text.csv k,time_s a,1 b,slow
    mkdir empty
    refuses 'benchreport -o r.html load.log notes.txt' '^benchreport: notes.txt: not a known trace'
    refuses 'benchreport -o r.html load.log cut.json' '^nvb2tsv: cut.json:[0-9]+: '
    refuses 'benchreport -o r.html text.csv' "text.csv:3: 'slow'"
    refuses 'benchreport -o r.html absent' 'absent: cannot open'
    refuses 'benchreport -o r.html empty' 'empty: nothing in this folder'
    refuses 'benchreport -o runs.tsv runs.tsv' 'also the output'
    refuses 'benchreport --fail-over 5 new.json' 'needs --baseline'
    refuses 'benchreport --base old.json new.json' "unknown option '--base'.* --baseline"
    refuses 'benchreport new.json >&-' 'stdout: cannot write'
    gives 'cat r.html; find . "$TMPDIR" -name "*benchpipe-*"' earlier
}

@test "-o reaches the disk before it replaces the old report, or overwrites a mount point" {
    mkdir bin && cp "$BUILD/bin/benchreport" bin
    echo earlier >r.md
    write bin/sync '#!/bin/sh' 'cat r.md "$1" >flushed'
    chmod +x bin/sync
    gives 'bin/benchreport -o r.md runs.tsv; head -n 2 flushed' earlier '# Benchmark report'
    # Renaming onto a mount point fails.
    write bin/mv '#!/bin/sh' 'exit 1'
    chmod +x bin/mv
    seq 100000 >mounted.md
    gives 'bin/benchreport -o mounted.md runs.tsv; cmp r.md mounted.md; find . -name ".benchpipe-*"'
}

@test "the report and the history may be bind mounts" {
    unshare -rm true || skip 'this system does not let a user mount'
    touch page history inner-page inner-history
    gives "unshare -rm sh -ec 'mount --bind page inner-page; mount --bind history inner-history
        for day in 1 2; do benchreport --history inner-history --set date=2026-01-0\$day -o inner-page load.log; done'"
    gives 'grep -o ": 2. Changes" page; wc -l <history; cat inner-*' ': 2. Changes' 7
}

@test "a gnuplot that fails is an error, and one that is absent costs only the charts" {
    mkdir bin
    printf '#!/bin/sh\nexit 3\n' >bin/gnuplot
    chmod +x bin/gnuplot
    refuses 'PATH=$PWD/bin:$PATH benchreport runs.tsv' "cannot draw 'Table: small, large': .*status 3"
    rm bin/gnuplot
    find /usr/bin/ /bin/ -maxdepth 1 ! -type d ! -name 'gnuplot*' -exec ln -sf -t bin {} +
    exits 0 "PATH=\$PWD/bin $BUILD/bin/benchreport --format html runs.tsv | grep -oE '<(svg|table)'"
    said 'gnuplot is not installed'
    printed '<table'
}

@test "HTML is one file that loads nothing, and each link and id is its own" {
    reports '-o all.HTML trace.json new.json load.log results'
    gives 'grep -c "src=\|href=.http\|<?xml\|url(.\?http\|@import" all.HTML || :' 0
    gives "grep -oE ' id=.[^ >]+' all.HTML | sort | uniq -d"
    agrees "grep -oP '<a href=\"#\\K[^\"]+' all.HTML" "grep -oP '<h2 id=\"\\K[^\"]+' all.HTML"
}

hostile_files() {
    export NAME='#<img src=x>`touch x`$(touch x)"'\''*_a_*'
    mkdir tree
    printf 'model\ttime_s\n%s\t1\nb\t2\n' "$NAME" >"$NAME.tsv"
    jq --arg name "$NAME" '.benchmarks[0].name = $name' new.json >named.json
    jq --arg name "$NAME" '.run_id = $name | .metrics[0].name = $name' \
        results/operator/add.4096_results.json >tree/r.json
}

# holds_name TAG...: in the HTML on standard input, each kind of element has the hostile name as text.
holds_name() {
    sed 's/<[a-z]/\n&/g' | sed "s/&lt;/</g; s/&gt;/>/g; s/&quot;/\"/g; s/&#39;/'/g; s/&amp;/\\&/g" |
        grep -F -- "$NAME" >../named
    for tag; do
        grep -qE "^<($tag)[ >]" ../named || fail "no <$tag> holds the name" || return
    done
}

@test "hostile names come out as the same text" {
    hostile_files
    reports '--format html --title "$NAME" "$NAME.tsv" named.json tree'
    lacks '<img'
    holds_name title h1 h2 p td summary 'text|tspan' <../out
    reports '--title "$NAME" "$NAME.tsv" named.json tree'
    cmark-gfm --unsafe -e table ../out >../report
    lacks '<img'
    holds_name h1 h2 h3 p td <../report
    [[ ! -e x ]]
}

@test "in Chromium, tables sort by value and filter, and names stay text" {
    browser=$(command -v chromium chromium-browser | head -n 1)
    [[ -n $browser ]] || skip 'Chromium is not installed'
    write t.csv k,time_s b10,2 b2,0.0009 '<img src=x>,0.03' e, f,5e-8 g,11 h,0.4 i,3 j,1
    benchreport -o page.html t.csv
    cat >>page.html <<'END'
<script>
const keys = () => [...document.querySelector("tbody").rows].filter(row => !row.hidden).map(row => row.cells[0].textContent);
const [key, time] = document.querySelectorAll("th"), filter = document.querySelector("input"), seen = [];
for (const header of [time, time, key]) { header.click(); seen.push(keys()); }
for (const words of ["B MS", "<img", "b"]) { filter.value = words; filter.dispatchEvent(new Event("input")); seen.push(keys()); }
seen.push([document.images.length, performance.getEntriesByType("resource").length]);
document.body.textContent = seen.map(row => "\nseen " + row.join(" ")).join("") + "\n";
</script>
END
    flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync "--user-data-dir=$PWD/profile")
    ((EUID)) || flags+=(--no-sandbox)
    timeout 100 "$browser" "${flags[@]}" --dump-dom "file://$PWD/page.html" >../report 2>../err 3>&-
    gives "sed -n 's/&lt;img src=x&gt;/IMG/; s/^seen //p' ../report" 'f b2 IMG h j b10 i g e' 'g i b10 j h IMG b2 f e' \
        'IMG b2 b10 e f g h i j' '' IMG 'b2 b10' '0 0'
}
