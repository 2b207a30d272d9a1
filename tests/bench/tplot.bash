# Five million points of a noisy series, with a rare spike.
make_points() {
    awk 'BEGIN {
        srand(3); print "startInMs\tlatencyMs"
        for (i = 0; i < 5000000; i++)
            printf "%.2f\t%g\n", i * 2.01, 2 + rand() / 10 + (rand() < 1e-5) * 5 * rand()
    }'
}
generate points.tsv make_points

job 'tplot, a line of 5M points as SVG' 'tplot --format svg points.tsv'
peer gnuplot 1 "gnuplot -d -e \"set terminal svg; plot 'points.tsv' skip 1 with lines\""
# --script leaves gnuplot's own memory out.
memory 8 'measured tplot --script points.tsv' 'tenfold points.tsv | measured tplot --script'

job 'tplot, exact quantiles of 5M points as a box' 'tplot --kind box --format svg points.tsv'
peer gnuplot 1 "gnuplot -d -e \"set terminal svg; plot 'points.tsv' skip 1 using (1):2 with boxplot\""
memory 8 'measured tplot --kind box --script points.tsv' \
    'tenfold points.tsv | measured tplot --kind box --script'
