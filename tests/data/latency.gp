set terminal svg
set xlabel 'time (ms)'
set ylabel 'latency (ms)'
plot '< trace2csv --format gp --avg 10 trace.json' \
    using 'startInMs':'latencyMs' with lines title 'mean of 10'
