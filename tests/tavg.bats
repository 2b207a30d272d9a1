#!/usr/bin/env bats

load helpers

# random_table SEED ROWS: a key of five values, and two columns.
random_table() {
    awk -v seed="$1" -v rows="$2" 'BEGIN {
        srand(seed); print "k\tx\tw"
        while (rows--) printf "k%d\t%.3f\t%d\n", rand() * 5, 1 + rand() * 50, 1 + rand() * 4
    }'
}

@test "groups need not be adjacent, and come in first-seen order" {
    write t.tsv 'k\tv' 'z\t1' 'a\t10' 'z\t4'
    gives 'tavg t.tsv' 'k\tv' 'z\t2.5' 'a\t10'
    gives "tavg -g '' t.tsv" v 5
}

@test "statistics agree with datamash" {
    random_table 1 2000 >t.tsv
    nearly_agrees 'tavg -c x -a count,sum,mean,min,max,first,last,stdev,geomean,median,iqr,p99,p7 --no-header t.tsv | sort' \
        'datamash -s --header-in -g 1 count 2 sum 2 mean 2 min 2 max 2 first 2 last 2 sstdev 2 geomean 2 median 2 iqr 2 perc:99 2 perc:7 2 <t.tsv'
}

@test "ci95 follows the tables of Student's t, and cv is a share" {
    gives 'seq 0 2 2 | tavg -a ci95,cv --digits 7 --no-header' '12.7062\t1.414214'
    for pair in 2:4.303 5:2.571 10:2.228 30:2.042 120:1.98 1000:1.962; do
        gives "seq 0 ${pair%:*} | tavg -a count,stdev,ci95 --no-header | awk '{ printf \"%.4g\\n\", \$3 * sqrt(\$1) / \$2 }'" "${pair#*:}"
    done
}

@test "--nearest-rank picks as trtexec does, in its 32-bit arithmetic" {
    gives 'seq 100 | tavg --nearest-rank -a p0,p50,median,p90,p99,p100 --no-header' '1\t50\t50.5\t90\t100\t100'
}

@test "sums and variances lose nothing to a large offset" {
    write t.tsv x 1000000000.25 1000000000.5 1000000000.75
    gives 'tavg -a mean,stdev --no-header t.tsv' '1000000000.5\t0.25'
    gives "printf '%s\n' 1e16 1 1 -1e16 | tavg -a sum --no-header" 2
}

@test "a statistic with no value is empty, and infinities are numbers" {
    write t.tsv 'k\tx' 'void\t' 'one\t-2' 'big\tinf' 'big\t1'
    gives 'tavg -a count,sum,stdev,geomean,median --no-header t.tsv' \
        'void\t0\t\t\t\t' 'one\t1\t-2\t\t\t-2' 'big\t2\tinf\t\tinf\tinf'
}

@test "missing cells are skipped, and signs and bare points are read" {
    gives "printf '%s\n' x +2.5 -2.5 .75 1e-05 NA n/a NaN -nan NULL None - — | tavg -a count,sum --no-header" '4\t0.75001'
}

@test "-w weighs the mean and is not itself averaged" {
    write t.tsv 'x\tn' '1\t3' '5\t1' '100\t' '100\t0'
    gives 'tavg -w n -a mean,wmean,count t.tsv' 'x_mean\tx_wmean\tx_count' '2\t2\t4'
    refuses "printf 'x,n\n1,-1\n' | tavg -w n" "stdin:2: the weight '-1' is negative"
}

@test "text among numbers is an error, unless --skip-bad counts it" {
    write t.tsv 'k\tx' 'a\t1' 'a\t2' 'a\t4\033x' 'a\t6'
    refuses 'tavg t.tsv' "^tavg: t.tsv:4: '4\\\\x1bx' in column 'x' is not a number"
    exits 0 'tavg --skip-bad t.tsv'
    printed 'k\tx' 'a\t3'
    said 'skipped 1 cell'
}

