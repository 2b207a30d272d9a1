#!/usr/bin/env bats
# shellcheck disable=SC2016

load helpers

GFM='cmark-gfm --unsafe -e table -e strikethrough -e footnotes'

# hostile_cells SEED COUNT [TOKEN...]: a TSV cell a line, made of whatever could pass for markup.
hostile_cells() {
    printf '%s\n' '*' '*' '**' _ _ __ '~' '~~' '`' '``' \\\\ \\\\ '|' '[' ']' '](' '(' ')' '![' '[^' \
        '<' '>' '<b>' '</' '<!--' '-->' '<?' '&' '&amp;' '&#42;' ';' '#' '"' "'" ' ' ' ' '\t' '\n' \
        '\r' a b 1 . : - é 模 — → 🏆 $'\xc2\xa0' $'\xe3\x80\x80' www. http:// x.org "${@:3}" |
        awk -v seed="$1" -v count="$2" '
            { tokens[NR] = $0 }
            END {
                srand(seed)
                while (count--) {
                    cell = ""
                    for (n = 1 + int(rand() * 8); n; n--) cell = cell tokens[1 + int(rand() * NR)]
                    if (cell !~ /^[-.1]+$/) print cell # a heading would name the column of a number
                }
            }' | awk '!seen[$0]++'
}

# The cells of a page of HTML as TSV has them, one a line. Any tag in a cell but `strong` stays.
cells_of_html() {
    sed -z -E 's/\\/\\\\/g; s/\t|&#9;/\\t/g; s/\r|&#13;/\\r/g; s/\n|&#10;/\\n/g' |
        sed -E 's#<(td|h3)( [^>]*)?>#\n&#g; s#</(td|h3)>#\n#g' | sed -nE 's/^<(td|h3)( [^>]*)?>//p' |
        sed -E "s#^<strong>(.*)</strong>\$#\1#; s/[<>]/TAG/g; s/&lt;/</g; s/&gt;/>/g; s/&quot;/\"/g
            s/&#39;/'/g; s/&amp;/\&/g"
}
export -f cells_of_html

# comes_back COMMAND [TOKEN...]: a page of the table `name k time_s` shows each name, then a 7.
comes_back() {
    hostile_cells 1 6000 "${@:2}" >cells
    { printf 'name\tk\ttime_s\n' && sed 's/$/\tx\t7/' cells; } >table.tsv
    agrees "<table.tsv $1 | cells_of_html" "sed 's/\$/\\n7/' cells"
}

# shows CELL MARKDOWN: the cell is written as this Markdown.
shows() {
    printf 'name\tn\n%s\t1\n' "$1" >cell.tsv
    gives 'mdtable --compact --no-header -c name cell.tsv' "| ${2//\\/\\\\} |"
}

# reads NAME VALUE TEXT: --human writes the value of a column with this name as TEXT.
reads() {
    write value.tsv "$1" "$2"
    gives 'mdtable --human --compact --no-header --input-header yes value.tsv' "| $3 |"
}

loads() {
    write loads.tsv 'model\tenv\ttime_s\tstatus' 'b\tx_1\t2\tok' 'b\ty\t1.5\tok' 'A\tx_1\t\tfail' \
        'A\ty\t10\tok' 'c\tx_1\t3\tok' 'c\ty\t3\tok' 'd\tx_1\t0\tfail' 'd\ty\t0\tskip'
}

@test "text goes left, numbers right, and what is missing is a dash" {
    write t.tsv 'name\ttime_ms\tnote' 'a\t1.50\tNone' 'long name\tNA\t' 'b\t-12\tx'
    gives 'mdtable t.tsv' '| name      | time_ms | note |' '| --------- | ------: | ---- |' \
        '| a         |    1.50 | None |' '| long name |       — | —    |' \
        '| b         |     -12 | x    |'
    gives 'mdtable --compact -c 3,NAME --top 1 t.tsv' '| note | name |' '|---|---|' '| None | a |'
}

