#!/usr/bin/env bats
# The seeded property tests in tests/unit. Each program prints nothing unless a check fails.

load helpers

@test "numbers are read as strtod reads them, and printed as snprintf prints them" {
    gives "$BUILD/tests/unit/numbers"
}

@test "JSON gives yajl's own events, errors and lines, with or without the fast path" {
    gives "$BUILD/tests/unit/json"
}

@test "rows are split as a reader of single bytes splits them" {
    gives "$BUILD/tests/unit/split"
}

@test "ranks are those of a full sort, in memory and spilt" {
    gives "$BUILD/tests/unit/sorter"
}
