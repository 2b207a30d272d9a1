generate table.tsv make_table
from="from read_csv('table.tsv', delim='\t') group by all"

job 'tavg, means by two text keys, 5M rows, 1,000 groups' 'tavg table.tsv'
peer duckdb 6 "$(duck "select model, backend, avg(latency_ms), avg(tokens_per_s) $from")"
peer mlr - 'mlr --tsv stats1 -a mean -f latency_ms,tokens_per_s -g model,backend table.tsv'
peer datamash - 'datamash -H -s -g 1,2 mean 3,4 <table.tsv'
memory 8 'measured tavg table.tsv' 'tenfold table.tsv | measured tavg'

job 'tavg, the same with median and p99' 'tavg -a mean,median,p99 table.tsv'
peer duckdb 3.5 "$(duck "select model, backend, avg(latency_ms), avg(tokens_per_s),
    quantile_cont(latency_ms, [0.5, 0.99]), quantile_cont(tokens_per_s, [0.5, 0.99]) $from")"
peer mlr - 'mlr --tsv stats1 -i -a mean,p50,p99 -f latency_ms,tokens_per_s -g model,backend table.tsv'
peer datamash - 'datamash -H -s -g 1,2 mean 3,4 median 3,4 perc:99 3,4 <table.tsv'
memory 32 'measured tavg -a mean,median,p99 table.tsv' \
    'tenfold table.tsv | measured tavg -a mean,median,p99'

generate table.jsonl mdtable --format jsonl table.tsv
job 'tavg, the same means from JSON Lines' 'tavg table.jsonl'
peer duckdb 2 "$(duck "select model, backend, avg(latency_ms), avg(tokens_per_s)
    from read_ndjson('table.jsonl') group by all")"
memory 8 'measured tavg table.jsonl' 'tenfold table.jsonl | measured tavg'

# One time in five is in another unit than its column.
add_units() {
    awk -F '\t' -v OFS='\t' 'NR > 1 { $3 = $3 < 2 ? $3 * 1000 " us" : $3 " ms"; $4 = $4 " tok/s" } 1' table.tsv
}
generate units.tsv add_units
job 'tavg, the same means from cells with units' 'tavg units.tsv'
against 'plain cells' 2 'tavg table.tsv'
memory 8 'measured tavg units.tsv' 'tenfold units.tsv | measured tavg'

# Ten times the rows take ten times as long. If each cost O(N), they would take a hundred times.
generate rows-100k.tsv head -n 100001 table.tsv
generate rows-1m.tsv head -n 1000001 table.tsv
job 'tavg, a rolling median of 100,000 rows over 1M rows' \
    'tavg --rolling 100000 -c latency_ms -a median rows-1m.tsv'
against 'a tenth of both' 20 'tavg --rolling 10000 -c latency_ms -a median rows-100k.tsv'

# Starting GNU parallel takes about as long as 5M rows do, so these have 50M.
generate tenfold.tsv tenfold table.tsv
shards='parallel --will-cite -j 2 tavg --partial --shard {}/2'

job 'tavg --shard, means of 50M rows in two shards' "$shards tenfold.tsv ::: 1 2 | tavg --merge"
against 'one thread' 0.6 'tavg --threads 1 tenfold.tsv'

job 'the same with median and p99' \
    "$shards -a median,p99 tenfold.tsv ::: 1 2 | tavg --merge -a median,p99"
against 'one thread' 0.75 'tavg --threads 1 -a median,p99 tenfold.tsv'
