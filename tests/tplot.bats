#!/usr/bin/env bats
# shellcheck disable=SC2016 # the dollars and backquotes are gnuplot's

load helpers

# points [TIME_FORMAT]: runs the script on standard input, and prints each point that gnuplot plots,
# as `LEGEND: X Y`, in the units that the axes show.
points() {
    gnuplot -d -e "set output '/dev/null'; set table '/dev/stdout'; set format x '${1:-%g}'" - |
        awk -F '"' '/^# Curve [0-9]/ { legend = "" } /^# Curve title/ { legend = $2 ": " }
            /^[^#]/ { gsub(/"/, ""); split($0, cells, " "); print legend cells[1], cells[2] }'
}

# bars: prints the name and the amount of each bar in the text chart on standard input.
bars() {
    sed -n 's/^ *\([^ ]*\) .*#[ |]*\([^#]*\)$/\1 \2/p'
}

# tooltips: prints what the SVG on standard input shows on hover.
tooltips() {
    sed -n 's/^<rect[^>]*><title>\(.*\)<\/title><\/rect>$/\1/p'
}

# fills: prints the colour of each bar of the SVG on standard input, from the top. The legend follows.
fills() {
    sed -n "s/.*<polygon fill = '\([^']*\)'.* points = '[0-9.]*,\([0-9.]*\) .*/\2 \1/p" | sort -n |
        cut -d ' ' -f 2- | tr -d ' '
}
export -f points bars tooltips fills

# words COMMAND: keeps the text of the SVG that it quietly prints, a piece to a line, for `shows`.
words() {
    exits 0 "$1 --format svg" && said &&
        sed -n 's/.*<text[^>]*>\(<tspan[^>]*>\)\?\([^<]*\)<.*/\2/p' ../out |
        sed 's/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g' >../words
}

shows() {
    for piece; do
        grep -qFx -- "$piece" ../words || fail "no '$piece' in:" "$(cat ../words)" || return
    done
}

@test "x is the first timestamp, else the last key that varies, else the row number" {
    write t 'n\tstartInMs\tcomputeMs\tlatencyMs' '1\t10\t1\t3' '1\t20\t2\t4'
    gives "tplot --script t | points" '10 3' '20 4'
    write t 'gpu\tbatch\tseed\ttime_s' 'a\t8\t1\t5' 'a\t4\t1\t3' 'b\t4\t1\t2' 'b\t8\t1\tNA'
    gives "tplot --script t | points" 'a: 4 3' 'a: 8 5' 'b: 4 2'
    words 'tplot t'
    shows 'time by batch' seed=1 'time (s)' batch a b
    gives "seq 7 8 | tplot --script | points" '1 7' '2 8'
}

@test "-x, -c, -g and --where override, and x is never the headline" {
    write t 'a\tb\tc' '1\t5\t7' '2\t6\t7' '3\t9\t8'
    gives "tplot --script -x a --where 'a<3' t | points" '1 5' '2 6'
    gives "tplot --script -x b -c a -g c t | points" 'c=7: 5 1' 'c=7: 6 2' 'c=8: 9 3'
}

@test "a key that first varies in the last row still gives a series" {
    { echo k,n,time_s && seq 50000 | sed 's/.*/a,&,1/' && echo b,1,2; } >t
    gives "tplot --script t | points | grep -v ^a:" 'b: 1 2'
}

@test "each unit has a panel, scaled for people" {
    write t 'n\ttime_s\tbytes_per_s\tutil_frac' '1\t0.002\t3e9\t0.5' '2\t0.004\t6e9\t0.25'
    gives "tplot --script -c all t | points" '1 2' '2 4' '1 3' '2 6' '1 50' '2 25'
    words 'tplot -c all t'
    shows 'time (ms)' 'bandwidth (GB/s)' 'util (%)'
}

@test "a long table takes its names and units from its cells, and sweeps sizes by doubling" {
    words 'infini2tsv --series results | tplot'
    shows 'comm.latency (ms)' 'comm.bandwidth (GB/s)' '1 MiB' '1 GiB'
}

@test "text on x gives bars, of the mean where rows repeat, and none for a failed row" {
    write t 'k\ttime_ms\tstatus' 'b\t1\tok' 'a\t-4\tok' 'b\t5\tok' 'c\t9\tfail'
    gives 'tplot t | bars' 'b 3 ms' 'a -4 ms'
    words 'tplot t'
    shows '3 ms' '-4 ms' 'means of repeated rows, with their ranges'
    write t 'k\tv' 'a\t1' 'b\t2' 'c\t4'
    gives "tplot t | awk '/#/ { print \$1, int(gsub(/#/, \"\") / 17 + 0.5), \$NF }'" \
        'a 1 1' 'b 2 2' 'c 4 4'
}

@test "dates give a time axis, and text gives a line when asked" {
    write t 'date\ttime_s' '2026-01-03\t2' '2026-01-01T01:00+01:00\t3'
    gives "tplot --script t | points %Y-%m-%dT%H:%M" '2026-01-01T00:00 3' '2026-01-03T00:00 2'
    words 'tplot t'
    shows 2026-01-02 'time (s)'
    words 'tplot --kind line -x model -g gpu runs.tsv'
    shows small large a100 h100
}

@test "logarithmic axes have round ticks, and warn of what they cannot show" {
    write t 'n\tv_s' '1\t1' '10\t30' '1000\t900'
    words 'tplot --log-x --log-y t'
    shows 1 10 100 1000
    words "printf 'n,v_s\n64,1\n1024,2\n' | tplot --log-x"
    shows 64 256 1024
    echo $'5\t0' >>t
    exits 0 'tplot --log-y t'
    said 'left out 1 value that is .*not above zero'
    refuses 'tplot --log-x --kind line runs.tsv' "--log-x needs numbers on x, and column 'gpu'"
}

@test "a histogram counts every value once, or says what it leaves out" {
    write t v 1 2 2 3 3 3
    gives "tplot --script --kind hist t | points" '1 1' '2 2' '3 3'
    seq -f %.3f 1 0.001 10.999 >t
    gives "tplot --script --kind hist t | points | cut -d ' ' -f 2 | uniq -c | xargs" '20 500'
    echo 5000 >>t
    words 'tplot --kind hist t'
    shows 'not shown: 1 higher, up to 5000'
}

@test "powers of two on x get a logarithmic axis" {
    words "printf 'n,v_s\n1,1\n2,1\n8,2\n32,3\n' | tplot"
    shows 4 16 32
    words "printf 'n,v_s\n1,1\n3,1\n8,2\n32,3\n' | tplot"
    shows 10 20 30
}

@test "a cumulative distribution steps up at each value, by its share" {
    write t time_s 4 1 2 2
    gives 'tplot --script --kind cdf t | points' '1 0' '1 25' '2 25' '2 75' '4 75' '4 100'
    words 'tplot --kind cdf t'
    shows 'p50 2 s, p90 3.4 s, p99 3.94 s' 'time (s)'
}

@test "a box has the quartiles, whiskers within 1.5 boxes, and the other values as dots" {
    { echo k,time_s && printf 'a,%s\n' 40 3 1 2 5 4 7 6 13 && printf 'b,%s\n' 1 2; } >t
    gives 'tplot --kind box --format svg t | tooltips' \
        'a: min 1 s, p25 3 s, median 5 s, p75 7 s, max 40 s, count 9' \
        'b: min 1 s, p25 1.25 s, median 1.5 s, p75 1.75 s, max 2 s, count 2'
    gives "tplot --kind box --script --where k=a t | points | cut -d ' ' -f 1" 40 1 13 5
    gives "tplot --kind box t | grep -cE '^ a .*-#+\|#+-.*\* +5 s$'" 1
}

@test "quantiles are exact for more values than fit in 8 MiB" {
    # Each of 0 to 700000 once, shuffled, so percentile P is 7000 * P.
    series="awk 'BEGIN { for (i = 0; i <= 700000; i++) print i * 48271 % 700001 }'"
    stays_within 8 "$series" "tplot --script --kind cdf | grep -o 'p50[^'\\'']*'" \
        'p50 350000, p90 630000, p99 693000'
    gives "$series | tplot --kind box --format svg | tooltips" \
        'min 0, p25 175000, median 350000, p75 525000, max 700000, count 700001'
}

@test "a numeric key names distributions only if its rows repeat" {
    write t 'batch\ttime_s' '1\t1' '1\t3' '2\t6' '2\t8'
    gives "tplot --kind box --format svg t | tooltips | cut -d , -f 1,3" \
        'batch=1: min 1 s, median 2 s' 'batch=2: min 6 s, median 7 s'
    write t 'gpu\tstep\ttime_s' 'a\t1\t1' 'a\t2\t3' 'b\t1\t6' 'b\t2\t8'
    gives "tplot --kind box --format svg t | tooltips | cut -d , -f 1" 'a: min 1 s' 'b: min 6 s'
    gives "tplot --kind box -x step --format svg t | tooltips | cut -d , -f 1" \
        'step=1: min 1 s' 'step=2: min 3 s'
}

@test "--split gives each value a panel, and each series one colour" {
    write t 'set\tgpu\tn\ttime_s' 'p\ta\t1\t1' 'p\tb\t1\t2' 'q\tb\t2\t3' 'q\ta\t2\t4'
    gives "tplot --split set t | grep -E '^[a-z]+( by n)?$|^ [*o] '" \
        'time by n' p ' * a    o b' q ' o b    * a'
    gives 'tplot --split set --script t | points' 'a: 1 1' 'b: 1 2' 'b: 2 3' 'a: 2 4'
    refuses 'tplot --split size t' "'size'"
}

@test "--spread takes the deviation from a column, a cell or repeated rows" {
    write column 'n\ttime_ms\ttime_ms_stdev' '1\t10\t2' '3\t20\t'
    write cell 'n\ttime_ms' '1\t10 ± 2' '3\t20'
    write rows 'n\ttime_ms' '1\t8' '3\t20' '1\t10' '1\t12'
    for table in column cell rows; do
        gives "tplot --spread --script $table | points" '1 8' '1 12' '1 10' '3 20'
        gives "tplot --spread --kind bar $table | bars" '1 10 ± 2 ms' '3 20 ms'
    done
    exits 0 'seq 3 | tplot --spread'
    said 'no repeated rows and no standard deviation'
    refuses 'seq 5000 | tplot --spread' 'at most 4000 points'
    refuses 'tplot --spread --kind box rows' '--spread is for lines'
}

@test "--mark draws a line in the panels that have its unit, and widens the axis for it" {
    write t 'n\ttime_ms\tutil_frac' '1\t10\t0.5' '2\t20\t0.7'
    gives "tplot --script -c all --mark 0.05s t | points | cut -d ' ' -f 2" 10 20 50 50 50 70
    for kind in line bar hist cdf box; do
        words "tplot --kind $kind --mark 5 --mark 90ms t"
        shows '5 ms' '90 ms' 80
    done
    refuses 'tplot --mark 5W t' "unit 'W' of --mark"
    refuses 'tplot --mark fast t' "--mark needs a number.*'fast'"
    refuses 'tplot --mark 0 --log-y t' 'not above zero'
}

@test "an axis label keeps the unit of the ticks, or sets it" {
    write t 'n\ttime_s' '1\t0.002' '2\t0.004'
    words 'tplot --x-label Batch --y-label Wait t'
    shows Batch 'Wait (ms)'
    gives "tplot --script --y-label 'Wait (us)' t | points" '1 2000' '2 4000'
    words "tplot --kind bar --x-label 'Wait (us)' --y-label Batch t"
    shows Batch 'Wait (us)' 2000
}

@test "worse, better and other bars differ in colour, and in words as text" {
    write old 'k\ttime_ms' 'a\t10' 'b\t10' 'c\t10' 'd\t10'
    write new 'k\ttime_ms' 'a\t13' 'b\t8' 'c\t10.01' 'd\t15'
    tcmp old new >t
    gives "tplot -c change_frac t | grep -oE '[-+][0-9.]+%.*'" '+30% worse' '-20% better' '+0.1%' '+50% worse'
    gives 'tplot -c change_frac --format svg t | fills | head -n 4' \
        'rgb(213,94,0)' 'rgb(0,158,115)' 'rgb(153,153,153)' 'rgb(213,94,0)'
}

@test "--steps draws each finding on its own series, in the axis's unit" {
    awk 'BEGIN { print "commit\tkind\tmetric\tvalue\tunit"
        for (i = 1; i <= 20; i++) {
            print "c" i "\tslow\twait\t" (i > 10 ? 0.003 : 0.002) "\ts"
            if (i < 20) print "c" i "\tgone\twait\t0.001\ts"
        } }' >t
    tstep t >found
    gives "tplot --steps found t | grep ' at '" \
        'slow: +50.0% worse, 2 ms to 3 ms, step at c11' 'gone: missing at c20'
    gives 'tplot --steps - --where kind=slow --script t <found | points | tail -n 4' \
        '0 2' '10 2' '10 3' '19 3'
    agrees 'head -n 1 found | tplot --steps - --script --format svg t | points' \
        'tplot --kind line -x commit --script --format svg t | points'
    exits 0 "sed 's/^c/d/; 1s/^d/c/' t | tplot --steps found"
    said "no finding in 'found'"
    exits 0 "cut -f 2- found | tplot --steps - t | grep -c ' at ' || :"
    said 'left out 2 of the findings, because each fits several series'
    printed 0
    refuses "sed 's/\t0.002\t/\t\t/' found | tplot --steps - t" "stdin:2: .*'before'"
    refuses 'tplot --steps t t' "t: no column 'measure'"
    refuses 'cut -f 2- t | tplot --steps found' 'needs a column date or commit'
    refuses 'tplot --steps found --kind bar t' '--steps is for lines'
}

