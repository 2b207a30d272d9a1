/* What a comparison works on: the keys, the measures, and which way is better for each. */
#pragma once

#include "core/buffer.h"
#include "core/keyset.h"
#include "table/table_reader.h"

typedef struct {
    SliceList keys, columns, higher, lower; /* -g, -c, --higher and --lower */
    SliceList scopes;                       /* --for-each */
    bool keys_given;
    const char *by; /* the column of entries; NULL unless the input is a history */

    bool all_by_default;       /* without -c, take every measure and not only the headline */
    bool is_gate;              /* prefer measures with a direction; refuse doubtful histories */
    bool needs_oldest_first;   /* refuse dates that run newest first, even without a gate */
    bool entries_are_variants; /* the entries have no order, and are never pooled */
} SchemaOptions;

/* clang-format off */
#define SCOPE_OPTION(options) \
    {0, "for-each", "COLS", "further keys, which --limits does not search", \
     .list = &(options)->scopes}

#define DIRECTION_OPTIONS(options) \
    {0, "higher", "COLS", "higher values are better in these columns", \
     .list = &(options)->higher}, \
    {0, "lower", "COLS", "lower values are better in these columns", .list = &(options)->lower}
/* clang-format on */

typedef struct {
    Slice name;
    bool is_long;        /* each row has its own unit, in the `unit` column */
    bool is_difference;  /* such as `delta_ms`, which may be negative */
    Unit unit;           /* in the first table */
    Direction direction; /* from --higher or --lower */
} Measure;

enum { EMPTY_UNIT = 0 }; /* the number of the empty `unit` cell */

/*
 * The columns that are compared, and the keys and `unit` cells read so far. Keys and units are
 * numbered from 0 in first-seen order. It owns what it points to, and lasts until exit.
 */
typedef struct {
    const SchemaOptions *options; /* borrowed */
    Slice by_name;                /* as the table spells it; empty without --by */
    SliceList key_names;
    size_t scope_count; /* the first keys are those of --for-each */
    size_t metric_key;  /* the position of `metric` among those, or NOT_FOUND */
    Measure *measures;
    size_t measure_count;
    bool headline_only; /* compare only the first measure that has a value, for each key */
    bool is_long;       /* at least one measure is long */

    /*
     * The keys of all tables, without the suffixes of kernel names. If `is_long`, each key has the
     * kind of its unit as an extra cell, so that values that cannot be converted are never paired.
     */
    KeySet keys;
    KeySet units;

    size_t stat_key;            /* the position of `stat` in `key_names`, or NOT_FOUND */
    SliceList directed_columns; /* the names in --higher and --lower that are columns */
    Slice *bare_key;            /* scratch space for a key of `keys` */
    bool has_warned_unlike;
    Arena arena;
} Schema;

/* One measure of one key. `unit` is the number of the `unit` cell that its values are in. */
typedef struct {
    size_t key;
    const Measure *measure;
    uint32_t unit;
} SeriesId;

/* Chooses the keys and measures from the columns of the first table. */
Schema schema_make(const SchemaOptions *options, Reader *first);

/* Lets a column that looks like a key, with cells such as `10ms`, gain their unit in its name. */
void schema_take_cell_unit(Reader *reader, size_t column);

/* Both return the number, and add what is new. `cells` has one cell for each key name. */
uint32_t schema_add_unit(Schema *schema, Slice text);
uint32_t schema_add_key(Schema *schema, const Slice *cells, uint32_t unit);

/*
 * For a table whose `unit` column is not used to convert its measures. Returns the first such cell
 * that was given for the key, which is valid until exit. `cell` must not be empty.
 */
Slice schema_first_unit_cell(Schema *schema, size_t key, Slice cell);

/* The cells of a key as they were first written. Valid until the next key is added. */
const Slice *schema_key(const Schema *schema, size_t key);

/* The name of what a series measures: its cell in the key `metric_key`, or else its column. */
Slice schema_measure_name(const Schema *schema, SeriesId series);

/* The unit of a series, and its text for an output table. */
Unit schema_unit(const Schema *schema, SeriesId series);
Slice schema_unit_text(const Schema *schema, SeriesId series);

/* Converts a value from a row whose `unit` cell has the number `from` to the unit of the series. */
double schema_convert(const Schema *schema, SeriesId series, double value, uint32_t from);

Direction schema_direction(const Schema *schema, SeriesId series);

/* Dies if a name in --higher or --lower is neither a column nor a cell of a key read so far. */
void schema_check_directions(const Schema *schema);

/* For messages, these append `model='a' n='8'` and `time_ms of model='a' n='8'` to `text`. */
void schema_describe_key(const Schema *schema, size_t key, Buffer *text);
void schema_describe_series(const Schema *schema, SeriesId series, Buffer *text);