@test "a header with no rows is a table, and empty input is an error" {
    write t.tsv 'k\ttime_s'
    for options in '' '--sort k' '--drop-empty' '--best min'; do
        gives "mdtable $options t.tsv" '| k   | time_s |' '| --- | -----: |'
    done
    gives 'mdtable --compact --split k t.tsv' '| time_s |' '|---|'
    gives 'mdtable --pivot k t.tsv'
    refuses 'mdtable' '^mdtable: stdin: .*empty'
}

@test "padding follows display width" {
    write t.tsv 'cell\tn' '⚠\t1' '⚠️\t2' '✅\t2' '🇸🇪\t2' '👩‍👩‍👧\t2' '👍🏽\t2' '1️⃣\t2' '日本\t4' 'ＸＹ\t4' \
        'o\xcc\x88\t1' 'น้ำ\t2' '\xe1\x84\x92\xe1\x85\xa1\xe1\x86\xab\t2' 'a\xe2\x80\x8bb\t2' 'abcde\t5'
    agrees 'mdtable --no-header t.tsv' \
        "awk -F '\t' 'NR > 1 { printf \"| %s%\" 6 - \$2 \"s|   %d |\\n\", \$1, \"\", \$2 }' t.tsv"
}

@test "markup is escaped" {
    shows 'x || y' 'x \|\| y'
    shows '`p|q`' '\`p\|q\`'
    shows 'vec<T>' 'vec\<T>'
    shows '*a* _b_ ~c~' '\*a\* \_b\_ \~c\~'
    shows '![i](u) &lt;' '!\[i](u) \&lt;'
    shows 'https://x.org' 'https\://x.org'
    shows ' a\nb ' '&#32;a&#10;b&#32;'
    shows $'\e[1m\xff' '&#27;[1m�'
    write t.tsv 'a|b' 'x'
    gives 'mdtable --compact t.tsv' '| a\\|b |' '|---|' '| x |'
}

@test "text that is not markup is not escaped" {
    for cell in Q8_K_XL a__b _private 'f(float*, int*)' 'a * b * c' 'N[pow2]=8' '[a] (b)' 'a < b > c' \
        'x<y' 'k<1, 2>' 'R&D' '~5 to ~6' 'one`tick' '#1' '- 1.' 'C:\dir' '50%!' '"é_é"'; do
        shows "$cell" "$cell"
    done
}

@test "any text comes back from cmark-gfm as the same text in the same cell" {
    comes_back "mdtable -c name,time_s | $GFM" @
    comes_back "mdtable -c name,time_s | $GFM -e autolink"
}

@test "any text comes back from a bold cell and from a heading" {
    comes_back "mdtable --pivot k --compact | $GFM" @
    comes_back "mdtable --split name -c time_s | $GFM -e autolink"
}

@test "any text comes back from HTML" {
    comes_back 'mdtable --format html -c name,time_s' @
    comes_back 'mdtable --format html --pivot k' @
    comes_back 'mdtable --format html --split name -c time_s' @
}

@test "HTML is a fragment with fixed heading levels and classed numbers" {
    write t.tsv 'g\tk\ttime_s' 'a&b\t<i>\t1'
    gives "mdtable --format html --title '<T>' --split g t.tsv" '<h2>&lt;T&gt;</h2>' \
        '<h3>a&amp;b</h3>' '<table>' '<thead>' \
        '<tr><th align="left">k</th><th class="number" align="right">time_s</th></tr>' '</thead>' \
        '<tbody>' '<tr><td>&lt;i&gt;</td><td class="number" align="right">1</td></tr>' '</tbody>' \
        '</table>'
}

@test "--human scales by unit" {
    reads time_s 0.002292998 '2.293 ms'
    reads latencyMs 0.0191 '19.1 µs'
    reads sum_ns 1e6 '1 ms'
    reads time_ms 999.96 '1 s'
    reads time_s 123456.7 '123457 s'
    reads time_us 0 '0 µs'
    reads time_us -2500 '-2.5 ms'
    reads time_s inf 'inf s'
    reads bytes_per_s 234134872289.9 '234.1 GB/s'
    reads gb_per_s 0.5 '500 MB/s'
    reads items_per_s 1360 '1360 items/s'
    reads items_per_s 2.5e9 '2.5 G items/s'
    reads rate_per_s 1360 '1360/s'
    reads rate_per_s 2.5e9 '2.5 G/s'
    reads tflops 0.25 '250 GFLOPS'
    reads noise_frac 0.0242026 '2.42%'
    reads share_pct 0.001234 '0.0012%'
    reads change_frac 5.8e-7 '+0.0001%'
    reads time_s_cv 0.5 '50%'
    reads size_bytes 1500000 '1.5 MB'
    reads score 0.333333333 '0.3333'
    reads score 12345678 '12345678'
}

