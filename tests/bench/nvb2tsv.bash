# 100 MB as NVBench indents it: benchmarks of 200 states, each with twelve described summaries.
# The first 6 lines and the last 3 surround a run of whole benchmarks.
make_result() {
    awk 'function pad(level) { return sprintf("%" 2 * level "s", "") }
    function text(level, key, value, end) {
        printf "%s\"%s\": \"%s\"%s\n", pad(level), key, value, end
    }
    function summary(tag, hint, type, value, end) {
        print pad(6) "{"
        text(7, "tag", "nv/" tag, ","); text(7, "name", "Summary", ",")
        text(7, "description", "Mean isolated kernel execution time (measured with events)", ",")
        text(7, "hint", hint, ",")
        print pad(7) "\"data\": [\n" pad(8) "{"
        text(9, "name", "value", ","); text(9, "type", type, ","); text(9, "value", value)
        print pad(8) "}\n" pad(7) "]\n" pad(6) "}" end
    }
    function real(tag, hint, scale) {
        summary(tag, hint, "float64", sprintf("%.17g", scale * (1 + rand())), ",")
    }
    function state(n, end) {
        print pad(4) "{"
        text(5, "name", "Device=0 N=" n, ",")
        print pad(5) "\"min_samples\": 10,\n" pad(5) "\"timeout\": 15.0,\n" pad(5) "\"device\": 0,"
        print pad(5) "\"axis_values\": [\n" pad(6) "{"
        text(7, "name", "N", ","); text(7, "type", "int64", ","); text(7, "value", n)
        print pad(6) "}\n" pad(5) "],\n" pad(5) "\"summaries\": ["
        summary("cold/sample_size", "sample_size", "int64", 500, ",")
        real("cold/time/cpu/mean", "duration", 1e-3)
        real("cold/time/cpu/stdev/relative", "percentage", 1e-2)
        real("cold/time/gpu/mean", "duration", 1e-3)
        real("cold/time/gpu/stdev/relative", "percentage", 1e-2)
        real("cold/bw/item_rate", "item_rate", 1e10)
        real("cold/bw/global/bytes_per_second", "byte_rate", 1e11)
        real("cold/bw/global/utilization", "percentage", 0.4)
        real("cold/walltime", "duration", 1)
        real("batch/time/gpu/mean", "duration", 1e-3)
        real("batch/walltime", "duration", 1)
        summary("batch/sample_size", "sample_size", "int64", 500)
        print pad(5) "],\n" pad(5) "\"is_skipped\": false\n" pad(4) "}" end
    }
    BEGIN {
        srand(3)
        print "{\n  \"devices\": [\n    {\"id\": 0,\n     \"name\": \"GPU\"}\n  ],"
        print "  \"benchmarks\": ["
        for (benchmark = 0; benchmark < 90; benchmark++) {
            print pad(2) "{"
            text(3, "name", "kernel_" benchmark, ",")
            printf "%s\"axes\": [{\"name\": \"N\", \"type\": \"int64\", \"values\": [", pad(3)
            for (n = 1; n <= 200; n++)
                printf "%s{\"input_string\": \"%d\", \"value\": %d}", (n > 1 ? ", " : ""), n, n
            print "]}],\n" pad(3) "\"states\": ["
            for (n = 1; n <= 200; n++)
                state(n, n < 200 ? "," : "")
            print pad(3) "]\n" pad(2) "},"
        }
        print pad(2) "{\"name\": \"none\", \"states\": null}\n  ]\n}"
    }'
}
generate result.json make_result

cat >states.jq <<'END'
.devices as $devices | .benchmarks[] | .name as $name | .states[]? | select(.is_skipped | not)
| (reduce .summaries[] as $summary ({}; .[$summary.tag] = $summary.data[0].value)) as $values
| [$name, .device, (.axis_values | map("\(.name)=\(.value)") | join(" ")),
   $values["nv/cold/time/gpu/mean", "nv/cold/time/gpu/stdev/relative", "nv/cold/time/cpu/mean",
       "nv/cold/time/cpu/stdev/relative", "nv/batch/time/gpu/mean", "nv/cold/bw/item_rate",
       "nv/cold/bw/global/bytes_per_second", "nv/cold/bw/global/utilization",
       "nv/cold/sample_size"],
   "ok", $devices[.device].name]
| @tsv
END

generate result10.json tenfold result.json 6 3
job 'nvb2tsv, a result of 100 MB' 'nvb2tsv result.json'
peer jq 12 'jq -r -f states.jq result.json'
memory 8 'measured nvb2tsv result.json' 'measured nvb2tsv result10.json'

job 'nvb2tsv --axes all, the same' 'nvb2tsv --axes all result.json'
memory 8 'measured nvb2tsv --axes all result.json' 'measured nvb2tsv --axes all result10.json'
