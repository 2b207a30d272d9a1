/* Compiles the expressions of metric panels, which are in a small part of Python's syntax. */
#pragma once

#include "graph.h"

enum { MAX_EXPRESSION_DEPTH = 200, MAX_PASSES = 8, FAULT_BYTES = 400 };

/* What the names in an expression stand for. Everything is borrowed. */
typedef struct {
    /* False if the counter was not collected. `file` is empty for pmc_perf.csv. */
    bool (*find_counter)(void *context, Slice file, Slice name, Column *column);
    /* A number that describes the system, by its name without the `$`. False if there is none. */
    bool (*find_constant)(void *context, Slice name, double *value);
    void *context;

    Slice file;        /* where counters come from, as `coll_level` says */
    Slice denominator; /* the expression that `$denom` stands for */
} Scope;

typedef struct {
    NodeId node;             /* NODE_ABSENT after a fault */
    char fault[FAULT_BYTES]; /* why the text cannot be evaluated; empty if it can */
} Compiled;

/* Adds the expression to the graph. Any bytes at all give either a node or a fault. */
Compiled expression_compile(Graph *graph, const Scope *scope, Slice text);
