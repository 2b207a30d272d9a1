#!/usr/bin/env bats
# tavg --partial, --shard and --merge.

load helpers

JOB='-w w -a count,sum,mean,min,max,first,last,stdev,ci95,geomean,median,p90,iqr'

# random_table SEED ROWS: keys that need escapes, missing cells and a large offset.
random_table() {
    awk -v seed="$1" -v rows="$2" 'BEGIN {
        srand(seed); print "k\tx\tbig\tw"; split("a|b\\tc|d\\\\|end|group", keys, "|")
        while (rows--)
            printf "%s\t%s\t%.2f\t%d\n", keys[1 + int(rand() * 5)], rand() < 0.2 ? "" : rand() * 50,
                1e9 + rand(), rand() * 4
    }'
}

@test "any split of any input merges to the answer of one run" {
    for seed in {1..12}; do
        random_table "$seed" $((seed * seed * 9)) >t.tsv
        rm -f part-*
        awk -v seed="$seed" '
            function start() { file = sprintf("part-%03d", ++count); print header >file }
            NR == 1 { srand(seed); header = $0; start(); next }
            { while (count < 9 && rand() < 0.5 / seed ^ 2) start(); print >file }' t.tsv
        nearly_agrees "for part in part-*; do tavg --partial $JOB \$part; done | tavg --merge $JOB" "tavg $JOB t.tsv"
    done
}

@test "GNU parallel spreads a file over jobs" {
    random_table 1 20000 >t.tsv
    nearly_agrees "HOME=\$PWD parallel --will-cite -k --pipepart --header : --block 100k -a t.tsv tavg --partial $JOB |
        tavg --merge $JOB" "tavg $JOB t.tsv"
}

@test "partials may be separate, compressed, merged in stages, or without rows" {
    tavg --partial -a median runs.tsv | gzip >whole.gz
    head -n 1 runs.tsv | tavg --partial -a median >empty
    agrees 'tavg --merge --partial -a median empty whole.gz empty | tavg --merge -a median - whole.gz' \
        'tavg -a median runs.tsv runs.tsv'
}

@test "a stored partial of version 1 still merges" {
    gives "tavg --merge -g k -w w -a count,mean,min,last,stdev,geomean,median $ROOT/tests/stored/version-1.partial" \
        'k\tx_count\tx_mean\tx_min\tx_last\tx_stdev\tx_geomean\tx_median' \
        'a\\tb\t3\t4\t1\t16\t7.93725393319\t4\t4' 'c\t0\t\t\t\t\t\t'
}

@test "--skip-bad is counted once, by the merge" {
    exits 0 "printf 'x\n1\n?\n' | tavg --partial --skip-bad >p && tavg --merge --skip-bad p p"
    printed x 1
    said 'skipped 2 cells'
}

@test "a partial cut at any byte is an error" {
    printf 'k,x\na,1\nb,2\n' | tavg --partial -a median >whole
    for ((size = 0; size < $(wc -c <whole); size++)); do
        refuses "head -c $size whole | tavg --merge -a median" '^tavg: stdin'
    done
    refuses '(head -n 6 whole; cat whole) | tavg --merge -a median' 'stdin:7: .*cut off'
}

@test "other options, columns or versions, and windows, are errors" {
    tavg --partial -a max runs.tsv >p
    seq 3 | tavg --partial -a max >q
    refuses 'tavg --merge -a min p' "p:2: .*other options: '-a max', but this run has '-a min'"
    refuses 'tavg --merge -a max --where gpu=a100 p' 'other options'
    refuses 'tavg --merge -a max p q' 'q:5: .*different columns'
    refuses "sed '1s/2/3/' p | tavg --merge -a max" "stdin:1: .*version '3'"
    refuses 'tavg --merge runs.tsv' 'runs.tsv:1: not the start of a partial'
    refuses 'tavg --partial -n 2 runs.tsv' 'window'
}