@test "--human drops units from headers unless that makes two alike, and leaves keys alone" {
    write t.tsv 'n\tlatency_ms_p99\tread_s\tread_bytes\ttflops\tid' '0.1234567\t1\t1\t1\t1\t7.10'
    gives 'mdtable --human --compact t.tsv' \
        '| n | latency_p99 | read_s | read_bytes | tflops | id |' '|---|---|---|---|---|---|' \
        '| 0.1234567 | 1 ms | 1 s | 1 B | 1 TFLOPS | 7.10 |'
    gives 'echo 3.14159265 | mdtable --human --digits 6 --compact --no-header' '| 3.14159 |'
}

@test "--human folds a unit column, signs changes and marks verdicts" {
    write t.tsv 'k\tbase\tnew\tdelta\tunit\tchange_frac\tp\tverdict' \
        'a\t0.002\t0.0025\t0.0005\ts\t0.25\t0.000155400155\tworse' \
        'b\t300\t270\t-30\ttokens/s\t-0.1\t\tunsure' 'c\t1.23456\t\t\t*Waves*\t\t\tmissing'
    gives 'mdtable --human --compact t.tsv' '| k | base | new | delta | change | p | verdict |' \
        '|---|---|---|---|---|---|---|' \
        '| a | 2 ms | 2.5 ms | +500 µs | +25% | 0.0001554 | 🔴 worse |' \
        '| b | 300 tokens/s | 270 tokens/s | -30 tokens/s | -10% | — | 🟡 unsure |' \
        '| c | 1.235 \\*Waves\\* | — | — | — | — | ❌ missing |'
}

@test "--number formats measures, and only with one conversion of a number" {
    write t.tsv 'n\ttime_s\tcount' '1\t4.295\t3'
    row='mdtable --compact --no-header t.tsv --number'
    gives "$row %.2fs" '| 1 | 4.29s | 3 |'
    gives "$row '%%%+8.1e%%'" '| 1 | %+4.3e+00% | 3 |'
    gives "$row %03d" '| 1 | 004 | 3 |'
    gives "$row %.1f --human" '| 1 | 4.3 s | 3 |'
    for format in %s %n '' plain %% % %f%f '%f %' '%*f' '%1$f' %Lf %100f %.100f %.2d %x; do
        refuses "$row '$format'" '^mdtable: --number needs one conversion'
    done
}

@test "a pivot has bold keys, failures, and winners with the leftmost taking a tie" {
    loads
    gives 'mdtable --pivot env --best min --sort model --title-case --compact loads.tsv' \
        '| Model | X 1 | Y | Fastest |' '|---|---|---|---|' '| **A** | ⚠️ Fail | 10 | 🏆 **y** |' \
        '| **b** | 2 | 1.5 | 🏆 **y** |' '| **c** | 3 | 3 | 🏆 **x_1** |' '| **d** | ⚠️ Fail | — | — |'
}

@test "--order fixes and selects a pivot's columns, and --sort takes their names" {
    loads
    gives 'mdtable --pivot env --order z,y --sort y:desc --format tsv loads.tsv' 'model\tz\ty' \
        'A\t\t10' 'c\t\t3' 'b\t\t1.5' 'd\t\t'
    refuses 'mdtable --pivot env --order z loads.tsv' 'none of the values in --order'
    refuses 'mdtable --order z loads.tsv' 'need --pivot'
}

@test "a pivot does not call the slowest column Fastest" {
    write t.tsv 'gpu\ttime_s\ttokens_per_s' 'a\t1\t50' 'b\t2\t25'
    local pivot='mdtable --pivot gpu --format csv t.tsv'
    gives "$pivot -c time_s --best min" a,b,Fastest 1,2,a
    gives "$pivot -c time_s --best max" a,b,Best 1,2,b
    gives "$pivot -c tokens_per_s --best max" a,b,Fastest 50,25,a
    gives "$pivot -c tokens_per_s --best min" a,b,Best 50,25,b
}

