# Three million lines as the load-time benchmark prints them: one in five is a result.
make_log() {
    awk 'BEGIN {
        srand(3); print "Found 100 models to test with llama-cli (3 runs each)"
        for (i = 0; i < 600000; i++) {
            model = "llama-3." int(rand() * 100) "-70B-Instruct-Q4_K_M"; env = "rocm7_" int(rand() * 10)
            printf "\n▶ [%s] %s (runs: 3)\n", env, model
            printf "  → log   : loadtime_results/%s__%s.log\n", model, env
            print "  → flags : -ngl 999 -fa --no-mmap -no-cnv -n 1"
            if (rand() < 0.02)
                printf "✖ [%s] %s all runs failed\n", env, model
            else
                printf "✔ [%s] %s avg=%.3fs over %d runs\n", env, model, 40 * rand(), 1 + 3 * rand()
        }
    }'
}
generate load.log make_log
# shellcheck disable=SC2016
means='/^✔/ { key = $3 "\t" $2; sum[key] += substr($4, 5) * $6; runs[key] += $6 }
    END { for (key in sum) print key "\t" sum[key] / runs[key] }'

job 'logavg, 3M lines of which a fifth match' 'logavg --preset loadtime load.log'
peer mawk 2.5 "mawk '$means' load.log"
memory 8 'measured logavg --preset loadtime load.log' \
    'tenfold load.log | measured logavg --preset loadtime'