@test "an SVG shows values on hover, at the places where they are drawn" {
    write t 'gpu\tn\ttime_s' 'a\t1\t0.002' 'a\t3\t0.5' 'b<\t1\t0.25'
    gives 'tplot --format svg t | tooltips' 'a · n=1: 2 ms' 'a · n=3: 500 ms' 'b&lt; · n=1: 250 ms'
    gives 'tplot --format svg -x gpu --where n=1 t | tooltips' 'a: 2 ms' 'b&lt;: 250 ms'
    for options in '' '--log-x --log-y --width 360'; do
        gives "tplot -o c.svg -g '' --where gpu=a $options t"
        sed -n "s/.*<use .*translate(\([0-9.]*\),\([0-9.]*\)) scale.*/\1 \2/p" c.svg >drawn
        sed -n 's/^<rect x="\([0-9]*\)" y="\([0-9]*\)" width="12".*/\1 \2/p' c.svg >hovered
        gives "paste drawn hovered | awk '{ print (\$1 - \$3 - 6)^2 + (\$2 - \$4 - 6)^2 < 4 }'" 1 1
    done
}

@test "a legend of 24 long names fits at every width" {
    { echo k,n,time_s && seq 24 | sed "s/.*/$(printf 'WIDE%.0s' {1..30})_&_end,1,&/"; } >t
    for width in 40 80; do
        gives "tplot -x n --width $width t | grep -o 'WIDE.*' | sort -u | wc -l" 24
        gives "tplot -x n --width $width t | wc -L | awk '{ print (\$1 <= $width) }'" 1
    done
    words 'tplot -x n --width 300 t'
    gives "grep ^WIDE ../words | sort -u | wc -l" 24
    gives "tplot -x n --width 300 --format svg t | grep -o 'viewBox=.0 0 [0-9]*'" 'viewBox="0 0 300'
    refuses 'tplot --width 299 --format svg t' 'at least 300 pixels'
}

