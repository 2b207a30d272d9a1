# shellcheck shell=bash
# Small steps on TSV files. A FILE may be - for standard input.

TAB=$'\t'
SEP=$'\037' # between cells for `read`, which would take two tabs for one

row_count() {
    echo $(($(wc -l <"$1") - 1))
}

# pick FILE [MDTABLE_OPTION]...: selects, sorts or cuts, and prints TSV.
pick() {
    mdtable --separator tab --input-header yes --format tsv "${@:2}" "$1"
}

calc() {
    tcalc --separator tab --input-header yes "$@"
}

# cells FILE COLUMNS [MDTABLE_OPTION]...: the rows, for `IFS=$SEP read`. Cells keep TSV's escapes.
cells() {
    pick "$1" --no-header -c "${@:2}" | tr '\t' "$SEP"
}

# distinct_count FILE COLUMNS [MDTABLE_OPTION]...: the number of different rows in those columns.
distinct_count() {
    cells "$@" | sort -u -T "$work" | wc -l
}

# The distinct lines of standard input, in first-seen order.
distinct() {
    cat -n | sort -s -u -t "$TAB" -k 2 -T "$work" | sort -n -T "$work" | cut -f 2-
}

# read_header FILE: sets the array `columns`.
read_header() {
    IFS=$TAB read -r -a columns <"$1"
}

# has_column NAME: whether `columns` holds it.
has_column() {
    [[ " ${columns[*]} " == *" $1 "* ]]
}

# count_before FILE COLUMN: sets `columns`, and `key_count` to the number of columns left of COLUMN.
count_before() {
    read_header "$1"
    for ((key_count = 0; key_count < ${#columns[@]}; key_count++)); do
        [[ ${columns[key_count]} != "$2" ]] || break
    done
}

# shorten VARIABLE BYTES: never in the middle of a character.
shorten() {
    local -n long=$1
    if ((${#long} > $2)); then
        long=${long:0:$2}
        long=${long%%*([!\ -~])}…
    fi
}

# to_cell VARIABLE TEXT: with TSV's escapes. `printf %b` undoes them.
to_cell() {
    local escaped=${2//\\/\\\\}
    escaped=${escaped//$'\t'/\\t}
    escaped=${escaped//$'\n'/\\n}
    printf -v "$1" %s "${escaped//$'\r'/\\r}"
}
