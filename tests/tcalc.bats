#!/usr/bin/env bats
# shellcheck disable=SC2016 # ${Time (ms)} is tcalc's

load helpers

# computes EXPRESSION RESULT: on one row. The results are Python's.
computes() {
    write one.csv 'k,a,Time (ms),gap,v,rate' 'x y,4,1.5,,1.10,157.95 ± 2.63'
    EXPRESSION=$1 gives 'tcalc -e "r=$EXPRESSION" -c a,r --no-header one.csv' "4\t$2"
}

@test "expressions have Python's precedence and meaning" {
    computes '-2**2 + 2**3**2 - -7 % a + 7 // 2' 510
    computes 'max(a, 10, 2) - min(a, 10) + abs(-a) * floor(2.5) * ceil(0.1)' 14
    computes 'round(sqrt(a) * log(a) * log2(8) / exp(1), 3)' 3.06
    computes 'round(2.5) + round(0.15, 1)' 2.1
    computes '${Time (ms)} * $2 + A' 10
    computes '(1 < a <= 4) + (not a) + (0 or a) + (a and 2)' 7
    computes '"big" if k == "x y" else 0' big
    computes 'rate * 2' 315.9
    computes 1/0 inf
}

@test "a missing operand gives a missing result, which --if takes as false" {
    for expression in 'gap + 1' 'gap != 1' 'not gap' 0/0 'sqrt(-a) < 1' 'max(gap, 1)' '1 if gap else 2'; do
        computes "$expression" ''
        gives "tcalc --if '$expression' --no-header one.csv"
    done
    computes 'a if a else gap' 4
}

@test "a cell keeps its spelling, and is text when compared with text" {
    computes v 1.10
    computes 'v if a else 0' 1.10
    computes 'v + 0' 1.1
    computes '(v == "1.10") + (v == "1.1") * 10 + (v == 1.1) * 100' 101
}

@test "the steps run in their own order, and each sees the earlier ones" {
    write t.csv shape,time_s 10x10,0.5 20x20,2 square,1
    write n.csv shape,runs 20x20,3 10x10,1
    gives "tcalc -c size,area,time_ms --unit ms --rename n=size --if 'time_s > 1' -e 'area=n**2' \
        -e 'time_s=time_s*runs' --extract 'shape=^(?<n>\d+)' --join n.csv t.csv" 'size\tarea\ttime_ms' '20\t400\t6000'
    gives "tcalc --extract 'shape=(?<shape>\d+)(?<x>x)' t.csv" 'shape\ttime_s\tx' '10\t0.5\tx' '20\t2\tx' '\t1\t'
}

@test "a mistake is reported with its position before any row" {
    refuses "tcalc -e 'r=latency_ms * * 2' runs.tsv" "bad expression .* at position 14: expected a value"
    refuses "tcalc --if '1 + speed' runs.tsv" "position 5: no column 'speed'; the columns are model, gpu"
    refuses "tcalc -e r=$(printf -- '-%.0s' {1..200})1 runs.tsv" 'limit of 200'
    refuses 'tcalc -e 1+1 runs.tsv' "-e needs NAME=EXPR, not '1\+1'"
    refuses 'tcalc --extract gpu=A runs.tsv' 'needs a named group'
    refuses 'tcalc --rename gpu=model runs.tsv' "two columns named 'model'"
    refuses 'tcalc --unit furlong runs.tsv' "--unit needs a unit.*'furlong'"
    refuses 'tcalc -g gpu runs.tsv' '-g needs --join'
}

@test "text in arithmetic is an error that names its line and column" {
    write t.tsv 'k\tx' 'a\t1' 'b\tslow' 'c\t1,200'
    refuses 'tcalc -e y=x*2 t.tsv' "t.tsv:3: 'slow' in column 'x' is not a number$" 'k\tx\ty' 'a\t1\t2'
    refuses "tcalc --where k=c --if x t.tsv" 't.tsv:4: .*--decimal-comma or --thousands' 'k\tx'
    gives "tcalc --thousands -e y=x*2 --if 'k != \"b\"' t.tsv" 'k\tx\ty' 'a\t1\t2' 'c\t1200\t2400'
}

@test "--unit converts measures and their spreads, but not keys or ratios" {
    write t.csv size_bytes,time_s,time_s_stdev,time_s_cv,mem_bytes,ns/op '2048,0.5,0.01,0.02,1048576,2500 ± 500'
    gives 'tcalc --unit ms,MiB t.csv' 'size_bytes\ttime_ms\ttime_ms_stdev\ttime_ms_cv\tmem_mib\tms/op' \
        '2048\t500\t10\t0.02\t1\t0.0025 ± 0.0005'
    write long.csv k,value,unit a,2,s b,1500,ns/op c,7,GB/s
    gives 'tcalc --unit us long.csv' 'k\tvalue\tunit' 'a\t2000000\tus' 'b\t1.5\tus/op' 'c\t7\tGB/s'
}

