# Five million rows of two names and two measures.
make_rows() {
    awk 'BEGIN {
        srand(4); print "model\tbackend\tlatency_ms\ttokens_per_s"
        for (i = 0; i < 5000000; i++)
            printf "llama-3.%d-70B-Q4_K_M\trocm_7_%d\t%g\t%g\n",
                rand() * 100, rand() * 10, 1 + 99 * rand() ^ 3, 20 + 900 * rand()
    }'
}
generate rows.tsv make_rows

job 'mdtable, 5M rows' 'mdtable rows.tsv'
peer mlr 1 'mlr --itsv --omd cat rows.tsv'
memory 8 'measured mdtable rows.tsv' 'tenfold rows.tsv | measured mdtable'
