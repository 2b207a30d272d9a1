#!/usr/bin/env bats

load helpers

# is FILE KIND READER
is() {
    gives "benchid --no-header $1" "$1\t$2\t$3"
}

@test "each kind of file gets a reader that accepts it" {
    sqlite3 nsys.db 'create table StringIds(id, value); insert into StringIds values(1, "k");
        create table CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, correlationId, demangledName);
        insert into CUPTI_ACTIVITY_KIND_KERNEL values(1, 5, 0, 1, 1)'
    echo '{"results": [{"command": "true", "mean": 1}]}' | gzip >packed
    while read -r path kind reader; do
        is "$path" "$kind" "$reader"
        exits 0 "$reader $path"
    done <<'END'
trace.json trtexec-trace trace2csv
fp32.profile.json trtexec-profile trace2csv
new.json nvbench nvb2tsv
packed hyperfine json2tsv --preset hyperfine
load.log loadtime logavg --preset loadtime
ranks/rank0.json chrome-trace tracetop
kernels.csv kernels kerntop
nsys.db profiler-database kerntop
ncu-before.csv ncu ncu2tsv
before workload pmc2tsv
results infinibench infini2tsv
runs.tsv table tcalc
END
    gives 'benchid --no-header <new.json' 'stdin\tnvbench\tnvb2tsv'
}

@test "the words of a format do not identify a file" {
    echo '{"keywords": ["benchmarks", "traceEvents", "latencyMs", "testcase"]}' >words.json
    echo '{"benchmarks": "none", "traceEvents": 3, "n": [1]}' >types.json
    write notes 'Kernel_Name is a column' 'and so is Start_Timestamp'
    sqlite3 other.db 'create table kernels_of_corn(x)'
    printf '\x28\xb5\x2f\xfd....' >packed.zst
    : >empty
    for file in words.json types.json notes other.db packed.zst empty; do
        is "$file" unknown ''
    done
    write t.csv name,duration_ms a,1
    is t.csv table tcalc
}

@test "a log is found after a long start, and a cut file keeps its kind" {
    { yes 'loading tensors' | head -n 100000 && cat load.log; } >long.log
    is long.log loadtime 'logavg --preset loadtime'
    head -c 2000 new.json >cut.json
    is cut.json nvbench nvb2tsv
}

@test "a folder lists each item once, and opens no FIFO" {
    mkdir -p all/sub all/.git all/new.json-bin
    cp -R results before new.json all
    cp runs.tsv all/sub/results_1.csv
    cp runs.tsv all/sub/notes.txt
    cp load.log all/.git
    touch all/new.json-bin/0.bin
    mkfifo all/pipe.csv
    ln -s .. all/sub/loop
    ln -s absent all/broken
    gives 'benchid --header all' 'path\tkind\treader\theader' 'all/before\tworkload\tpmc2tsv\t' \
        'all/broken\tunknown\t\t' 'all/new.json\tnvbench\tnvb2tsv\t' 'all/pipe.csv\tunknown\t\t' \
        'all\tinfinibench\tinfini2tsv\t' 'all/sub/loop\tunknown\t\t' 'all/sub/notes.txt\tunknown\t\t' \
        'all/sub/results_1.csv\ttable\ttcalc\tmodel gpu latency_ms tokens_per_s'
    refuses 'benchid absent' 'absent: cannot open: No such file'
}

@test "files that cannot be decoded do not use up file descriptors" {
    mkdir all
    for i in {1..40}; do printf 'PK\3\4' >"all/$i.zip"; done
    cp trace.json all/z
    gives '(ulimit -n 20 && benchid --no-header all) | tail -n 1' 'all/z\ttrtexec-trace\ttrace2csv'
}

@test "a reader names the right reader for a file that is not its own" {
    for tool in trace2csv kerntop tracetop ncu2tsv json2tsv pmc2tsv infini2tsv; do
        exits 2 "$tool new.json"
        said 'this is NVBench output.* read it with nvb2tsv$'
        exits 2 "$tool load.log"
        tail -n 1 ../err | grep -q 'read it with logavg --preset loadtime$'
    done
    refuses 'nvb2tsv load.log' 'load.log:1: .*read it with logavg --preset loadtime$'
    exits 1 'logavg --preset go trace.json'
    said 'no line matches.*read it with trace2csv$'
    head -c 2000 new.json >cut.json
    exits 2 'nvb2tsv cut.json'
    said 'cut off$'
    printf 'SQLite format 3\0' >cut.db
    refuses 'tracetop --timeline cut.db' 'cut.db: [^;]*$'
}

@test "memory does not grow with the files that are tried and refused" {
    mkdir all
    for i in {1..600}; do
        printf 'k,x_ms\na,1\n' >"all/$i.csv"
        printf 'PK\3\4\0\0' >"all/$i.zip"
        printf 'a\0b\n' >"all/$i.tsv"
    done
    { echo '{"a": [' && seq -s , 3000; } | gzip >whole.gz
    head -c 3000 whole.gz | tee all/{1..100}.json.gz >/dev/null
    stays_within 6 : 'benchid --no-header --format csv -o listed all'
    gives 'cut -d , -f 2 listed | sort | uniq -c | tr -s " "' ' 600 table' ' 1300 unknown'
}