@test "a long series keeps its peaks in a few thousand points and 8 MiB" {
    series="awk 'BEGIN { for (i = 1; i <= 600000; i++) print i == 7777 ? 99 : i == 500001 ? -9 : i % 7 }'"
    for kind in line points; do
        stays_within 8 "$series" "tplot --script --kind $kind | points |
            awk '\$2 > 6 || \$2 < 0; END { print (NR > 200 && NR <= 4000) }'" \
            '7777 99' '500001 -9' 1
    done
}

@test "bars, series and panels are bounded, with a warning" {
    { echo k,n,time_s && seq 500 | sed 's/.*/k&,1,&/'; } >t
    exits 0 "tplot t | bars | sed -n '1p; \$p; \$='"
    said 'only the largest 40 of 500 bars'
    printed 'k500 500 s' 'k461 461 s' 40
    gives 'tplot --top 2 t | bars' 'k500 500 s' 'k499 499 s'
    exits 0 "tplot --script -x n t | points | sed -n '1p; \$p; \$='"
    said '24 series of each, which leaves out 476'
    printed 'k1: 1 1' 'k24: 1 24' 24
    exits 0 "sed '1s/.*/unit,n,value/' t | tplot | grep -c '^value by'"
    said '12 panels'
    printed 12
}

@test "long labels are shortened, and still differ" {
    pad=$(printf 'conv+%.0s' {1..300})
    write t 'name\ttime_s' "${pad}ONE$pad\t1" "${pad}TWO$pad\t2" "$pad$pad\t3"
    words 'tplot t'
    gives 'grep -c "^conv.*…" ../words; grep -oE "ONE|TWO" ../words' 3 ONE TWO
    gives 'tplot t | wc -L | awk "{ print (\$1 <= 80) }"' 1
}