@test "numbers are written plainly, and a failed row has no measures" {
    write t.csv 'k;load;time_ms;status' 'a;0,5;1,5;ok' 'b;1;2 s;ok' 'c;1;0;OOM'
    gives 'tcalc -e twice=2*time_ms -c k,load,time_ms,twice t.csv' 'k\tload\ttime_ms\ttwice' \
        'a\t0.5\t1.5\t3' 'b\t1\t2000\t4000' 'c\t1\t\t'
}

@test "--join appends the partner's columns, by the shared keys or by -g" {
    write t.csv model,batch,time_ms a,1,10 a,2,20 b,1,30
    write cost.csv batch,time_ms,note 2,7,two 1,5,one
    gives 'tcalc --join cost.csv t.csv' 'model\tbatch\ttime_ms\ttime_ms_2\tnote' 'a\t1\t10\t5\tone' \
        'a\t2\t20\t7\ttwo' 'b\t1\t30\t5\tone'
    write names.csv batch,model 9,b
    gives 'tcalc --join names.csv -g model -c model,batch_2 t.csv' 'model\tbatch_2' 'a\t' 'a\t' 'b\t9'
    refuses 'tcalc --join t.csv -g model t.csv' 't.csv:3: an earlier row has the same key \(a\)'
    refuses 'tcalc --join prices.tsv t.csv' 'prices.tsv: no key column is in both tables'
}

@test "--union keeps the columns of every header and file" {
    write a.md '| k | fa | time_ms |' '|---|---|---|' '| a | 1 | 5 |' '' '| k | time_ms | ngl |' '|---|---|---|' '| b | 6 | 9 |'
    write b.csv other 3
    gives "tcalc --union -H -e 'sum=time_ms+ngl' a.md b.csv" 'file\tk\tfa\ttime_ms\tngl\tother\tsum' \
        'a.md\ta\t1\t5\t\t\t' 'a.md\tb\t\t6\t9\t\t15' 'b.csv\t\t\t\t\t3\t'
    refuses 'tcalc --union -e y=k*2 b.csv a.md' "a.md:3: 'a' in column 'k'" 'other\tk\tfa\ttime_ms\tngl\ty' '3\t\t\t\t\t'
}

@test "labels lead each row, and the steps can use them" {
    write run_2.csv k,time_ms a,10
    write run_4.csv time_ms,k 10,b
    gives "tcalc --set c=x --from-name '_(?<gpus>\d)' -e 'gpu_ms=gpus*time_ms' -c k,gpu_ms run_?.csv" \
        'c\tgpus\tk\tgpu_ms' 'x\t2\ta\t20' 'x\t4\tb\t40'
}

@test "computed columns agree with awk on seeded random rows" {
    awk 'BEGIN { srand(7); print "a\tb"; for (i = 0; i < 500; i++) print int(rand() * 99) "\t" rand() + 1 }' >t.tsv
    nearly_agrees "tcalc -e 'c=a**2/b-a%7' -e 'd=sqrt(a)+c' --if 'a > 9 and b < 1.8' --no-header t.tsv" \
        "awk -v OFS='\t' -v OFMT=%.15g 'NR > 1 && \$1 > 9 && \$2 < 1.8 {
            c = \$1^2 / \$2 - \$1 % 7; print \$1, \$2, c, sqrt(\$1) + c }' t.tsv"
}

@test "rows pass at once, in constant memory" {
    is_live 'k\tx\na\t1\n' 'tcalc -e y=x+1' 'k\tx\ty' 'a\t1\t2'
    for options in '' --union; do
        stays_within 8 "{ echo x; seq 1000000; }" "tcalc $options -e y=2*x --if 'x == 999999'" 'x\ty' '999999\t1999998'
    done
}

@test "a second --join is an error" {
    refuses 'tcalc --join prices.tsv --join prices.tsv runs.tsv' 'only once'
}

@test "each row is computed from its own cells, also after odd cells and a wider header" {
    awk 'BEGIN { print "k\tx_ms\tstatus"; for (i = 1; i <= 3000; i++) {
        if (i == 2000) print "k\tx_ms\tstatus\tnote"
        print i "\t" (i % 97 ? i : i "000us") "\t" (i % 89 ? "ok" : "fail") (i < 2000 ? "" : "\t7") } }' >t.tsv
    agrees "tcalc -e y=x_ms*2 -c y --no-header t.tsv 2>/dev/null" "seq 3000 | awk '{ print \$1 % 89 ? 2 * \$1 : \"\" }'"
}

@test "a tab or backslash is escaped wherever it stands in a cell" {
    awk 'BEGIN { print "k\tx_ms"; for (size = 0; size < 70; size++) for (at = 0; at <= size; at++) {
        for (i = 0; i <= size; i++) printf "%s", (i != at ? "a" : size % 2 ? "\\t" : "\\\\"); print "\t1" } }' >t.tsv
    agrees 'tcalc t.tsv' 'cat t.tsv'
}
