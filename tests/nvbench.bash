# Makes NVBench results for the tests of nvb2tsv and tcmp. Each function prints JSON.

joined() {
    local IFS=,
    printf '%s' "$*"
}

# list ITEM...: NVBench writes an empty list as null.
list() {
    if (($#)); then printf '[%s]' "$(joined "$@")"; else printf null; fi
}

# summary TAG VALUE [HINT [TYPE]]
summary() {
    printf '{"tag":"%s","hint":"%s","data":[{"name":"value","type":"%s","value":"%s"}]}' \
        "$1" "${3:-}" "${4:-float64}" "$2"
}

# timing MEAN [NOISE]
timing() {
    summary nv/cold/time/gpu/mean "$1" duration
    [[ -z ${2:-} ]] || printf ,%s "$(summary nv/cold/time/gpu/stdev/relative "$2" percentage)"
}

# state 'AXIS=VALUE...' SUMMARY...: on device $DEVICE, and skipped if $SKIP gives a reason.
state() {
    local pair values=() end='"is_skipped":false'
    for pair in $1; do
        values+=("{\"name\":\"${pair%%=*}\",\"value\":\"${pair#*=}\"}")
    done
    [[ -z ${SKIP:-} ]] || end="\"is_skipped\":true,\"skip_reason\":\"$SKIP\""
    printf '{"name":"Device=%s","device":%s,"axis_values":%s,"summaries":%s,%s}' \
        "${DEVICE:-0}" "${DEVICE:-0}" "$(list "${values[@]}")" "$(list "${@:2}")" "$end"
}

# axis NAME TYPE FLAGS INPUT:VALUE...
axis() {
    local pair values=()
    for pair in "${@:4}"; do
        values+=("{\"input_string\":\"${pair%%:*}\",\"value\":${pair#*:}}")
    done
    printf '{"name":"%s","type":"%s","flags":"%s","values":%s}' "$1" "$2" "$3" \
        "$(list "${values[@]}")"
}

# benchmark NAME STATE...: with the axes in $AXES, on the devices in $DEVICES.
benchmark() {
    printf '{"name":"%s","devices":%s,"axes":%s,"states":%s}' "$1" "${DEVICES:-[0,1]}" \
        "$(list ${AXES:+"$AXES"})" "$(list "${@:2}")"
}

# result BENCHMARK...: device 0 is called $GPU.
result() {
    printf '{"devices":[{"id":0,"name":"%s"},{"id":1,"name":"Small"}],\n"benchmarks":%s}\n' \
        "${GPU:-Big}" "$(list "$@")"
}

# copy STATE...: a result with one benchmark.
copy() {
    result "$(benchmark copy "$@")"
}