@test "labels are only text, as names, legends, ticks and titles" {
    labels=('`touch ran`' "''a'\"@x" "'.system('touch ran').'" '#b_c^{2}' '%s%n 5%' "a\\n\\"
        '</title><script>' '&#x41;&amp;' END '名前' ']]>')
    echo k,n,time_s >t
    for label in "${labels[@]}"; do
        printf '"%s",1,1\n' "${label//\"/\"\"}" >>t
        words "tplot --kind line -x k -g '' --title $(printf %q "$label") <(sed -n '1p; \$p' t)"
        [[ $(grep -cFx -- "$label" ../words) == 2 ]] || fail "$label" "$(cat ../words)"
    done
    for options in '' '-x n'; do
        words "tplot $options t"
        shows "${labels[@]}"
        [[ $(<../out) != *'<script'* && $(<../out) != *']]>'* ]]
    done
    write t 'k\ttime_s' 'a\\nsystem "touch ran"\x01\xff\t1'
    words 'tplot t'
    shows 'a system "touch ran" �'
    write t 'k\tvalue\tunit' 'a\t5\tx\\n!touch ran #\x01/s'
    words 'tplot --mark 4 t'
    shows '5 x !touch ran # /s' '4 x !touch ran # /s'
    [[ ! -e ran ]]
}