@test "defaults follow the columns' names" {
    write t.tsv 'net\tbatch\tstartInMs\ttime_ms\tnote\tcount\tstatus' \
        'a\t1\t0\t2\tx\t9\tok' 'a\t1\t1\tcrash\tx\t9\tfail' 'a\t2\t2\t6\tx\t9\tok'
    gives 'tavg t.tsv' 'net\tbatch\ttime_ms' 'a\t1\t2' 'a\t2\t6'
    exits 0 'cut -f 2- t.tsv | tavg'
    printed time_ms 4
    said "stdin:4: 'batch' varies"
    gives "printf 'quant,t_s\nnone,1\nint8,3\n' | tavg --no-header" 'none\t1' 'int8\t3'
    gives 'tavg -a count,mean t.tsv | tavg' 'net\tbatch\ttime_ms_mean' 'a\t1\t2' 'a\t2\t6'
    gives 'tavg -g NET -c 6,all t.tsv' 'net\tcount\ttime_ms' 'a\t9\t4'
}

@test "an unknown name is an error that lists the known ones" {
    refuses 'tavg -c speed runs.tsv' "runs.tsv: no column 'speed'; the columns are model, gpu, latency_ms"
    refuses 'tavg -a p101 runs.tsv' "unknown statistic 'p101'; there are count, sum"
    refuses 'cut -f 1,2 runs.tsv | tavg' 'nothing to average'
    refuses 'tavg -a max,max runs.tsv' "two columns named 'latency_ms_max'"
    refuses 'tavg -n 2 --rolling 2 runs.tsv' 'only one of'
}

@test "-n counts each group's rows, and keeps their first keys and timestamps" {
    write t.tsv 'k\tstep\tstartInMs\tt_ms' 'a\t1\t0\t1' 'b\t2\t5\t10' 'a\t3\t7\t3' 'a\t4\t9\t8'
    gives 'tavg -n 2 t.tsv' 'k\tstep\tstartInMs\tt_ms' 'a\t1\t0\t5.5' 'a\t3\t7\t5.5'
    gives 'tavg -n 2 -g k --remainder -a median --no-header t.tsv' 'a\t1\t0\t2' 'a\t4\t9\t8' 'b\t2\t5\t10'
}

@test "--rolling gives what a fresh run over each window gives" {
    random_table 2 330 | sed '50~7s/\t[0-9.]*\t/\t\t/' >t.tsv
    job='-c x -w w -a count,mean,stdev,min,first,last,median,p90 --no-header'
    for size in 1 3 64 130; do
        nearly_agrees "tavg --rolling $size $job t.tsv | cut -f 2- | sed -n '1~33p'" \
            "for ((i = 2; i + $size <= 332; i += 33)); do sed -n \"1p; \$i,+$((size - 1))p\" t.tsv | tavg -g '' $job; done"
    done
}

@test "--rolling forgets a huge value, and leads with its window's first key" {
    write t.tsv 'k\tx' 'a\t1e300' 'b\t1' 'c\t2' 'd\t4'
    gives 'tavg --rolling 2 t.tsv' 'k\tx' 'a\t5e+299' 'b\t1.5' 'c\t3'
}

@test "--bucket leads with each interval's start, and needs an ascending column" {
    write t.tsv 't\tk\tx_ms' '-0.05\ta\t7' '0.3\ta\t1' '0.35\tb\t5' '0.31\ta\t3' '0.7\ta\t9'
    gives 'tavg --bucket t:0.1 -g k t.tsv' 't\tk\tx_ms' '-0.1\ta\t7' '0.3\ta\t2' '0.3\tb\t5' '0.7\ta\t9'
    refuses "printf 't,x\n5,1\n1,1\n' | tavg --bucket t:2 --no-header" "stdin:3: .*'t' to ascend"
    refuses 'tavg --bucket t:0 t.tsv' 'positive width'
}

@test "windows are live" {
    is_live '1\n3\n5\n' 'tavg -n 2 --no-header' 2
    is_live 'k,x\na,1\nb,3\n' 'tavg --rolling 2' 'k\tx' 'a\t2'
    is_live 't x\n1 5\n2 6\n' 'tavg --bucket t:2' 't\tx' '0\t5'
}

