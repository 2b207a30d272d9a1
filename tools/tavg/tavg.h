/* What the files of tavg share. main.c describes how the data flows. */
#pragma once

#include "core/buffer.h"
#include "stats/summary.h"
#include "table/table_reader.h"
#include "table/unlike.h"

/* Part `index` of `count`, from 1. */
typedef struct {
    size_t index, count;
} Shard;

typedef struct {
    Shard shard;
    Slice file[2]; /* its name, and a stamp of its size and contents */
    Place place;   /* where this record was read */
} ShardRecord;

/* The shards whose rows are in an aggregate. It owns the records' text. */
typedef struct {
    ShardRecord *items;
    size_t count, capacity;
    Arena text;
} ShardList;

typedef struct {
    SliceList keys, columns, statistics;
    const char *weight;
    size_t every, rolling, threads;
    Shard shard; /* zero without --shard */
    Slice bucket_column;
    double bucket_width; /* 0 without --bucket */
    bool keys_given, remainder, nearest_rank, skip_bad, partial, merge;
    ReaderOptions reader;
    WriterOptions writer;
    const char *output;
} Settings;

static inline bool uses_windows(const Settings *settings)
{
    return settings->every || settings->rolling || settings->bucket_width > 0;
}

/* The payload of a group. Groups have one only if a field of it is in use. */
typedef struct {
    size_t unit;           /* of the group's first row, as a number in RowSource.units */
    struct Window *window; /* for --every and --rolling; window.c owns it */
} GroupState;

/* The input as a group and numbers for each row. It lasts until the program ends. */
typedef struct {
    const Settings *settings;
    Reader *reader;
    ColumnList keys;                     /* identify a group */
    ColumnList carried;                  /* are printed with their first value in a window */
    ColumnList measures;                 /* are averaged */
    size_t weight_column, bucket_column; /* or NOT_FOUND */
    KeySet *groups;                      /* borrowed */

    size_t unit_column; /* checked for a group that mixes units; NOT_FOUND after one warning */
    KeySet units;
    UnlikeCheck unlike; /* has no columns with -g, with a window, or after its warning */

    /* The current row. */
    Slice *key;
    double *values, weight;

    uint64_t skipped; /* how many cells --skip-bad has ignored */
} RowSource;

/* The state of all groups, read from rows or from partials. It lasts until the program ends. */
typedef struct {
    SliceList key_names, measure_names;
    KeySet groups;
    Summary summary;
    uint64_t skipped;
    ShardList shards;
    Arena names; /* the bytes of names that came from partials */
} Aggregate;

/* rows.c */

/* Borrows `groups`, which is zeroed, and numbers the groups in it. */
void source_open(RowSource *source, const Settings *settings, Operands files, KeySet *groups);

/* Reads the next row into `key`, `values` and `weight`. False at the end. */
bool source_next(RowSource *source);

/* The current row's group, numbered in first-seen order. */
size_t source_group(RowSource *source);

/* Adds every remaining row to the summary, under its group's number. */
void source_summarise(RowSource *source, Summary *summary);

/* The group of any plain row, which is checked for being unlike the group's first. */
size_t source_group_of(RowSource *source, const Slice *row, Place place);

/* chunks.c */

/*
 * Adds the plain rows that come next, if they are in a large plain file, and returns their size in
 * bytes. The rows have weight 1, and the reader has no rows ahead.
 */
uint64_t chunks_summarise(RowSource *source, Summary *summary);

/* ranking.c */

/* The values of a window, by rank. It starts zeroed. Each call takes O(log N). */
typedef struct {
    struct RankNode *root;
    const struct RankNode *leaf; /* of the latest rank asked for, or NULL */
    uint64_t leaf_rank;          /* of its first value */
} Ranking;

/* The value is not NaN. Only one that is in the ranking can be removed. */
void ranking_add(Ranking *ranking, double value);
void ranking_remove(Ranking *ranking, double value);
void ranking_release(Ranking *ranking);

/* A ValueAtRank, whose context is a Ranking. */
double ranking_value(void *context, uint64_t rank);

/* window.c */

/* Reads all rows, and writes a result row as soon as its window is complete. */
void write_windows(RowSource *source, const Stats *stats, Writer *writer);

/* shard.c */

/* Reads `I/N`. False for anything else. */
bool shard_parse(Slice text, Shard *shard);

/* Limits a reader of one file to a shard, and records that. Call it before the first row is read.
 */
void shard_select(Reader *reader, Shard shard, ShardList *list);

/* Copies the record's text. */
void shards_add(ShardList *list, ShardRecord record);

/* It is an error if a file's shards are not all there once, or if needed, not in order. */
void shards_check(const ShardList *list, bool needs_order);

/* partial.c */

/* Writes an aggregate as a partial. Set the first two fields. */
typedef struct {
    Aggregate *aggregate;
    const Settings *settings;

    bool has_header;
    size_t group_count; /* of those written */
    uint64_t checksum;  /* of the lines so far */
    Buffer line;
} PartialWriter;

/* Call it when the aggregate has its summary, so that values are written as they come. */
void partial_start(PartialWriter *writer);

/* Nothing can be added to the summary afterwards. */
void partial_finish(PartialWriter *writer);

/* Fills the writer's zeroed aggregate from every partial in the files. It writes only with
 * --partial. */
void partial_merge(PartialWriter *writer, const Stats *stats, Operands files);
