# Five million dispatches of 200 kernels, as rocprofv3 writes them.
make_dispatches() {
    awk 'BEGIN {
        srand(5); time = 9e13
        print "\"Kind\",\"Agent_Id\",\"Queue_Id\",\"Dispatch_Id\",\"Kernel_Name\"," \
            "\"Start_Timestamp\",\"End_Timestamp\",\"Workgroup_Size_X\",\"Grid_Size_X\""
        for (i = 1; i <= 5000000; i++) {
            kernel = int(200 * rand() ^ 2); took = int((1 + kernel) * 900 * (1 + rand() ^ 3))
            printf "\"KERNEL_DISPATCH\",\"Agent 1\",1,%d,\"void mul_mat<%d, float>" \
                "(float const*, float*, int)\",%.0f,%.0f,256,65536\n", i, kernel, time, time + took
            time += took + 2000
        }
    }'
}
generate dispatches.csv make_dispatches

job 'kerntop, 5M dispatches of 200 kernels' 'kerntop dispatches.csv'
peer duckdb 1 "$(duck "select Kernel_Name, sum(ns) total, avg(ns), median(ns), min(ns), max(ns),
    100 * total / sum(total) over (), count(*)
    from (select Kernel_Name, End_Timestamp - Start_Timestamp ns from read_csv('dispatches.csv'))
    group by Kernel_Name order by total desc")"
memory 32 'measured kerntop dispatches.csv' 'tenfold dispatches.csv | measured kerntop'
