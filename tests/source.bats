#!/usr/bin/env bats
# The source keeps to the layers of lib/README.md.

load helpers

# The folders of lib that the files under a path include from.
folders_used() {
    grep -rhoP '^#include "\K[a-z]+(?=/)' "$1" | sort -u
}

@test "each layer includes only itself and those before it" {
    # shellcheck disable=SC2016 # Markdown's backquotes
    layers=$(sed -n '/^## Layers/,/^## /s/^| `\([a-z]*\)` |.*/\1/p' "$ROOT/lib/README.md")
    diff -u <(sort <<<"$layers") <(find "$ROOT/lib" -mindepth 1 -type d -printf '%f\n' | sort)
    for layer in $layers; do
        diff -u /dev/null <(folders_used "$ROOT/lib/$layer" | grep -vxF "$(sed "/^$layer$/q" <<<"$layers")")
    done
}

@test "lib/README.md names every module" {
    for path in "$ROOT"/lib/*/*.[ch]; do
        grep -qF "\`$(basename "${path%.?}")\`" "$ROOT/lib/README.md" || fail "$path is not named"
    done
}

@test "no tool reaches into another, and each outside parser has one user" {
    cd "$ROOT"
    diff -u /dev/null <(grep -rn '^#include ".*\.\./' lib tools)
    diff -u <(printf '%s\n' lib/bytes/gzip.c lib/syntax/{json,regex}.c lib/values/symbol.c tools/pmc2tsv/document.c) \
        <(grep -rlE '^#include <(yajl|pcre2|zlib|libiberty|yaml)' lib tools | sort)
}
