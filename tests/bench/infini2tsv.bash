# make_runs COUNT [DIRECTORY]: operator results as InfiniBench writes them, as files or one stream.
make_runs() {
    awk -v count="$1" -v directory="${2:-}" '
        { sample = sample $0 "\n" }
        END {
            srand(4)
            gsub(/matmul\.4096\.a|03-20 10:00:05|0\.5625/, "@", sample)
            split(sample, part, "@")
            for (i = 0; i < count; i++) {
                time = sprintf("%02d-%02d 10:%02d:%02d", 1 + 12 * rand(), 1 + 28 * rand(),
                    60 * rand(), 60 * rand())
                run = part[1] "matmul." i part[2] time part[3] (0.5 + rand()) part[4]
                if (directory == "") { printf "%s", run; continue }
                file = directory "/matmul." i "_results.json"
                printf "%s", run >file
                close(file)
            }
        }' "${BASH_SOURCE[0]%/*}/../data/results/operator/matmul.4096.a_results.json"
}
if [[ ! -d runs ]]; then
    mkdir -p runs.new/operator && make_runs 10000 runs.new/operator && mv runs.new runs
fi
cat >runs.jq <<'END'
def figure($word): [.metrics[] | select(.name | contains($word)) | .value] | last;
select(.result_code == 0) | [
    .testcase, (.testcase | split(".")[2]),
    ([.config.inputs[] | (.shape | map(tostring) | join("x")) + ":" + .dtype] | join(" ")),
    .environment.cluster[0].machine.accelerators[0].model,
    figure("latency"), figure("flops"), figure("bandwidth"), figure("accuracy"),
    "ok", .time, .run_id, input_filename
] | @tsv
END

job 'infini2tsv, a tree of 10,000 runs' 'infini2tsv runs'
peer jq 3 "find runs -name '*.json' -exec jq -r -f runs.jq {} +"
# The sort holds about 200 bytes a run.
memory 28 'measured infini2tsv runs' 'make_runs 100000 | measured infini2tsv'