@test "a pivot takes several measures, numeric keys and text" {
    gives 'tavg runs.tsv | mdtable --pivot gpu -c all --best min --format tsv --top 1' \
        'model\ta100_latency_ms\ta100_tokens_per_s\th100_latency_ms\th100_tokens_per_s\tFastest' \
        'small\t12.5\t810\t7.5\t1360\th100'
    write t.tsv 'n\tthreads\tscore\tnote' '8\t1\t5\tlow' '8\t2\t9\thigh'
    gives 'mdtable --pivot threads -g n --best max --format tsv t.tsv' 'n\t1\t2\tBest' '8\t5\t9\t2'
    gives 'mdtable --pivot threads -g n -c note --format csv t.tsv' n,1,2 8,low,high
}

@test "two rows for one cell of a pivot are an error that points to tavg" {
    refuses 'mdtable --pivot gpu runs.tsv' '^mdtable: runs.tsv:6: a second row .*small, a100.* tavg'
    refuses 'mdtable --pivot gpu -g gpu runs.tsv' 'cannot also be'
    write t.tsv 'a\tb' 'x\ty'
    refuses 'mdtable --pivot a t.tsv' 'no measure among a, b'
}

@test "a long table is pivoted and split, each table with its own columns" {
    write t.tsv 'panel\tdevice\tmetric\tstat\tvalue\tunit' 'P\t0\ttime\tAvg\t17440\tns' \
        'Q\t0\thits\tPct\t12.345\tpct' 'P\t0\twaves\tAvg\t16384\tWavefronts'
    gives 'mdtable --pivot stat --split panel,device --human --title T --compact t.tsv' \
        '## T' '' '### P / device 0' '' '| metric | Avg |' '|---|---|' '| **time** | 17.44 µs |' \
        '| **waves** | 16384 Wavefronts |' '' '### Q / device 0' '' '| metric | Pct |' '|---|---|' \
        '| **hits** | 12.35% |'
}

@test "--best alone marks each measure's best cell, but no spread or failure" {
    write t.tsv 'k\ttime_s\ttime_s_stdev\tstatus' 'a\t2\t1\tok' 'b\t1\t2\tok' 'c\t0\t0\tfail'
    gives 'mdtable --best min --compact --no-header t.tsv' '| a | 2 | 1 | ok |' \
        '| b | **1** | 2 | ok |' '| c | — | — | fail |'
    write t.tsv 'k\ttime_s' 'a\t2' 'b\tslow'
    refuses 'mdtable --best min t.tsv' "t.tsv:3: 'slow' in column 'time_s' is not a number"
}

@test "--sort is stable, with numbers before text and missing values last" {
    write t.tsv 'k\tv' 'a\tÉb' 'b\t10' 'c\t' 'd\t9' 'e\téa' 'f\tB' 'g\tb'
    gives 'mdtable --sort v -c k --format tsv t.tsv | paste -s' 'k\td\tb\tf\tg\te\ta\tc'
    gives 'mdtable --sort v:desc -c k --format tsv t.tsv | paste -s' 'k\tb\td\ta\te\tf\tg\tc'
    write t.tsv 'k\tvalue\tunit' 'a\t1\ts' 'b\t20\tms'
    gives 'mdtable --sort value -c k --format tsv t.tsv' k b a
    refuses 'mdtable --sort x t.tsv' "no column 'x'; the columns are k, value, unit"
}

@test "--sort, --split and --top agree with sort and awk" {
    awk 'BEGIN { srand(5); print "g\tn\tv"
        for (i = 0; i < 9000; i++) print "g" int(rand() * 5) "\t" i "\t" int(rand() * 900) }' >t.tsv
    agrees 'mdtable --split g --sort g,v:desc --top 20 --format tsv --no-header t.tsv' \
        "tail -n +2 t.tsv | sort -s -k1,1 -k3,3nr | awk 'seen[\$1]++ < 20'"
}

