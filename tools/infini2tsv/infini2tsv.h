/* What the files of infini2tsv share. */
#pragma once

#include "io/input.h"
#include "parse/json_record.h"
#include "table/writer.h"

/* tree.c: the files of a result tree. It never gives a path that leads outside the tree. */

/* The first two fields may be read. */
typedef struct {
    SliceList results; /* the paths of its JSON files, as C strings, in byte order */
    bool has_error;    /* some part could not be read; a warning has said so */

    char *real_root;  /* NULL if there is no tree, as for a pipe */
    size_t root_size; /* of the prefix that all its paths share, which is empty or ends in `/` */
    bool indexes_others;
    KeySet others; /* the names of the other files; each has the first path with that name */
    Buffer found;
    Arena *paths;
} ResultTree;

/* The paths go in `paths`. Without `indexes_others`, tree_find() looks only in parents. */
ResultTree tree_walk(const char *directory, bool indexes_others, Arena *paths);

/* The tree of a file that is an operand: the directory that holds it. It has no `results`. */
ResultTree tree_around(const char *file);

void tree_release(ResultTree *tree);

/*
 * The path of the file with the base name of `url`: beside `result`, or else in the nearest parent,
 * or else anywhere. NULL if there is none. Valid until the next call.
 */
const char *tree_find(ResultTree *tree, const char *result, Slice url);

/* run.c: reads the documents of a result file or a mongoexport dump as runs. */

/* Valid only during the call that receives it. Text that the document lacks is empty. */
typedef struct {
    const JsonNode *document; /* MongoDB's wrappers, such as {"$numberInt": "4"}, are removed */
    const JsonNode *metrics;  /* the first metric, or NULL */
    uint64_t fingerprint;     /* equal for copies, whatever their layout, in a file or a dump */
    const char *path;
    Slice id, time, testcase, operation, inputs, device_name, status;
    Slice platform; /* the config's device, if `device_name` is unknown */
    bool succeeded;
} Run;

/* Set the first two fields and zero the rest. */
typedef struct {
    void (*on_run)(void *context, const Run *run);
    void *context;
    size_t known_count;   /* documents so far that were runs or summaries */
    size_t foreign_count; /* the other documents */

    const char *path;
    Input *input;
    uint64_t skipped_hash; /* of the current document's members that are not kept */
    JsonPathCache paths;
    Arena nodes;
    Buffer inputs;
} RunReader;

/* Calls on_run for each run. If the file is broken, it warns, stops there and returns false. */
bool runs_read(RunReader *reader, const char *path);
void runs_release(RunReader *reader);

/* Whether the testcase is of this kind: `operator`, `infer` and so on. */
bool run_is_kind(const Run *run, const char *kind);

/* views.c and series.c: the tables that can be made from runs. */

/* It borrows the writer and the tree. */
typedef struct {
    Writer *writer;
    size_t first_column; /* the view's columns follow the labels */
    ResultTree *tree;    /* of the current run */
    bool has_error;      /* something was left out; a warning has said so */
} ViewOutput;

typedef struct {
    const char *columns; /* separated by spaces */
    void (*add_rows)(ViewOutput *output, const Run *run);
} RunView;

extern const RunView runs_view, metrics_view, info_view, series_view;

/* Starts a row at the view's first column. The labels are filled in when the row is written. */
static inline Writer *view_begin_row(const ViewOutput *output)
{
    writer_seek(output->writer, output->first_column);
    return output->writer;
}
