# shellcheck shell=bash
# Turns paths into items. An item is an index into these arrays.

kinds=()     # trace, profile, nvbench, log, kernels, workload, infinibench or table
sources=()   # what to read
names=()     # what to call it
relatives=() # its path within the folder given, by which a baseline's items are paired
presets=()   # a log's
new_items=() base_items=() left_out=()

# add_item SIDE KIND SOURCE NAME RELATIVE
add_item() {
    local -n side_items=$1_items
    [[ ! $output -ef $3 || ! -f $3 ]] || die "$4: this input is also the output"
    side_items+=("${#kinds[@]}")
    kinds+=("${2%%:*}") presets+=("${2#*:}") sources+=("$3") names+=("$4") relatives+=("$5")
}

# The first bytes, with no NULs so that UTF-16 reads as ASCII. gzip is stopped early, and may complain.
start_of() {
    { gzip -cdf <"$1" 2>/dev/null || :; } | head -c 65536 | tr -d '\0\376\377' | sed '1s/^\xef\xbb\xbf//'
}

kind_of_json() {
    case $1 in
    *'"testcase"'*'"config"'* | *'"config"'*'"testcase"'*) echo infinibench ;;
    *'"benchmarks"'* | *'"meta"'*'"argv"'*) echo nvbench ;;
    *'"startComputeMs"'* | *'"latencyMs"'*) echo trace ;;
    *'"averageMs"'*) echo profile ;;
    esac
}

# kind_of FILE: prints nothing unless it is one of the kinds other than a plain table.
kind_of() {
    local text preset json='^[[:space:]]*(\{|\[[[:space:]]*\{)[[:space:]]*"'
    local kernels='kernel_?name|,corrid,' times='start_timestamp|beginns|durationns|duration \('
    text=$(start_of "$1")
    if [[ $text =~ $json ]]; then
        kind_of_json "$text"
    elif [[ ${text,,} =~ $kernels && ${text,,} =~ $times ]]; then
        echo kernels
    else
        for preset in loadtime trtexec llama-bench; do
            if logavg --preset "$preset" --rows -o /dev/null -- "$1" 2>/dev/null; then
                echo "log:$preset"
                return
            fi
        done
    fi
}

# A line of prose reads as a header with no rows, so a table needs a number or a usual unit.
is_table() {
    attempt tavg --skip-bad -g '' -a count -o "$work/counts" -- "$1" || return
    said='tavg: it has no numbers'
    grep -qE '^[0-9[:blank:]]*[1-9][0-9[:blank:]]*$|(_[mun]?s|Ms)_count' "$work/counts"
}

is_workload() {
    [[ -e $1/pmc_perf.csv || -e $1/pmc_perf.csv.gz ]]
}

# add_file SIDE SOURCE NAME
add_file() {
    local kind
    kind=$(kind_of "$2")
    [[ -n $kind ]] || ! is_table "$2" || kind=table
    [[ -n $kind ]] ||
        die "$3: not a trace, profile, result or log that is known, nor a table ($(table_fault "$2"))"
    add_item "$1" "$kind" "$2" "$3" ''
}

table_fault() {
    local fault=${said#"tavg: $1"}
    fault=${fault#*: }
    echo "${fault%%;*}"
}

# add_member SIDE FOLDER RELATIVE IN_TREE: adds what was found in a folder, or leaves it out.
add_member() {
    local path=$2/$3 kind=workload
    [[ -d $path ]] || kind=$(kind_of "$path")
    if [[ -z $kind && $3 =~ \.[ct]sv(\.gz)?$ ]] && is_table "$path"; then
        kind=table
    fi
    if [[ -n $kind ]]; then
        add_item "$1" "$kind" "$path" "${path#./}" "$3"
    elif [[ $1 == new && -z $4 && ! $output -ef $path ]]; then
        left_out+=("${path#./}")
    fi
}

# InfiniBench's results make one item, however many there are, and its CSV files belong to them.
add_folder() {
    local -A is_result=()
    local path in_tree='' before=${#kinds[@]}
    { grep -rlZ --include='*.json' '"testcase"' "$2/" || (($? == 1)); } |
        while IFS= read -r -d '' path; do
            is_result[${path#"$2/"}]=yes in_tree=yes
        done
    [[ -z $in_tree ]] || add_item "$1" infinibench "$2" "$2" ''

    find "$2/" -mindepth 1 \( -name '.*' -o -name '*.json-*bin' \) -prune -o \
        -type d -exec test -e '{}/pmc_perf.csv' \; -printf '%P\0' -prune -o -xtype f -printf '%P\0' |
        sort -z >"$work/members"
    while IFS= read -r -d '' path; do
        [[ -n ${is_result[$path]:-} || (-n $in_tree && $path == *.csv && $path != *kernel*) ]] ||
            add_member "$1" "$2" "$path" "$in_tree"
    done <"$work/members"
    ((${#kinds[@]} > before)) || die "$2: nothing in this folder is benchmark output that is known"
}

# add_items SIDE PATH: SIDE is new or base. What can be read only once is copied first.
add_items() {
    local path=$2 copy=$work/input-${#kinds[@]}
    [[ $path != -?* ]] || path=./$path
    if [[ $path == - ]]; then
        cat >"$copy"
        add_file "$1" "$copy" stdin
    elif [[ ! -r $path ]]; then
        die "$path: cannot open: $([[ -e $path ]] && echo Permission denied || echo No such file or directory)"
    elif is_workload "$path"; then
        add_item "$1" workload "$path" "$2" ''
    elif [[ -d $path ]]; then
        add_folder "$1" "${path%/}"
    elif [[ -f $path ]]; then
        add_file "$1" "$path" "$2"
    else
        cat "$path" >"$copy"
        add_file "$1" "$copy" "$2"
    fi
}

report_left_out() {
    ((${#left_out[@]})) || return 0
    section 'Files that were not recognised'
    { echo file && printf '%s\n' "${left_out[@]//[[:cntrl:]\\]/?}"; } >"$work/left-out"
    table "$work/left-out" --top "$MOST_ROWS"
}