@test "--max-width shortens text in the middle, by display width" {
    write t.tsv 'a_long_name\tn' 'abcdefghij\t123456789' '日本語の名前\t1' 'abcdefg\t2'
    gives 'mdtable --max-width 7 --compact t.tsv' '| a_l…ame | n |' '|---|---|' \
        '| abc…hij | 123456789 |' '| 日…名前 | 1 |' '| abcdefg | 2 |'
}

@test "the table formats write plain data" {
    write t.csv 'k;time_s;status' '=a*;1,5;ok' 'b;2;fail'
    gives 'mdtable --format csv --human --title T t.csv' k,time_s,status "'=a*,1.5,ok" b,2,fail
    gives 'mdtable --format jsonl -c k,time_s t.csv' '{"k":"=a*","time_s":1.5}' \
        '{"k":"b","time_s":null}'
    write t.tsv 'k\ttime_s' 'a\t1,5'
    refuses 'mdtable --sort time_s t.tsv' 'give --decimal-comma'
}

@test "widths come from the first 1,000 rows" {
    gives '{ echo n; seq 1000; echo 1234567; echo 1; } | mdtable | sed -n "3p;1002,\$p"' \
        '|    1 |' '| 1000 |' '| 1234567 |' '|    1 |'
}

@test "a pause fixes the widths, and --compact does not wait" {
    is_live 'k\tn\na\t1\n' mdtable '| k   |   n |' '| --- | --: |' '| a   |   1 |'
    is_live 'k\tn\na\t1\n' 'mdtable --compact' '| k | n |' '|---|---|' '| a | 1 |'
}

@test "the rows before an error are written, but not to -o" {
    write t.csv k,n a,1 '"b,2'
    refuses 'mdtable t.csv' '^mdtable: t.csv:3: ' '| k   |   n |' '| --- | --: |' '| a   |   1 |'
    refuses 'mdtable -o t.md t.csv' '^mdtable: t.csv:3: '
    [[ ! -e t.md ]]
    refuses 'mdtable runs.tsv >/dev/full' 'cannot write'
}

@test "the size of reads does not matter" {
    replays runs.tsv 'mdtable --human'
}

@test "memory does not grow with rows, long names or --top" {
    stays_within 8 'seq 1000000' 'mdtable | tail -n 1' '| 1000000 |'
    stays_within 8 'seq -f k%020000.0f 0 1100' 'mdtable | wc -l' 1102
    stays_within 32 'printf "k\n%08000000dx\ny\n" 0' 'mdtable | wc -l' 4
    stays_within 8 'seq 300000' 'mdtable --sort 1:desc --top 1 --format tsv' 1 300000
}

@test "--human takes only binary noise from a key" {
    write keys.tsv 'x\tt_s' '0.00030000000000000003\t1' '1719243112.1234567\t1' '1.50\t1' \
        '12345678901234567890\t1'
    gives 'mdtable --human --compact keys.tsv | cut -d " " -f 2 | tail -n 4' \
        0.0003 1719243112.1234567 1.50 12345678901234567890
}

@test "--sort with --top keeps each row's own unit while it drops other rows" {
    awk 'BEGIN { print "k\tvalue\tunit\nfirst\t2\ts\nsecond\t1500\tms"
        for (i = 0; i < 5000; i++) print "k" i "\t" i "\t" (i % 2 ? "us" : "ns") }' >t.tsv
    gives 'mdtable --sort value:desc --top 3 --human --compact --no-header t.tsv' \
        '| first | 2 s |' '| second | 1.5 s |' '| k4999 | 4.999 ms |'
}

rates() {
    write rates.tsv 'test\tgpu\ttokens_per_s\ttokens_per_s_stdev' 'pp2048\ta100\t100\t3' \
        'pp2048\th100\t267\t2' 'pp512\ta100\t157.95\t2.63' 'pp512\th100\t157\t2.5'
}

