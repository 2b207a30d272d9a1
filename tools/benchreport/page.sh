# shellcheck shell=bash
# The parts of a page, in Markdown or HTML. Each prints to standard output.

MOST_ROWS=100 MOST_BARS=20 MOST_DETAILED_ITEMS=4

start_page() {
    part_count=0 draws_charts=yes
    : >"$work/contents"
    if ! command -v gnuplot >/dev/null; then
        warn 'gnuplot is not installed, so the charts are left out'
        draws_charts=''
    fi
}

# inert TEXT [FORMAT]: the text as mdtable escapes it for a heading.
inert() {
    echo x | mdtable --format "${2:-$format}" --title "${1:- }" |
        sed -n '1 { s/^## //; s/^<h2>//; s/<\/h2>$//; p }'
}

# heading LEVEL TEXT [ID]
heading() {
    local text marks='######'
    text=$(inert "$2")
    if [[ $format == html ]]; then
        printf '<h%d%s>%s</h%d>\n' "$1" "${3:+ id=\"$3\"}" "$text" "$1"
    else
        printf '%s %s\n\n' "${marks:0:$1}" "$text"
    fi
}

# listed LEVEL TEXT: a heading that is also in the list of contents.
listed() {
    local text
    text=$(inert "$2" html)
    part_count=$((part_count + 1))
    printf '<li class="level-%d"><a href="#part-%d">%s</a></li>\n' "$1" "$part_count" "$text" \
        >>"$work/contents"
    heading "$1" "$2" "part-$part_count"
}

section() {
    listed 2 "$1"
}

# The contents of a report on many items would be too long with these.
subsection() {
    if ((${#new_items[@]} <= MOST_DETAILED_ITEMS)); then listed 3 "$1"; else heading 3 "$1"; fi
}

# TEXT starts with words of ours, since a name could start a list or a heading.
paragraph() {
    local text
    text=$(inert "$1")
    if [[ $format == html ]]; then printf '<p>%s</p>\n' "$text"; else printf '%s\n\n' "$text"; fi
}

# GitHub's Markdown has these too.
open_fold() {
    local text
    text=$(inert "$1" html)
    printf '<details>\n<summary>%s</summary>\n\n' "$text"
}

close_fold() {
    printf '</details>\n\n'
}

row_count() {
    echo $(($(wc -l <"$1") - 1))
}

# table FILE [MDTABLE_OPTION]...: FILE is TSV. Nothing is printed if it has no rows.
table() {
    boxed_table scroll "$@"
}

# The same for one row, of headline figures.
figures() {
    boxed_table figures "$@"
}

# boxed_table CLASSES FILE [MDTABLE_OPTION]...: style.css has the classes.
boxed_table() {
    (($(row_count "$2") > 0)) || return 0
    [[ $format == md ]] || echo "<div class=\"$1\">"
    mdtable --separator tab --input-header yes --format "$format" "${@:3}" "$2"
    if [[ $format == md ]]; then echo; else echo '</div>'; fi
}

# chart FILE TITLE [TPLOT_OPTION]...: inline SVG, or in Markdown an indented block of text.
# What tplot had to leave out is told beneath, where the reader will see it.
chart() {
    [[ -n $draws_charts ]] && (($(row_count "$1") > 0)) || return 0
    local kind=svg note
    [[ $format == html ]] || kind=text
    if COLUMNS=96 attempt tplot --separator tab --input-header yes --format "$kind" --title "$2" \
        "${log_y[@]}" "${@:3}" -o "$work/chart" <"$1"; then
        figure "$work/chart"
    elif [[ $said != 'tplot: stdin: no row has a value'* && $said != 'tplot: nothing to plot'* ]]; then
        die "cannot draw '$2': $said"
    fi
    lines_said | sed 's/^tplot: \(stdin: \)\?//; s/;.*//' | while IFS= read -r note; do
        paragraph "Chart of $2: $note."
    done
}

figure() {
    if [[ $format == html ]]; then
        echo '<figure>' && cat "$1" && echo '</figure>'
    else
        sed 's/^/    /' "$1" && echo
    fi
}

# rows_with FILE COLUMN=CELL...: the header and those rows. Columns are numbers; cells are as in TSV.
rows_with() {
    WANTED=$(printf '%s\n' "${@:2}") awk -F '\t' '
        BEGIN {
            for (i = split(ENVIRON["WANTED"], tests, "\n"); i > 0; i--)
                wanted[tests[i] + 0] = substr(tests[i], index(tests[i], "=") + 1)
        }
        NR > 1 { for (column in wanted) if ($column "" != wanted[column]) next }
        { print }' "$1"
}

# distinct FILE COLUMNS: the distinct cells of those columns, a line for each, in first-seen order.
distinct() {
    tail -n +2 "$1" | cut -f "$2" | awk '!seen[$0]++'
}

# unescaped CELL: the text that a TSV cell stands for.
unescaped() {
    printf '%b' "$1"
}

# finish_page BODY
finish_page() {
    if [[ $format == md ]]; then
        heading 1 "$title"
        cat "$1"
        return
    fi
    local text
    text=$(inert "$title")
    printf '%s\n' '<!DOCTYPE html>' '<html lang="en">' '<head>' '<meta charset="utf-8">' \
        '<meta name="viewport" content="width=device-width, initial-scale=1">' \
        "<title>$text</title>" '<style>'
    cat <<'END'
@include style.css
END
    printf '%s\n' '</style>' '</head>' '<body>' "<h1>$text</h1>" '<nav aria-label="Contents"><ul>'
    cat "$work/contents"
    echo '</ul></nav>'
    cat "$1"
    printf '%s\n' '</body>' '</html>'
}
