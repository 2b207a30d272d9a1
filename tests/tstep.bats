#!/usr/bin/env bats
# tstep: the method on series whose changes are known, the entries, the gate, and its refusals.
# shellcheck disable=SC2016 # awk's fields, and regular expressions

load helpers

# history NAME=PART,PART... ...: a table with a row for each series on each night, which is its
# number. A PART is VALUE*NIGHTS, or FROM>TO*NIGHTS for a ramp. The VALUE `-` is a night with no row,
# and `fail` is a failed run. With NOISE, values vary by that fraction, in a cycle of five nights.
history() {
    awk -v noise="${NOISE:-0}" -v measure="${MEASURE:-time_ms}" 'BEGIN {
        split("0 2 -1 1 -2", cycle)
        print "date\tname\t" measure "\tstatus"
        for (s = 1; s < ARGC; s++) {
            count = split(ARGV[s], parts, /[=,]/)
            names[s] = parts[1]
            n = 0
            for (p = 2; p <= count; p++) {
                last = split(parts[p], words, /[>*]/)
                for (i = 1; i <= words[last]; i++)
                    value[s, ++n] = last == 2 ? words[1] : words[1] + (words[2] - words[1]) * i / words[3]
            }
            if (n > nights) nights = n
        }
        for (n = 1; n <= nights; n++)
            for (s = 1; s < ARGC; s++)
                if (value[s, n] == "fail") printf "%d\t%s\t\tfail\n", n, names[s]
                else if (value[s, n] != "" && value[s, n] != "-")
                    printf "%d\t%s\t%.12g\tok\n", n, names[s], value[s, n] * (1 + noise * cycle[n % 5 + 1])
    }' "$@" >h.tsv
}

# dated: night 1 of h.tsv becomes 2026-01-01. There are at most 31.
dated() {
    awk -F '\t' -v OFS='\t' 'NR > 1 { $1 = sprintf("2026-01-%02d", $1) } 1' h.tsv >dated.tsv
    mv dated.tsv h.tsv
}

# finds OPTIONS LINE...: the name, kind, at, before, after and verdict of each change in h.tsv.
finds() {
    gives "tstep --no-header --digits 3 $1 h.tsv | cut -f 1,3,4,6,7,11 | tr '\t' ' '" "${@:2}"
}

