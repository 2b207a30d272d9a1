# shellcheck shell=bash
# The command line. The help is also the option table, from which the completions are made.

usage() {
    cat <<'END'
Usage: benchreport [OPTION]... [PATH]...

Write one report, with tables and charts, of trtexec traces and layer profiles,
NVBench results, logs, kernel CSVs, workload directories, InfiniBench trees,
plain tables, and folders of these.

Options:
      --baseline PATH       start with verdicts against this; repeatable
      --fail-over PCT       exit 1 if a row is worse by over PCT, or missing
      --format md|html      default: as -o's ending says, else md
      --start T             skip the first T ms of traces
      --all                 include InfiniBench runs that failed
      --log-y               draw values on logarithmic axes
      --title TEXT          the report's title
  -o, --output FILE         write to FILE, replacing it only when whole
  -h, --help                show this help
      --version             show the version

See benchreport(1) and benchpipe(7).

Examples:
  benchreport --start 200 trace.json load.log
  benchreport --baseline old.json -o report.html new.json
  benchreport --baseline fp32.profile.json --fail-over 5 fp16.profile.json
END
}

fail_over='' format='' start=0 title='Benchmark report' output=-
paths=() baselines=() all_runs=() log_y=()

needs_number() {
    [[ $2 =~ ^[+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$ ]] ||
        die "$1 needs a number of 0 or more, not '$2'"
}

set_option() {
    case $1 in
    --baseline) [[ -n $2 ]] || die "$1 needs a path" && baselines+=("$2") ;;
    --fail-over) needs_number "$@" && fail_over=$2 ;;
    --format) [[ $2 == md || $2 == html ]] || die "$1 needs one of md|html, not '$2'" && format=$2 ;;
    --start) needs_number "$@" && start=$2 ;;
    --title) title=$2 ;;
    -o | --output) [[ -n $2 ]] || die 'the name of the output file is empty' && output=$2 ;;
    esac
}

parse_options() {
    local takes_argument='^(--baseline|--fail-over|--format|--start|--title|--output|-o)$'
    while (($#)); do
        if [[ $1 =~ $takes_argument ]]; then
            (($# > 1)) || die "$1 needs an argument"
            set_option "$1" "$2"
            shift
        elif [[ $1 == --*=* && ${1%%=*} =~ $takes_argument ]]; then
            set_option "${1%%=*}" "${1#*=}"
        else
            case $1 in
            -o?*) set_option -o "${1#-o}" ;;
            --all) all_runs=(--all) ;;
            --log-y) log_y=(--log-y) ;;
            -h | --help) usage && exit ;;
            --version) echo 'benchreport (benchpipe) @VERSION@' && exit ;;
            --) paths+=("${@:2}") && break ;;
            -?*) die "unknown option '$1'; the options are $(option_names)" ;;
            *) paths+=("$1") ;;
            esac
        fi
        shift
    done

    ((${#paths[@]})) || paths=(-)
    [[ -z $fail_over ]] || ((${#baselines[@]})) || die '--fail-over needs --baseline'
    if [[ -z $format ]]; then
        [[ ${output,,} == *.html || ${output,,} == *.htm ]] && format=html || format=md
    fi
}

option_names() {
    usage | sed -n 's/^  ....\(--[a-z-]*\).*/\1/p' | paste -s -d ' '
}