@test "-o's ending picks the format, and every kind draws in every format" {
    for kind in line points bar hist cdf box; do
        gives "for f in txt svg PNG pdf; do tplot --kind $kind -o c.\$f runs.tsv || exit; done
            head -c 4 c.svg; head -c 4 c.PNG | tail -c 3; head -c 4 c.pdf; grep -c latency -m 1 c.txt" \
            '<svgPNG%PDF1'
    done
}

@test "an SVG scales, and shares no id with another" {
    gives 'tplot -c all -x model --kind line -o a.svg runs.tsv && tplot -o b.svg runs.tsv'
    gives "grep -c viewBox a.svg; grep -ohE \" id=.[^ >]*\" a.svg b.svg | sort | uniq -d" 1
    gives "grep -oE \"href='#[^']*\" a.svg | cut -d '#' -f 2 | sort -u |
        while read -r id; do grep -c \"id='\$id'\" a.svg; done | uniq" 1
}

@test "flat, lone and extreme values all draw" {
    for values in 0 '5 5' '-3 -3' '1e-320 2e-320' '1e99 -1e99' '1e9 1000000000.0000001'; do
        for kind in line bar hist cdf box; do
            words "printf '%s\n' $values | tplot --kind $kind"
        done
    done
}

@test "--script needs no gnuplot, whose absence or failure leaves -o alone" {
    agrees "PATH=/none $BUILD/bin/tplot --script runs.tsv | gnuplot | sed 's/^\\f\\? //; s/ *$//' | grep ." 'tplot runs.tsv'
    echo old >c.svg
    refuses "PATH=/none $BUILD/bin/tplot -o c.svg runs.tsv" 'gnuplot is not on PATH'
    mkdir mock
    write mock/gnuplot '#!/bin/sh' 'echo half; echo noise >&2; echo no such terminal >&2; exit 1'
    chmod +x mock/gnuplot
    refuses "seq 99999 | PATH=$PWD/mock:\$PATH tplot -o c.svg" "failed with status 1: 'no such terminal'"
    gives 'cat c.svg*; ls -A "$TMPDIR"' old
}