@test "means take 8 MiB and exact percentiles 32, whatever the rows" {
    stays_within 8 'seq 3000001' 'tavg --no-header' 1500001
    stays_within 32 "awk 'BEGIN { while (i < 3000001) print i++ * 7919 % 3000001 }'" \
        'tavg -a p1,median,p99.9 --no-header' '30000\t1500000\t2997000'
    gives "ls -A $TMPDIR"
}

@test "a long table keeps its units apart, through to the next tool" {
    write t 'metric\tvalue\tunit' 'lat\t1\tms' 'lat\t1000\tus' 'lat\t3\tms'
    gives 'tavg t' 'metric\tunit\tvalue' 'lat\tms\t2' 'lat\tus\t1000'
    gives 'tavg -a max t | mdtable --human --compact' '| metric | value_max |' '|---|---|' '| lat | 3 ms |' '| lat | 1 ms |'
    gives 'tavg -n 2 --where unit=ms t' 'metric\tunit\tvalue' 'lat\tms\t2'
    exits 0 'tavg -g metric -a count t'
    said "t:3: values in 'us' are pooled with those in 'ms'"
    printed 'metric\tvalue_count' 'lat\t3'
}

@test "a key that is empty in the first row still groups, and any usual word for failure counts" {
    write t 'k\tt_s\tstatus' '\t1\tok' 'a\t4\tPASS' 'a\t0\tFAILED' 'a\t0\ttimeout'
    gives 'tavg t' 'k\tt_s' '\t1' 'a\t4'
}

@test "buckets too narrow for their numbers are refused" {
    write t 't\tx' '1700000000000000999\t1'
    refuses 'tavg --bucket t:1000 t' 't:2: .* too large to tell buckets' 't\tx'
}

@test "the next tool knows the unit of each statistic" {
    write t 'time_ms' 1 2 4
    for statistic in sum mean wmean min max first last stdev geomean ci95 median iqr p99.9; do
        gives "tavg -a $statistic t >r && tcmp -c 1 r r | cut -f 5" unit ms
    done
    gives 'tavg -a cv t >r && tcmp -c 1 r r | cut -f 5' unit frac
    gives 'tavg -a count t >r && tcmp -c 1 r r | cut -f 5' unit ''
}

# big_table SEED RARITY: about 2 MB. One row in RARITY is unusual, and new groups keep coming.
big_table() {
    awk -v seed="$1" -v rarity="$2" 'BEGIN {
        srand(seed); print header = "model\tgpu\tx_ms\ty_ms\tstatus"
        for (long = "n"; length(long) < 5000;) long = long long
        for (i = 0; i < 50000; i++) {
            kind = i && rand() * rarity < 1 ? int(rand() * 8) : -1
            if (kind == 0) print header
            if (kind == 1) print ""
            printf "%s%d\tg%d\t%s\t%.17g\t%s%s\n", kind == 2 ? "a\\tb" : kind == 3 ? long : "m",
                rand() * i / 2000, rand() * 3, kind == 4 ? "NA" : kind == 5 ? "3 us" : rand() < 0.1 ? "" : rand(),
                1e9 * rand() ^ 9, kind == 6 ? "fail" : "ok", kind == 7 ? "\r" : ""
        }
    }'
}

@test "a file read by threads gives every digit that a pipe gives" {
    local seed=0 job='--digits 17 -a count,mean,first,last,stdev,median,p99'
    for rarity in 30 5000 1e9; do
        big_table $((++seed)) "$rarity" >t.tsv
        mdtable --format csv t.tsv >t.csv
        for input in 't.tsv' 't.csv' "t.tsv -g ''" 't.tsv -g gpu,model' 't.tsv -g status,model' \
            't.tsv -g y_ms --threads 1'; do
            agrees "tavg $job $input" "cat ${input:0:5} | tavg --threads 1 $job ${input:5}"
        done
    done
    agrees '{ read -r; tavg --input-header no -g 1 -c 4; } <t.tsv' 'sed 1d t.tsv | tavg --input-header no -g 1 -c 4'
    agrees 'tavg --digits 17 t.tsv t.tsv' 'cat t.tsv t.tsv | tavg --digits 17'
}