@test "--relative-to puts better above 1, for rates and for times in any unit" {
    rates
    local pivot='mdtable --pivot gpu --compact --no-header'
    gives "$pivot --relative-to a100 rates.tsv" '| **pp2048** | 1.00× | 2.67× |' \
        '| **pp512** | 1.00× | 0.99× |'
    gives "$pivot --relative-to a100 --number %.1f --top 1 rates.tsv" '| **pp2048** | 1.0× | 2.7× |'
    write t.tsv 'k\tgpu\tvalue\tunit' 'x\ta\t1\ts' 'x\tb\t250\tms' 'y\ta\t1\tms' 'y\tb\t0.25\ts' \
        'z\ta\t1\ts' 'z\tb\t1\tGB/s'
    gives "$pivot -g k --relative-to a --sort b --human t.tsv" '| **y** | 1.00× | 0.004× |' \
        '| **x** | 1.00× | 4.00× |' '| **z** | 1.00× | — |'
    write t.tsv 'k\tgpu\ttime_ms\ttokens_per_s' 'x\ta\t10\t10' 'x\tb\t5\t30'
    gives 'mdtable --pivot gpu -c all --relative-to a --format csv t.tsv' \
        k,a_time_ratio,a_tokens_ratio,b_time_ratio,b_tokens_ratio x,1,1,2,3
}

@test "--relative-to makes no speed-up of a failure, a zero or an unknown direction" {
    write t.tsv 'k\tgpu\ttime_ms\tstatus' 'w\ta\t0\tok' 'w\tb\t5\tok' 'x\ta\t\tfail' 'x\tb\t5\tok' \
        'y\ta\t4\tok' 'y\tb\t1\tfail' 'z\ta\t4\tok' 'z\tb\t-1\tok'
    gives 'mdtable --pivot gpu --relative-to a --compact --no-header t.tsv' '| **w** | — | — |' \
        '| **x** | ⚠️ Fail | — |' '| **y** | 1.00× | ⚠️ Fail |' '| **z** | 1.00× | — |'
    refuses 'mdtable --pivot gpu --relative-to c t.tsv' "'c' is not among the pivot's columns: a, b"
    refuses 'mdtable --relative-to a t.tsv' 'needs --pivot'
    write t.tsv 'k\tgpu\tscore' 'x\ta\t2' 'x\tb\t8'
    local pivot='mdtable --pivot gpu --relative-to a --format csv --no-header t.tsv'
    refuses "$pivot" "t.tsv:2: .* higher or lower 'score' .*--best max"
    gives "$pivot --best max" x,1,4,b
    gives "$pivot --best min" x,1,0.25,a
}

@test "--spread folds each kind of deviation into the cell that it belongs to" {
    local spread='mdtable --spread --compact --no-header t.tsv'
    write t.tsv 'k\ttime_ms_mean\ttime_ms_stdev\ttime_ms_max' 'a\t1500.0\t26.666\t1600' 'b\t0\t2\t3' \
        'c\t7\t\t7'
    gives "$spread" '| a | 1500.0 ± 26.7 | 1600 |' '| b | 0 ± 2 | 3 |' '| c | 7 | 7 |'
    gives "$spread --top 1 --human" '| a | 1.5 ± 0.027 s | 1.6 s |'
    gives "$spread --top 1 --number '~%.0f ms' -c all" '| ~1500 ± 27 ms | ~1600 ms |'
    gives "$spread --top 1 --format csv" a,1500.0,26.666,1600
    write t.tsv 'k\tcpu_s\tcpu_s_cv\tgpu_time_s\tgpu_noise_frac\twall_ms' 'a\t20\t0.1\t4\t0.5\t2 ms ± 400 us'
    gives "$spread" '| a | 20 ± 2 | 4 ± 2 | 2 ± 0.4 |'
    write t.tsv 'k\ttime_s\ttime_s_stdev' 'a\t1\t1' 'b\t1\twide'
    refuses "$spread" "t.tsv:3: 'wide' in column 'time_s_stdev'" '| a | 1 ± 1 |'
    rates
    # 2.67 * sqrt((3/100)^2 + (2/267)^2) is 0.0826.
    gives 'mdtable --pivot gpu -c all --relative-to a100 --spread --compact --top 1 rates.tsv' \
        '| test | a100 | h100 |' '|---|---|---|' '| **pp2048** | 1.00× | 2.67× ± 0.08 |'
}