@test "a small table is drawn without a temporary file" {
    agrees 'seq 4000 | TMPDIR=absent tplot --format svg --kind points' 'seq 4000 | tplot --format svg --kind points'
    gives "(ulimit -f 1; TMPDIR=absent tplot --format png --kind cdf runs.tsv | tail -c 8 | grep -ac IEND)" 1
}

@test "in a picture, a bar's range runs from its lowest to its highest row, and series have a legend" {
    write t 'k\ttime_ms' 'a\t1' 'a\t5'
    gives "tplot --script --kind bar --format svg t | points | cut -d ' ' -f 1 | head -n 3" 3 1 5
    words 'tplot -x model runs.tsv'
    shows small large a100 h100
}

@test "a table with no rows gives a chart that says so" {
    gives 'echo k,time_s | tplot | grep .' 'no rows to plot'
    words 'tplot --where gpu=none --title Runs runs.tsv'
    shows Runs 'no rows to plot'
}

@test "nothing to plot, or text among numbers, is an error" {
    refuses "printf 'k,t_s\na,\n' | tplot" 'no row has a value'
    refuses 'tplot -c speed runs.tsv' "'speed'.*latency_ms"
    refuses "printf 'a,b\nx,y\n' | tplot" 'no measure to plot'
    refuses "printf 'k,t_s\na,1\nb,slow\n' | tplot" "stdin:3: 'slow' in column 't_s'"
    refuses "printf 'k,t_s\na,inf\n' | tplot" 'nothing to plot'
    refuses 'tplot --kind hist --top 3 runs.tsv' '--top is for bars'
}

@test "a kind of picture that cannot be drawn is refused" {
    refuses 'tplot -o c.jpg runs.tsv' "cannot draw 'c.jpg'"
}

@test "--empty-status replaces the error for rows with no value to draw, and no other" {
    echo old >c.svg
    for rows in 'a,' 'a,inf' 'a,0'; do
        for output in - c.svg; do
            exits 7 "printf 'k,t_s\n$rows\n' | tplot --log-y --empty-status 7 -o $output"
            said
            printed
        done
    done
    gives 'ls -A | grep c.svg; cat c.svg' c.svg old
    agrees 'tplot --empty-status 7 runs.tsv' 'tplot runs.tsv'
    gives 'echo k,time_s | tplot --empty-status 7 | grep .' 'no rows to plot'
    refuses "printf 'k,t_s\na,slow\n' | tplot --empty-status 7" "'slow' in column 't_s'"
    refuses 'tplot --empty-status 2 runs.tsv' '--empty-status.* 125'
    refuses 'tplot --empty-status 126 runs.tsv' '--empty-status.* 125'
}
