# make_pytorch_trace STEPS: a training run in the layout of PyTorch's profiler, with 2 MB for a step.
# All operators come first. Then each kernel precedes its launch, and flow events link the two.
make_pytorch_trace() {
    awk -v steps="$1" '
    function span(cat, name, pid, tid, start, took, args) {
        printf "  {\n    \"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d,\n" \
            "    \"ts\": %.3f, \"dur\": %.3f,\n    \"args\": {\n      \"External id\": %d,%s\n    }\n  },\n",
            cat, name, pid, tid, start, took, id, args
    }
    function flow(phase, cat, pid, tid, start) {
        printf "  {\n    \"ph\": \"%s\", \"id\": %d, \"pid\": %d, \"tid\": %d, \"ts\": %.3f,\n" \
            "    \"cat\": \"%s\", \"name\": \"%s\"%s\n  },\n",
            phase, id, pid, tid, start, cat, cat, phase == "f" ? ", \"bp\": \"e\"" : ""
    }
    function operators(tid, kind, depth,    level, args) {
        for (level = 0; level < depth; level++) {
            args = "\"Record function id\": " (id * 4 + level) ", "
            if ((kind + level) % 3 == 0)
                args = args "\"Sequence number\": " id ", \"Fwd thread id\": 0, "
            span("cpu_op", "aten::operator_" kind "_" level, 81234, tid, now + 3.1 * level + jitter,
                90 - 9.7 * level - jitter, args "\"Ev Idx\": " (id * 4 + level))
            if ((kind + level) % 6 == 0)
                flow("s", "fwdbwd", 81234, tid, now)
        }
    }
    function gpu_work(tid, kind,    is_comm, name) {
        is_comm = kind % 40 == 39
        name = is_comm ? "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*, unsigned long)" \
            : "void at::native::vectorized_elementwise_kernel<" kind ", at::native::Functor<float>, " \
                "at::detail::Array<char*, 3> >(int, at::native::Functor<float>, at::detail::Array<char*, 3>)"
        if (kind % 2) {
            span("cuda_runtime", "cudaStreamIsCapturing", 81234, tid, now + 25, jitter,
                " \"cbid\": 317, \"correlation\": " (2 * id + 1))
            flow("f", "ac2g", 81234, tid, now + 25)
        }
        span("kernel", name, 0, is_comm ? 20 : 7, now + 60 + jitter, (is_comm ? 400 : kind / 2) + jitter,
            " \"queued\": 0, \"device\": 0, \"context\": 1, \"stream\": 7, \"correlation\": " 2 * id \
            ", \"registers per thread\": 32, \"shared memory\": 0, \"blocks per SM\": " (kind + 1) / 7 \
            ", \"warps per SM\": " (kind + 1) / 3 ", \"grid\": [" (kind + 1) * 49 ", 1, 1], " \
            "\"block\": [128, 1, 1], \"est. achieved occupancy %\": " kind % 100)
        flow("f", "ac2g", 0, is_comm ? 20 : 7, now + 60 + jitter)
        span("cuda_runtime", "cudaLaunchKernel", 81234, tid, now + 30 + jitter, 9 + jitter,
            " \"cbid\": 211, \"correlation\": " 2 * id)
        flow("s", "ac2g", 81234, tid, now + 30 + jitter)
    }
    BEGIN {
        print "{\n  \"schemaVersion\": 1,\n  \"distributedInfo\": {\"rank\": 0},\n  \"traceEvents\": ["
        for (part = 1; part <= 2; part++) {
            srand(7); now = 4.4e12; id = 0
            for (step = 1; step <= steps; step++) {
                if (part == 1)
                    span("user_annotation", "ProfilerStep#" step, 81234, 81234, now, 102000, "\"Ev Idx\": 0")
                for (i = 0; i < 1020; i++) {
                    id++; jitter = 3 * rand(); kind = int(150 * rand() ^ 2); tid = i < 400 ? 81234 : 81301
                    if (part == 1) operators(tid, kind, 1 + kind % 5); else gpu_work(tid, kind)
                    now += 100
                }
            }
        }
        print "  {\n    \"name\": \"Record Window End\", \"ph\": \"i\", \"pid\": \"\", \"tid\": \"\"\n  }\n  ]\n}"
    }'
}
generate pytorch.json make_pytorch_trace 100
generate pytorch.json.gz gzip -c pytorch.json
load_json="python3 -c 'import json; json.load(open(\"pytorch.json\"))'"

generate pytorch10.json make_pytorch_trace 1000
job 'kerntop, a PyTorch trace of 200 MB' 'kerntop pytorch.json'
peer python3 12 "$load_json" 'json.load alone'
memory 32 'measured kerntop pytorch.json' 'measured kerntop pytorch10.json'

job 'tracetop, the same trace' 'tracetop pytorch.json'
peer python3 6 "$load_json" 'json.load alone'
memory 32 'measured tracetop pytorch.json' 'measured tracetop pytorch10.json'

job 'tracetop --timeline --by-step' 'tracetop --timeline --by-step pytorch.json'
memory 32 'measured tracetop --timeline --by-step pytorch.json' \
    'measured tracetop --timeline --by-step pytorch10.json'

for tool in kerntop tracetop; do
    job "$tool, the trace gzipped" "$tool pytorch.json.gz"
    against 'the plain file' 1.6 "$tool pytorch.json"
done