@test "with --spread, --best takes every value within the pooled deviation of the best" {
    # The pooled deviation of 1 and 7 is 5, and that of 1 and none is 0.71.
    write t.tsv 'k\tgpu\ttime_s\ttime_s_stdev' 'x\ta\t14.9\t7' 'x\tb\t10\t1' 'x\tc\t15.1\t7' \
        'x\td\t10.7\t' 'x\te\t10.8\t'
    gives 'mdtable --pivot gpu --best min --spread --format tsv t.tsv | cut -f 7' Fastest 'a, b, d'
    gives 'mdtable --pivot gpu --best min --format tsv t.tsv | cut -f 7' Fastest b
    gives 'mdtable --best min --spread -c time_s --compact --no-header t.tsv' '| **14.9 ± 7** |' \
        '| **10 ± 1** |' '| 15.1 ± 7 |' '| **10.7** |' '| 10.8 |'
}

@test "--sort COL:natural agrees with sort -V" {
    awk 'BEGIN { srand(3); print "k"
        for (i = 0; i < 2000; i++)
            print (rand() < 0.5 ? "pp" : "tg") int(10 ^ (rand() * 4)) "x" int(rand() * 30) }' >t.tsv
    agrees 'mdtable --sort k:natural --format tsv --no-header t.tsv' 'tail -n +2 t.tsv | sort -V'
    for key in k:natural:desc k:desc:natural; do
        agrees "mdtable --sort $key --format tsv --no-header t.tsv" 'tail -n +2 t.tsv | sort -rV'
    done
    write t.tsv k n100000000000000000001 N010 n9 n100000000000000000000 n
    gives 'mdtable --sort k:natural --format tsv --no-header t.tsv' n n9 N010 \
        n100000000000000000000 n100000000000000000001
}

@test "--drop-constant moves each table's constants above it, but keeps results and a lone row" {
    write t.tsv 'suite\tgpu\tnote\tk\ttime_ms\tverdict' 'A\th100\t\tx\t1\tsame' 'A\th100\t\ty\t1\tsame' \
        'B\ta100\t\tx\t2\tworse'
    gives 'mdtable --split suite --drop-constant --compact t.tsv' '### A' '' '**gpu:** h100' '' \
        '| k | time_ms | verdict |' '|---|---|---|' '| x | 1 | same |' '| y | 1 | same |' '' '### B' '' \
        '| gpu | note | k | time_ms | verdict |' '|---|---|---|---|---|' '| a100 | — | x | 2 | worse |'
    gives 'mdtable --drop-constant --top 2 --format html t.tsv | sed -n 1,2p' \
        '<p class="constants"><strong>suite:</strong> A · <strong>gpu:</strong> h100</p>' '<table>'
    gives 'mdtable --drop-constant --top 2 -c gpu --compact --no-header t.tsv' '| h100 |' '| h100 |'
    agrees 'mdtable --drop-constant --top 2 --format tsv t.tsv' 'head -n 3 t.tsv'
    write t.tsv 'k\tmem_mb\tload_s\ttime_ms' 'x\t5\t3\t1' 'y\t5\t3\t2'
    gives 'mdtable --drop-constant --compact t.tsv | sed -n 1,3p' '**mem_mb:** 5 · **load_s:** 3' '' '| k | time_ms |'
    write t.tsv 'k\tload_s\tload_s_stdev\ttime_ms' 'x\t3\t1\t1' 'y\t3\t2\t2'
    gives 'mdtable --drop-constant --spread --compact t.tsv | sed -n 1p' '| k | load_s | time_ms |'
}

@test "any text comes back from the line of constants" {
    hostile_cells 2 1200 '$' @a '#1' >cells
    { seq -f '%g<_' "$(wc -l <cells)" | paste -s && paste -s cells && paste -s cells; } |
        paste - <(printf '%s\n' time_s 1 2) >t.tsv
    local flag cells='s#<strong>[0-9]+&lt;_:</strong> #<td>#g; s# · |</p>#</td>#g; s#</?code>##g; s#<table>.*##'
    for flag in '' --comment; do
        agrees "mdtable --drop-constant $flag t.tsv | $GFM | sed -zE '$cells' | cells_of_html" 'cat cells'
    done
}

