/* The columns that a tool works on, chosen from the table's roles and the options -g and -c. */
#pragma once

#include "table/table_reader.h"

/* The defaults in which the tools differ. Each tool's man page promises its own. */
typedef enum {
    /* `all` and the default measures leave out spreads, and counts such as `iterations`. */
    SELECT_NO_SPREADS = 1 << 0,
    /* Labels are not default keys. Settings, and labels but `time`, are not default measures. */
    SELECT_NO_LABELS = 1 << 1,
    /* If -c gives no column, each row has one measure: see selection_headline(). */
    SELECT_HEADLINE = 1 << 2,
    /* With SELECT_HEADLINE and no latency, a long table's `value` is the only candidate. */
    SELECT_LONG_HEADLINE = 1 << 3,
    /* A column of -c is dropped if it is also in -g or is excluded. */
    SELECT_DROP_TAKEN = 1 << 4,
    /* There are no default keys unless one of them holds text. */
    SELECT_NEEDS_TEXT_KEY = 1 << 5,
    /* An excluded column stays among the default keys. */
    SELECT_KEEP_EXCLUDED_KEYS = 1 << 6,
} SelectFlag;

/* Borrows everything. */
typedef struct {
    const SliceList *keys;     /* -g; NULL if it was not given */
    const SliceList *measures; /* -c; NULL or empty if it was not given */
    ColumnList excluded;       /* columns with another job, such as a weight; never a default */
    unsigned flags;            /* a set of SelectFlag */
} SelectRequest;

/* Owns its lists. */
typedef struct {
    ColumnList keys;
    ColumnList measures; /* may be empty; with `by_headline`, the candidates for the headline */
    bool by_headline;
} Selection;

/* An unknown name is an error. The caller still declares what it uses, with reader_use(). */
Selection roles_select(Reader *reader, const SelectRequest *request);
void selection_release(Selection *selection);

/*
 * The first measure that is not missing in the row. The first of all if each is missing or `cells`
 * is NULL. NOT_FOUND if there are no measures.
 */
size_t selection_headline(const Selection *selection, const Slice *cells);
