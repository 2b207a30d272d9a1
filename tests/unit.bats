#!/usr/bin/env bats
# The seeded property tests in tests/unit. Each program prints nothing unless a check fails.

load helpers

@test "numbers are read as strtod reads them, and printed as snprintf prints them" {
    gives "$BUILD/tests/unit/numbers"
}

@test "JSON records, errors and lines are yajl's own, with or without the scanner" {
    gives "$BUILD/tests/unit/json"
}

@test "JSON records hold the wanted fields and nothing else, and come in order" {
    gives "$BUILD/tests/unit/json_records"
}

@test "flat JSON lines have the cells that the JSON reader finds" {
    gives "$BUILD/tests/unit/json_flat"
}

@test "rows are split as a reader of single bytes splits them" {
    gives "$BUILD/tests/unit/split"
}

@test "ranks are those of a full sort, in memory and spilt" {
    gives "$BUILD/tests/unit/sorter"
}

@test "stored rows read back unchanged, and held rows are written as plain rows are" {
    gives "$BUILD/tests/unit/held"
}

@test "expressions give Python's results, and batches agree with single rows" {
    gives "$BUILD/tests/unit/expr"
}

@test "units convert by the scales of their parts, and renamed columns keep their meaning" {
    gives "$BUILD/tests/unit/units"
}

@test "records come out as qsort orders them, in memory and from runs on disk" {
    gives "$BUILD/tests/unit/record_sorter"
}

@test "a trace's times keep every nanosecond, however they are spelt" {
    gives "$BUILD/tests/unit/trace_time"
}