# fails OPTIONS LINE...: the gate fails, and these are the name, kind and at of the rows that do.
fails() {
    exits 1 "tstep --with-gate $1 h.tsv | awk '\$NF == \"fail\" { print \$1, \$3, \$4 }'" &&
        printed "${@:2}" && [[ $(wc -l <../err) == $(($# - 1)) ]]
}

passes() {
    gives "tstep -o changes.tsv $1 h.tsv"
}

# cannot_judge OPTIONS REGEX
cannot_judge() {
    refuses "tstep -o changes.tsv $1 h.tsv" "$2" && [[ ! -e changes.tsv ]]
}

# random_history SEED SERIES NIGHTS: 1% of noise. Series i is flat if i % 3 is 0. Otherwise it steps
# up or down by 10% on night 20 + i % 40.
random_history() {
    awk -v x="$1" -v count="$2" -v nights="$3" '
        function uniform() { x = x * 16807 % 2147483647; return x / 2147483647 }
        BEGIN {
            print "date\tname\ttime_ms"
            for (n = 1; n <= nights; n++)
                for (i = 0; i < count; i++) {
                    level = (i + 1) * (n < 20 + i % 40 || i % 3 == 0 ? 1 : i % 3 == 1 ? 1.1 : 0.9)
                    printf "%d\ts%d\t%.5g\n", n, i, level * (0.97 + (uniform() + uniform() + uniform()) / 50)
                }
        }' >h.tsv
}

# The method.

@test "a step has its entries, its two levels and its verdict" {
    NOISE=0.001 history 'flat=10*90' 'a=10*30,12*30,9*30'
    gives 'tstep h.tsv | cut -f 1-9,11' \
        'name\tmeasure\tkind\tat\tprevious\tbefore\tafter\tunit\tchange_frac\tverdict' \
        'a\ttime_ms\tstep\t31\t30\t10\t12\tms\t0.2\tworse' \
        'a\ttime_ms\tstep\t61\t60\t12\t9\tms\t-0.25\tbetter'
}

@test "the sigma of a clean step is the one that the method gives by hand" {
    # For a step of d, the noise is s = 2d/39. With rho = 1/46, the variance is v = 8s²/45 × 47/45.
    # The best ramp leaves an error of E = 10d² - (200d)²/5330. So sigma² = (1.5 E/v + 8) / 1.15.
    history 'a=10*20,12*20'
    gives 'tstep --no-header --digits 4 h.tsv | cut -f 10' 81.68
}

@test "spikes, constant series and short series have no changes" {
    NOISE=0.001 history 'spikes=10*20,30*1,10*10,3*2,10*27' 'new=-*59,5*1' 'young=-*57,1*2,9*1'
    finds ''
    history 'constant=0.1*300' 'zero=0*300' 'negative=-7*300' 'huge=1e308*300' 'tiny=1e-320*300'
    finds '--sigma 0.01 --min-change 0'
}

@test "zeros, negative values and extreme values have their steps" {
    MEASURE=score history 'zero=0*20,4*20' 'sign=-2*20,2*20' 'huge=-1e300*20,1e300*20' \
        'tiny=0*20,1e-300*20' 'wide=1e-200*20,1e200*20'
    finds '' 'zero step 21 0 4 changed' 'sign step 21 -2 2 changed' \
        'huge step 21 -1e+300 1e+300 changed' 'tiny step 21 0 1e-300 changed' \
        'wide step 21 1e-200 1e+200 changed'
    gives 'tstep --no-header --where name~^[zs] h.tsv | cut -f 9' '' 2
    fails '--fail-over 1000 --lower score --where name=zero' 'zero step 21'
}

@test "a ramp is one drift, and a step on a ramp is still a step" {
    NOISE=0.001 history 'a=10*50,10>11*100,11*50'
    gives "tstep --no-header --digits 2 h.tsv | awk '{ print \$3, (\$4 - 51) ^ 2 < 25, \$6, \$7 }'" \
        'drift 1 10 11'
    NOISE=0.001 history 'a=10>11*60,13>14*60'
    gives "tstep --no-header --digits 2 h.tsv | awk '\$3 == \"step\" { print \$4, \$6, \$7 }'" \
        '61 11 13'
}

@test "a large change is a jump at first, and then a step at the same entry" {
    NOISE=0.001 history 'up=10*40,15*1' 'down=10*39,5*2' 'small=10*40,12*1' 'step=10*33,15*8'
    finds '' 'up jump 41 10 15 worse' 'down jump 40 10 5.01 better' 'step step 34 10 15 worse'
    for nights in {1..8}; do
        NOISE=0.01 history "a=10*40,15*$nights"
        exits 1 'tstep --fail-over 5 --no-header h.tsv | cut -f 4'
        printed 41
    done
    NOISE=0.15 history 'noisy=10*39,14*1'
    finds ''
}

@test "a jump's median and sigma are those of datamash, with ties too" {
    # Series i has 3 + i % 28 values, drawn from 2 + i % 9 choices, and then the value 1000.
    awk 'BEGIN { x = 1; print "name\ttime_ms"; for (i = 0; i < 200; i++) {
        for (n = 0; n < 3 + i % 28; n++) print "s" i "\t" 100 + (x = x * 16807 % 2147483647) % (2 + i % 9)
        print "s" i "\t1000" } }' >h.tsv
    nearly_agrees 'tstep --sigma 1e9 --no-header h.tsv | cut -f 1,6,10' \
        "sed '1d; /1000$/d' h.tsv | datamash -g 1 median 2 iqr 2 |
            awk '{ print \$1, \$2, \$3 ? (1000 - \$2) * 1.349 / \$3 : \"\" }' OFS='\t' OFMT=%.15g"
}

@test "--min-change and --sigma set what is reported" {
    NOISE=0.0001 history 'small=100*30,101*30' 'exact=100*30,102*30'
    finds '' 'exact step 31 100 102 worse'
    finds '--min-change 0.5' 'small step 31 100 101 worse' 'exact step 31 100 102 worse'
    finds '--sigma 1e5'
    fails '--fail-over 0.5' 'small step 31' 'exact step 31'
    refuses 'tstep --sigma 0 h.tsv' '--sigma needs a number above 0'
    refuses 'tstep --min-change -1 h.tsv' '--min-change needs a percentage'
}

@test "in seeded noise, it finds each step at its night and nothing else" {
    random_history 7 120 100
    agrees 'tstep --no-header h.tsv | cut -f 1,3,4,11' \
        "seq 0 119 | awk '\$1 % 3 { print \"s\" \$1 \"\tstep\t\" 20 + \$1 % 40 \"\t\" (\$1 % 3 == 1 ? \"worse\" : \"better\") }'"
}

@test "scaling, changing the unit and interleaving change no finding" {
    findings='tstep --sigma 2 --min-change 0.5 --digits 6 --no-header | cut -f 1,3-5,9-11 | sort'
    for seed in 1 2 3; do
        random_history $seed 60 150
        for factor in 1000 3.7 1e-200 1e200; do
            agrees "awk 'NR > 1 { \$3 = sprintf(\"%.17g\", \$3 * $factor) } 1' OFS='\t' h.tsv | $findings" \
                "<h.tsv $findings"
        done
        agrees "awk 'NR == 1 { print \"date\tname\tvalue\tunit\"; next }
            { print \$1, \$2, NR % 7 ? \$3 \"\tms\" : \$3 \"e3\tus\" }' OFS='\t' h.tsv | $findings" \
            "<h.tsv $findings"
        agrees "{ head -n 1 h.tsv; tail -n +2 h.tsv | sort -s -r -k 2,2; } | $findings" "<h.tsv $findings"
    done
}

@test "reversing a series mirrors its steps" {
    random_history 11 60 80
    agrees "{ head -n 1 h.tsv; tail -n +2 h.tsv | tac; } | tstep --no-header --digits 6 |
        awk '{ print \$1, \$5, \$4, \$7, \$6, \$10 }' | sort" \
        "tstep --no-header --digits 6 h.tsv | awk '{ print \$1, \$4, \$5, \$6, \$7, \$10 }' | sort"
}

# Entries and series.

@test "entries are dates, else commits, else the rows of each series" {
    gives 'tstep nightly.tsv | cut -f 1,4,5,12,13' 'model\tat\tprevious\tcommit\tprevious_commit' \
        'small\t2026-01-12\t2026-01-11\tc610604\ta1fc18b' 'large\t2026-01-28\t2026-01-27\tbef1cea\ta40fbcf'
    gives 'cut -f 2- nightly.tsv | tstep | cut -f 1,4,5,12-' 'model\tat\tprevious' \
        'small\tc610604\ta1fc18b' 'large\tbef1cea\ta40fbcf'
    agrees 'tstep --by commit nightly.tsv' 'cut -f 2- nightly.tsv | tstep'
    gives 'cut -f 3- nightly.tsv | sed \$d | tstep --no-header | cut -f 1,3-5' \
        'small\tstep\t12\t11' 'large\tstep\t28\t27'
    refuses 'tstep --by build nightly.tsv' "no column 'build'"
    refuses 'sed 5s/^2026-01-02// nightly.tsv | tstep' "stdin:5: 'date' is empty"
}

@test "the rows of one entry count as their median, wherever they are" {
    history 'a=9*20,11*20' 'a=500*40' 'a=1*40'
    mv h.tsv first.tsv
    history 'a=11*20,13*20'
    finds first.tsv 'a step 21 10 12 worse'
}

@test "the two commits enclose all that ran in the two entries" {
    write h.tsv 'date,commit,time_ms' {1..4}',old,1' 5,{first,second},1 6,{third,fourth},2
    gives 'tstep --no-header h.tsv | cut -f 11,12' 'fourth\tfirst'
}

@test "gaps and failed runs do not move a step" {
    NOISE=0.001 history 'flat=1*50' 'a=10*10,fail*5,10*12,-*3,12*20'
    gives 'tstep --no-header h.tsv | cut -f 1,3-5' 'a\tstep\t31\t27'
}

@test "a table that lists one series after another is put in order by its dates" {
    history 'late=-*10,5*20' 'a=10*15,12*15'
    by_series='{ head -n 1 h.tsv; tail -n +2 h.tsv | sort -s -r -k 2,2; }'
    refuses "$by_series | tstep --fail-over 5 -o changes.tsv" "name='a' has '10' before '11', but .*sort the rows"
    exits 0 "$by_series | tstep"
    said "name='a' has '10' before '11'"
    dated
    agrees "$by_series | tstep" 'tstep h.tsv'
}

@test "every measure is examined, each with its direction" {
    history 'a=10*20,12*20'
    awk '{ print $1, $2, NR == 1 ? "load_s\titems_per_s\tscore" : $3 "\t" $3 "\t" $3 }' OFS='\t' h.tsv >wide.tsv
    gives 'tstep -c load_s,items_per_s,score --no-header wide.tsv | cut -f 2,11' \
        'load_s\tworse' 'items_per_s\tbetter' 'score\tchanged'
    gives 'cut -f 1-4 wide.tsv | tstep --higher load_s --no-header | cut -f 2,11' \
        'load_s\tbetter' 'items_per_s\tbetter'
    gives 'sed 1s/name/kind/ h.tsv | tstep | cut -f 1-3' 'kind_key\tmeasure\tkind' 'a\ttime_ms\tstep'
}

@test "a series is missing for one night if it is removed, and for as long as it fails" {
    history 'ok=1*20' 'removed=2*19' 'retired=3*18' 'crashing=4*15,fail*5' 'never=fail*20' \
        'back=5*15,fail*4,5*1' 'gave_up=6*15,fail*4'
    gives 'tstep --no-header h.tsv | cut -f 1,3-7,9-11' 'removed\tmissing\t20\t19\t2\t\t\t\tchanged' \
        'crashing\tmissing\t16\t15\t4\t\t\t\tchanged' 'gave_up\tmissing\t16\t15\t6\t\t\t\tchanged'
    fails '--fail-over 5' 'removed missing 20' 'crashing missing 16' 'gave_up missing 16'
    passes '--fail-over 5 --allow-missing'
}

@test "an infinite value, an empty row, and a failed row with no unit keep failing" {
    write h.tsv 'date,name,value,unit,status' {1..5},{a,b,c,d},1,ms,ok \
        {6..9},{'a,1,ms,ok','b,inf,ms,ok','c,,,fail','d,nan,ms,'}
    fails '--fail-over 5' 'b missing 6' 'c missing 6' 'd missing 6'
    write h.tsv 'date,time_ms,retired_ms' {1..5},1,1 {6..9},1,
    passes '--fail-over 5'
}

@test "a gate warns if the last run joins an old entry" {
    write h.tsv commit,time_ms c{1..9},1 c2,9
    exits 0 'tstep --fail-over 5 h.tsv'
    said "h.tsv:11: this row joins the earlier entry 'c2'"
}

@test "keys that never repeat get a warning, or stop a gate" {
    write h.tsv date,job,time_ms 1,a,1 2,b,1 3,c,1
    cannot_judge '--fail-over 5' 'check --by and -g; the keys are job'
    exits 0 'tstep h.tsv'
    said 'no series has more than one value'
    write h.tsv date,time_ms 1,1 2,
    exits 1 'tstep --fail-over 5 h.tsv'
    said 'time_ms: missing at 2'
}

# The gate.

@test "the gate compares the present level with the best level held" {
    NOISE=0.001 history 'old=10*30,12*370' 'lost=10*340,8*30,9*30' 'half=10*340,15*30,12*30' \
        'stairs=10*340,10.4*30,10.8*30' 'fixed=10*340,12*30,10*30' 'close=10*340,12*30,10.3*30' \
        'again=10*310,12*30,10*30,11*30' 'luck=10*200,8.5*4,10*196' 'limit=10*370,10.5*30'
    fails '--fail-over 5' 'old step 31' 'lost step 371' 'half step 341' 'stairs step 341' \
        'stairs step 371' 'again step 371'
    MEASURE=items_per_s NOISE=0.001 history 'up=10*30,12*30' 'down=10*30,8*30'
    fails '--fail-over 5' 'down step 31'
    passes '--fail-over 20'
}

@test "gradual regressions fail, whatever their shape" {
    for shape in '10>12*120' '10*30,10>12*120,12*300' '10*30,10>12*120,11.6*30' '10*60,10>12*10' \
        '10>8*100,8>10*100' '15>10*200,10>11*100'; do
        NOISE=0.001 history "a=$shape"
        exits 1 'tstep --fail-over 5 --with-gate h.tsv | grep -o "fail$" | uniq'
        printed fail
        passes '--fail-over 30'
    done
    NOISE=0.001 history 'fixed=10*30,10>12*120,10*30' 'better=12>10*180'
    passes '--fail-over 5'
}

@test "standard error names the ten worst rows, and the best level if it is another" {
    history 'gone=1*59' 'stairs=10*20,10.4*20,10.8*20' 'big=2000*59,30000*1'
    exits 1 'tstep --fail-over 5 -o changes.tsv h.tsv 2>&1'
    best='from its best level to now, 10 ms to 10.8 ms (+8%); the limit is 5%'
    printed "tstep: time_ms of name='big': jump at 60: 2000 ms to 30000 ms (+1400%); the limit is 5%" \
        "tstep: time_ms of name='stairs': step at 21: 10 ms to 10.4 ms (+4%); $best" \
        "tstep: time_ms of name='stairs': step at 41: 10.4 ms to 10.8 ms (+3.85%); $best" \
        "tstep: time_ms of name='gone': missing at 60: the last value was 1 ms"
    mapfile -t series < <(seq 11 25 | sed 's/.*/s&=10*10,&*10/')
    history "${series[@]}"
    exits 1 "tstep --fail-over 5 -o changes.tsv h.tsv 2>&1 | grep -oE 's[0-9]+|[0-9]+ rows fail'"
    printed s{25..16} '15 rows fail'
}

@test "--limits gives each series its limit" {
    history {gemm_a,gemm_b,copy,scan}'=10*20,12*20'
    write limits 'match,fail_over,min_delta' '_a$,10,500 us' 'gemm,10,3 ms' 'copy,inf,'
    fails '--limits limits --fail-over 5' 'gemm_a step 21' 'scan step 21'
    write limits 'match,fail_over' 'gemm|copy,30'
    exits 0 'tstep --limits limits --with-gate --no-header h.tsv | cut -f 1,12,13'
    printed {gemm_a,gemm_b,copy}'\t0.3\tpass' 'scan\t\tpass'
    said "name='scan' became worse, but passes because it has no limit"
}

@test "since accepts the changes up to an entry, and no later ones" {
    NOISE=0.001 history 'a=10*30,12*60' 'again=10*30,12*30,14*30' 'slightly=10*30,12*30,12.4*30'
    write limits match,fail_over,since .,5,31
    fails '--limits limits' 'again step 61'
    write limits match,fail_over,since .,5,30
    fails '--limits limits --where name=a' 'a step 31'
    write limits match,fail_over,since .,5,91
    cannot_judge '--limits limits' "limits:2: 'since' needs an entry of the history, such as '90', not '91'"
    refuses 'cut -f 2- h.tsv | tstep --limits limits -o changes.tsv' "number of a row, from 1 to 90, not '91'"

    NOISE=0.001 history 'a=10>12*120'
    write limits match,fail_over,since .,5,100
    passes '--limits limits'
    write limits match,fail_over,since .,5,60
    exits 1 'tstep --limits limits h.tsv'
    said 'from its best level to now, 11\.0[0-9] ms'
}

@test "among dates, since may be any date" {
    history 'a=10*10,-*3,12*10'
    dated
    sed -i '2,$s/\t/T23:30:00-08:00\t/' h.tsv
    for since in 2026-01-14 2026-01-15T08:00Z 2026-01-24; do
        write limits match,fail_over,since ".,5,$since"
        passes '--limits limits'
    done
    for since in 2020-01-01 2026-01-13 2026-01-15T07:00Z; do
        write limits match,fail_over,since ".,5,$since"
        fails '--limits limits' 'a step 2026-01-14T23:30:00-08:00'
    done
    write limits match,fail_over,since .,5,2062-01-14
    exits 0 'tstep --limits limits h.tsv'
    said "limits:2: 'since' is after the last entry"
}

@test "a series that has ended passes, with a warning if it usually skips entries" {
    history 'a=1*60' 'ended=10*20,12*20'
    passes '--fail-over 5'
    history 'a=1*59' "weekly=$(printf '%s*1,-*6,' 10 10 10 10 20 20 20 20)20*1"
    exits 0 'tstep --fail-over 5 h.tsv'
    said "name='weekly' is worse than its limit, but passes because it has no value in the last two"
}

@test "the first entry passes, and any other history that cannot be judged is an error" {
    history 'a=1*1' 'b=2*1'
    gives 'tstep --fail-over 5 --no-header h.tsv'
    history
    finds ''
    cannot_judge '--fail-over 5' 'h.tsv.*no rows'
    history 'a=fail*9'
    cannot_judge '' 'no measure has a value'
    MEASURE=score history 'a=1*9'
    cannot_judge '--fail-over 5' 'no measure has both a known direction and a limit; see --higher'
    history 'a=1*8,fail*1'
    cannot_judge '--fail-over 5 --allow-missing' "no gated measure has a value in the last entry, '9'"
    history 'old=1*8' 'renamed=-*8,5*1'
    cannot_judge '--fail-over 5 --allow-missing' 'no series of the last entry has an earlier value'
    history 'a=1*8,-1*1,1*1'
    cannot_judge '--fail-over 5' 'h.tsv:10: .*negative time'
    history 'a=10*9,20*9'
    sed -i 1s/date/build/ h.tsv
    cannot_judge '--fail-over 5' "check --by and -g; the keys are .*build"
    history 'a=10*9,20*9'
    dated
    refuses '{ head -n 1 h.tsv; tail -n +2 h.tsv | tac; } | tstep --fail-over 5' 'newest first'
    refuses '{ head -n 1 h.tsv; tail -n +2 h.tsv | tac; } | tstep' 'newest first'
}

@test "a gate refuses a history that ends in a header" {
    history 'a=10*9'
    refuses '{ cat h.tsv; head -n 1 h.tsv; } | tstep --fail-over 5' 'stdin:11: .*header'
}

@test "unlike rows get a warning, and stop a gate if their median could hide a regression" {
    write h.tsv date,time_ms,card {1..9},10,{a100,h100,l40} {10..19},{10\,a100,10\,h100,20\,l40}
    exits 0 'tstep --no-header h.tsv'
    said "'card'.*-g"
    exits 2 'tstep --fail-over 5 h.tsv'
    grep -q "time_ms cannot be gated, because it pools rows that differ in 'card'" ../err
    fails '--fail-over 5 -g card' 'l40 step 10'
    exits 0 'tstep --fail-over 5 --where "date<10" h.tsv'
    said "'card'.*-g"
}

@test "samples that do not fit in memory give the same findings" {
    random_history 5 700 200
    agrees 'tstep --min-change 5 --no-header h.tsv | grep "^s6[0-9]\b"' \
        'tstep --min-change 5 --no-header --where "name~^s6[0-9]$" h.tsv'
}

@test "memory is bounded for many series, and for many samples of each entry" {
    stays_within 32 "awk 'BEGIN { print \"date,name,time_ms\"; for (n = 1; n <= 400; n++)
        for (i = 0; i < 4000; i++) print n \",s\" i \",\" (i == 77 && n > 300 ? 12 : 10) }'" \
        'tstep --no-header | cut -f 1,4' 's77\t301'
    stays_within 32 "awk 'BEGIN { print \"date,time_ms\"; for (i = 0; i < 100001; i++)
        for (n = 1; n <= 20; n++) print n \",\" (n > 10 ? i + 100000 : i) }'" \
        'tstep --no-header | cut -f 3,5,6 | xargs printf "%.0f\n"' 11 50000 150000
}

@test "a gate that passes warns of a last run that seems broken" {
    history 'a=10*20'
    printf '20\ta\t\tfail\n' >>h.tsv
    exits 0 'tstep --fail-over 5 h.tsv'
    said "time_ms of name='a' has new failed samples in the last entry"
    printf '21\ta\t10\tok\n21\ta\t\tfail\n' >>h.tsv
    exits 0 'tstep --fail-over 5 h.tsv'
    said
    write h.csv date,time_ms,exit_code 1,10,0 2,10,0 3,10,0 4,2,137
    exits 0 'tstep --fail-over 5 h.csv'
    said 'new failed samples'
    history 'a=10*20,0*1'
    exits 0 'tstep --fail-over 5 h.tsv'
    said "time_ms of name='a' fell to 0 in the last entry"
}