@test "a stored partial of version 2 still merges, alone and with version 1" {
    local merge='tavg --merge -g k -w w -a count,mean,min,last,stdev,geomean,median'
    local header='k\tx_count\tx_mean\tx_min\tx_last\tx_stdev\tx_geomean\tx_median'
    cp "$ROOT"/tests/stored/version-[12].partial .
    gives "$merge version-2.partial" "$header" \
        'a\\tb\t3\t2.75\t0.5\t8\t3.9686269666\t2\t2' 'd\t1\t1e+300\t1e+300\t1e+300\t\t1e+300\t1e+300'
    gives "cat version-1.partial version-2.partial | $merge | cut -f 1,2,4,5,8 | sed 1d" \
        'a\\tb\t6\t0.5\t8\t3' 'c\t0\t\t\t' 'd\t1\t1e+300\t1e+300\t1e+300'
    gives "tavg --merge -a median --no-header $ROOT/tests/stored/version-2-long-block.partial" 51
}

@test "packing loses no bit of a value, and is compact" {
    local job="-g k -a p0,p1,p25,p50,p77,p100 --digits 17"
    awk 'BEGIN {
        srand(1); print "k\tx\nends\t-inf\nends\t1\nends\tinf\nzero\t-0\nzero\t0\ntiny\t5e-324"
        for (i = 0; i < 1500; i++)
            printf "short\t%g\nlong\t%.17g\nwide\t%g\nwhole\t%.0f\n", rand() - 0.5, rand() - 0.5,
                (rand() - 0.5) * 10 ^ int(rand() * 600 - 300), 2 ^ 53 + (i - 750) * 2
    }' >t.tsv
    agrees "tavg --partial $job t.tsv | tavg --merge --partial $job | tavg --merge $job" "tavg $job t.tsv"
    awk 'BEGIN { srand(1); while (i++ < 100000) printf "%g\n", 1 + 99 * rand() }' | tavg --partial -a median >p
    (($(wc -c <p) < 420000))
}

@test "partials of over a million values merge to the exact percentiles" {
    awk 'BEGIN { print "k\tx"; while (i < 1500001) print "g" i % 3 "\t" i++ * 7919 % 1500001 }' >t.tsv
    local job='-a p0,p10,median,p100'
    agrees "$(shards t.tsv 3 "$job") | tavg --merge $job | sed 1d | sort" \
        'LC_ALL=C datamash -s --header-in -g 1 min 2 perc:10 2 median 2 max 2 <t.tsv'
}

@test "a partial with any byte changed is an error, but CRLF is not" {
    printf 'k,x\na,1\na,2.5\n' >t.csv
    tavg --partial --shard 1/1 -a median t.csv >whole
    for ((i = 0; i < $(wc -c <whole); i++)); do
        { head -c "$i" whole; tail -c "+$((i + 1))" whole | head -c 1 | tr '7\000-\377' '87'; } >damaged
        tail -c "+$((i + 2))" whole >>damaged
        cmp -s whole damaged || refuses 'tavg --merge -a median damaged' '^tavg: damaged:[0-9]+: '
    done
    gives "sed 's/\$/\r/' whole | tavg --merge -a median" 'k\tx_median' 'a\t1.75'
}

# shards FILE N [JOB [INDEXES]]: the command that prints the partials of these shards, or of all.
shards() {
    echo "for i in ${4:-\$(seq $2)}; do tavg --partial --shard \$i/$2 $3 $1 || exit; done"
}

@test "any number of shards of any layout merges to the answer of one run" {
    random_table 3 300 >t.tsv
    mdtable --format jsonl t.tsv >t.jsonl
    { printf '\357\273\277Title,,,\n'; mdtable --format csv t.tsv; echo; mdtable --format csv t.tsv; } >t.csv
    sed 's/$/\r/' t.csv | head -c -2 >crlf.csv
    tr '\n' '\r' <t.tsv >cr.tsv
    head -n 2 t.tsv >one.tsv
    for file in t.tsv t.jsonl t.csv crlf.csv cr.tsv one.tsv; do
        for count in 1 2 13; do
            nearly_agrees "$(shards "$file" "$count" "$JOB") | tavg --merge $JOB" "tavg $JOB $file"
        done
    done
    seq 20 >plain
    gives "$(shards plain 70 '-a count,sum') | tavg --merge -a count,sum --no-header" '20\t210'
    agrees "$(shards runs.tsv 3 '--where gpu=h100') | tavg --merge --where gpu=h100" \
        'tavg --where gpu=h100 runs.tsv'
}