@test "--comment puts what GitHub would act on into code, and any text comes back" {
    write t.tsv 'k\ttime_s' 'f()::{lambda()#1}\t1' '$_0|x\t1' 'to @me\t1' 'a::fire::b\t1' 'gh-12\t1' \
        '`@a`\t1' 'a::b @ #x\t1'
    gives 'mdtable --comment --title "fixes #2" t.tsv' '## `fixes #2`' '' '| k | time_s |' '|:--|--:|' \
        '| `f()::{lambda()#1}` | 1 |' '| `$_0\\|x` | 1 |' '| `to @me` | 1 |' '| `a::fire::b` | 1 |' \
        '| `gh-12` | 1 |' '| <code>\\`@a\\`</code> | 1 |' '| a::b @ #x | 1 |'
    refuses 'mdtable --comment --format html t.tsv' 'writes Markdown'

    hostile_cells 3 1200 '$' '$' @a '#1' :a: :a: >cells
    { printf 'name\tk\ttime_s\n' && sed 's/$/\tx\t7/' cells; } >t.tsv
    local page="$GFM | sed -E 's#</?code>##g' | cells_of_html" wanted="sed 's/\$/\\n7/' cells"
    agrees "mdtable --comment -c name,time_s t.tsv | $page" "$wanted"
    agrees "mdtable --comment --pivot k t.tsv | $page" "$wanted"
    head -n 601 t.tsv >half.tsv
    agrees "mdtable --comment --split name -c time_s half.tsv | $page" "$wanted | sed -n 1,1200p"
    gives "mdtable --comment t.tsv | $GFM | sed -zE 's#<code>[^<]*</code>##g' | sed -nE '/[$]|@a|#1|:a:/p'"
}

@test "--comment ends at a whole row below 60,000 bytes, and counts the rest" {
    local flags kept
    { printf 'suite\tk\ttime_s\n' && seq 9000 | awk '{ print "s" int($1 / 3) "\tk" $1 "\t1" }'; } >t.tsv
    for flags in '' '--split suite'; do
        gives "mdtable --comment $flags t.tsv >t.md"
        (($(wc -c <t.md) < 60000 && $(wc -c <t.md) > 59000))
        kept=$(grep -c ' k[0-9]' t.md)
        gives "tail -n 3 t.md | sed 's/^| s[0-9]* //'" "| k$kept | 1 |" '' \
            "$((9000 - kept)) more rows are not shown, because a comment has a size limit."
    done
}

@test "tables with deviations, constants or code read back" {
    rates
    gives 'mdtable --spread --drop-constant --where gpu=a100 --comment rates.tsv | mdtable --spread --format csv' \
        test,tokens_per_s pp2048,100 pp512,157.95
    write t.tsv 'k\ttime_s' '$_0|x\t1' '`@a`\t1' '#1\\\\|\\n\t1'
    agrees 'mdtable --comment t.tsv | mdtable --format tsv' 'cat t.tsv'
}

@test "--max-width shows where similar texts differ" {
    write t.tsv k aaaaaaaaaaaaaaaaaaaa{1,2}bbbbbbbbbbbbbbbbbbbb aaaaaaaaaaaaaaaaaaaa1bbbbbbbbbbbbbbbbbbbb
    gives 'mdtable --max-width 15 --compact --no-header t.tsv' '| aaaaaaa…aa1bbb… |' \
        '| aaaaaaa…aa2bbb… |' '| aaaaaaa…aa1bbb… |'
    gives 'mdtable --max-width 7 --compact --no-header t.tsv' '| aaa…bbb |' '| aa…b #2 |' '| aaa…bbb |'
}

@test "--max-width gives equal texts one form and different texts different forms, at any width" {
    awk 'BEGIN { srand(7); print "k"
        for (i = 0; i < 3000; i++) {
            name = ""
            for (part = 0; part < 5; part++) name = name "same::part<" (rand() < 0.2 ? "é" : int(rand() * 3))
            print name (rand() < 0.5 ? "" : "tail")
        } }' >t.tsv
    local width numbered="awk '!(\$0 in n) { n[\$0] = NR } { print n[\$0] }'"
    for width in 1 8 12 20 30 59; do
        gives "mdtable --max-width $width --compact --no-header t.tsv >t.md"
        agrees "$numbered t.md" "tail -n +2 t.tsv | $numbered"
        ((width == 1 || $(wc -L <t.md) <= width + 4))
    done
}