@test "threads give the exact percentiles of values that do not fit in memory" {
    awk 'BEGIN { srand(7); print "k\ta_ms\tb_ms"
        for (i = 0; i < 900000; i++) printf "g%d\t%d\t%s\n", i % 40, rand() * 1e6, i % 9 ? int(rand() * 800) / 8 : "NA" }' >t.tsv
    agrees 'tavg -a p25,median --no-header t.tsv | sort' \
        'LC_ALL=C datamash -s --header-in --narm -g 1 q1 2 median 2 q1 3 median 3 <t.tsv'
}

@test "JSON Lines read by threads give what a pipe gives, also around unusual lines" {
    awk 'BEGIN {
        srand(5)
        count = split("\"a\\u0062\",\"x_ms\":1|\"ab\",\"x_ms\":null|\"\",\"x_ms\":\"2 s\"|7,\"x_ms\":3 |\"a\"", odd, "|")
        for (i = 0; i < 150000; i++)
            if (rand() < 0.0002) print "{\"k\":" odd[1 + int(rand() * count)] "}"
            else printf "{\"k\":%s\"a%c\",\"x_ms\":%g}\n", i % 3 ? "" : " ", 97 + i % 7, rand() * 9
    }' >t.jsonl
    agrees 'tavg -a count,sum,last --digits 17 t.jsonl' 'cat t.jsonl | tavg -a count,sum,last --digits 17'
    sed -i '140000s/.*/{"k":"a","x_ms":01}/' t.jsonl
    refuses 'tavg t.jsonl' 't.jsonl:140000: bad JSON'
}

@test "threads report the first error and the first unlike row, with their lines" {
    awk 'BEGIN { print "k\tx_ms\tnote"; for (i = 2; i < 200000; i++) print "a\t1\tsame" }' >t.tsv
    for line in 3 7281 7282 7283 100000 199999; do
        sed "${line}s/1/bad/; $((line + 9000))s/1/worse/" t.tsv >bad.tsv
        refuses 'tavg bad.tsv' "bad.tsv:$line: 'bad'"
        sed "$line,\$s/same/other/" t.tsv >unlike.tsv
        exits 0 'tavg unlike.tsv'
        said "unlike.tsv:$line: 'note' varies"
        printed 'k\tx_ms' 'a\t1'
    done
}

@test "rolling percentiles are right in a large window, as its values fall, repeat and rise" {
    awk 'BEGIN { srand(6); print "x"; for (i = 0; i < 40000; i++)
        print i < 10000 ? -i : i < 20000 ? int(rand() * 5) : i < 30000 ? rand() : i }' >values
    agrees "tavg --rolling 9000 -a p0,p10,median,p100 --no-header values | sed -n '1~3100p'" \
        "for i in {2..31002..3100}; do sed -n \"1p; \$i,+8999p\" values | tavg -a p0,p10,median,p100 --no-header; done"
}

@test "rolling percentiles are those of each window on its own" {
    awk 'BEGIN { srand(5); for (i = 0; i < 1500; i++)
        print rand() < 0.1 ? "NA" : i < 500 ? int(rand() * 9) : i < 1000 ? i : rand() - 0.5 }' >values
    for size in 1 2 37 400; do
        awk -v size="$size" '{ all[NR] = $0 } END { print "window\tx"
            for (w = 1; w + size <= NR + 1; w++) for (i = w; i < w + size; i++) print w "\t" all[i] }' values >each.tsv
        agrees "{ echo x; cat values; } | tavg --rolling $size -a count,p0,p10,median,p100" \
            'tavg -g window -c x -a count,p0,p10,median,p100 each.tsv | cut -f 2-'
    done
}