@test "a shard's error names the line in the whole file" {
    { echo x_ms; seq 50000; echo oops; } >t.tsv
    refuses 'tavg --partial --shard 3/3 t.tsv' "t.tsv:50002: 'oops'"
}

@test "a shard refuses what depends on the rows before it" {
    write quoted.csv k,x a,1 '"b' 'c,5' 'd",1' e,2
    write changed.csv k,x_ms a,1 a,2 k,x_us a,3 a,4
    write changed.jsonl '{"k":"a","x":1}' '{"k":"a","x":2,"y":3}'
    write marks.csv 'k;x' 'a;1' 'a;1.234' 'a;7' 'a;7' 'a;1,5'
    for count in 1 2 5; do
        exits 2 "$(shards quoted.csv $count)"
        said 'quoted.csv:3: .*line break'
        exits 2 "$(shards changed.csv $count)"
        said 'changed.csv:4: the header changes'
        exits 2 "$(shards changed.jsonl $count)"
        said 'changed.jsonl:2: .*gain a member'
        exits 2 "$(shards marks.csv $count)"
        said 'marks.csv:3: .*ambiguous'
    done
    gzip -k runs.tsv
    mdtable runs.tsv >runs.md
    refuses 'tavg --partial --shard 1/2 runs.tsv.gz' 'needs a plain file'
    refuses 'tavg --partial --shard 1/2 <(cat runs.tsv)' 'needs a plain file'
    refuses 'tavg --partial --shard 1/2 runs.md' 'Markdown'
    for options in '--shard 1/2' '--partial --merge --shard 1/2' '--partial --shard 1/2 runs.tsv' \
        '--partial --shard '{0/2,3/2,1,1/2/3,1/1000001}; do
        refuses "tavg $options runs.tsv" '--shard needs'
    done
}

@test "--merge needs each shard of a file once, also after merging in stages" {
    for i in 1 2 3; do tavg --partial --shard $i/3 -o "p$i" runs.tsv; done
    refuses 'tavg --merge p1 p3' "shard 2/3 of 'runs.tsv' is missing$"
    refuses 'tavg --merge p1 p2 p3 p2' "p2:[0-9]+: shard 2/3 of 'runs.tsv' is repeated"
    refuses 'tavg --partial --shard 1/1 runs.tsv | tavg --merge p1 p2 p3 -' 'both 3 and 1 shards'
    refuses 'tavg --merge --partial p1 p2 | tavg --merge' 'shard 3/3 .* missing'
    refuses 'tavg --merge --partial p1 p1 | tavg --merge - p2 p3' 'shard 1/3 .* repeated'
    agrees 'tavg --merge --partial p1 p2 | tavg --merge - p3' 'tavg runs.tsv'
    cp runs.tsv copy.tsv
    agrees "$(shards copy.tsv 2) | tavg --merge p1 p2 p3 -" 'tavg runs.tsv copy.tsv'
    refuses "$(shards runs.tsv 2 '-a last' '2 1') | tavg --merge -a last" 'ascending order'
    sed -i '$s/large/huger/' runs.tsv
    refuses 'tavg --partial --shard 3/3 runs.tsv | tavg --merge p1 p2 -' 'missing; .*different versions'
}

@test "percentiles of millions of values merge exactly, and a worker needs no temporary file" {
    awk 'BEGIN { srand(4); print "k\tx\ty"
        for (i = 0; i < 1200000; i++) print "g" int(rand() * i / 9000) "\t" int(rand() * 1e6) / 8 "\t" i }' >t.tsv
    local job='-g k -c x,y -a count,p0,p10,median,p100'
    agrees "$(shards t.tsv 2 "$job" | sed 's/do /do TMPDIR=none /') | tavg --merge $job" "tavg $job t.tsv"
}
