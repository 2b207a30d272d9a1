#include "table/roles.h"

#include <stdlib.h>

#include "core/memory.h"
#include "value/amount.h"
#include "value/cell.h"
#include "value/words.h"

bool roles_is_long(const Roles *roles, size_t column)
{
    const ColumnInfo *info = &roles->columns[column];
    return roles->unit != NOT_FOUND && !unit_is_known(info->unit) &&
           (info->known == KNOWN_VALUE || info->known == KNOWN_DELTA);
}

bool roles_is_label(const Roles *roles, size_t column)
{
    const ColumnInfo *info = &roles->columns[column];
    return column_is_label(info) || info->known == KNOWN_KEY_LABEL ||
           (info->known == KNOWN_DETAIL && column > roles->first_measure);
}

bool roles_is_setting(const Roles *roles, size_t column)
{
    static const char names[] = "batch batch_size batchsize bs n_batch n_ubatch micro_batch_size "
                                "seq_len seqlen seq_length n_ctx context_length concurrency "
                                "n_gpus num_gpus world_size ngl";
    /* NVBench's `Batch` counts the samples of the `Batch GPU` time to its left. */
    if (column && slice_starts_with(roles->names->items[column - 1], "Batch GPU"))
        return false;
    return word_is_among(roles->names->items[column], names);
}

ColumnList roles_unexplained(const Roles *roles)
{
    ColumnList columns = {0};
    for (size_t i = 0; i < roles->names->count; i++) {
        const ColumnInfo *info = &roles->columns[i];
        if (i > roles->first_measure && info->role == ROLE_PLAIN && !roles->is_text[i] &&
            roles->first_cells[i] != FIRST_MISSING && !roles_is_label(roles, i) &&
            info->known != KNOWN_REPEATS)
            columns_add(&columns, i);
    }
    return columns;
}

size_t roles_noise_of(const Roles *roles, size_t column)
{
    if (column + 1 == roles->names->count || roles->columns[column].unit.quantity != QUANTITY_TIME)
        return NOT_FOUND;
    Slice number = roles->names->items[column + 1];
    const bool is_noise = slice_is(slice_cut(&number, '_'), "Noise") &&
                          (number.size == 0 || is_digit(number.data[0]));
    return is_noise ? column + 1 : NOT_FOUND;
}

static FirstCell classify_text(Slice cell)
{
    Amount amount;
    if (!amount_parse(cell, &amount))
        return FIRST_TEXT;
    if (amount.is_clock)
        return FIRST_CLOCK;
    if (amount.unit.direction != BETTER_UNKNOWN || amount.unit.quantity == QUANTITY_SHARE)
        return FIRST_RESULT;
    /* `7B` is the size of a model, in billions. */
    return slice_is_folded(slice_skip(cell, amount_number_size(cell)), "b") ? FIRST_TEXT
                                                                            : FIRST_SIZE;
}

static FirstCell classify_cell(Slice cell)
{
    double value = 0;
    if (!number_parse(cell, &value) && !number_parse_comma(cell, &value))
        return cell_kind(cell) == CELL_TEXT ? classify_text(cell) : FIRST_MISSING;
    if (value != floor(value))
        return FIRST_FRACTION;
    const bool has_point = slice_find(cell, '.') != NOT_FOUND || slice_find(cell, ',') != NOT_FOUND;
    return has_point ? FIRST_POINT : FIRST_WHOLE;
}

static bool is_amount(FirstCell cell)
{
    return cell == FIRST_RESULT || cell == FIRST_SIZE;
}

/* `real_time (us)` in a table that has `time_unit` was named `real_time` in its file. */
static bool has_added_unit(const Roles *roles, size_t column)
{
    return slice_ends_with(roles->names->items[column], ")") &&
           slice_is_folded(word_last(roles->columns[column].stem), "time") &&
           column_named(roles->names, SLICE("time_unit")) != NOT_FOUND;
}

static void describe_column(Roles *roles, size_t column, bool is_nameless)
{
    const Slice name = roles->names->items[column];
    const FirstCell cell = roles->first_cells[column];
    ColumnInfo *info = &roles->columns[column];
    *info = parse_column_name(name);
    if (info->role == ROLE_LOAD && cell == FIRST_FRACTION)
        info->role = ROLE_MEASURE;
    if (roles_is_long(roles, column) && info->role == ROLE_PLAIN) {
        info->role = ROLE_MEASURE;
    } else if (is_nameless && !roles->is_text[column]) {
        info->role = ROLE_METADATA; /* such as the row numbers that pandas writes */
    } else if (column && roles_noise_of(roles, column - 1) == column) {
        info->role = ROLE_SPREAD;
        info->unit = parse_column_name(SLICE("frac")).unit;
    } else if (info->has_basic_unit) {
        info->has_basic_unit = !has_added_unit(roles, column);
    } else if (cell == FIRST_TEXT &&
               (info->role == ROLE_MEASURE || info->role == ROLE_SIZE || info->role == ROLE_LOAD)) {
        /* Such as `latency` holding `low`, or `ns` holding a namespace. */
        *info = (ColumnInfo){.stem = name, .subject = name, .statistics = SLICE("")};
    }
}

/* Whether the name alone ends the keys. A spread with no unit does not: `x_mean x_cv`. */
static bool ends_keys(const Roles *roles, size_t column)
{
    const ColumnInfo *info = &roles->columns[column];
    if (info->role == ROLE_SPREAD)
        return info->has_basic_unit;
    return info->role == ROLE_MEASURE && (info->has_basic_unit || roles_is_long(roles, column));
}

/* For a table in which some name ends the keys. */
static void classify_by_name(Roles *roles)
{
    for (size_t i = 0; i < roles->names->count; i++) {
        const Role role = roles->columns[i].role;
        if (roles->first_measure == NOT_FOUND &&
            (ends_keys(roles, i) || (role == ROLE_MEASURE && !roles->is_text[i])))
            roles->first_measure = i;
        if (role == ROLE_TIMESTAMP || role == ROLE_METADATA)
            continue;
        const bool has_unit =
            role != ROLE_PLAIN || (is_amount(roles->first_cells[i]) && !roles_is_label(roles, i));
        if (i < roles->first_measure && role != ROLE_SPREAD)
            columns_add(&roles->keys, i);
        else if (has_unit && role != ROLE_COUNT)
            columns_add(&roles->measures, i);
    }
}

/* How surely a column is a measure, in a table in which no name ends the keys. */
typedef enum {
    EVIDENCE_NONE,
    EVIDENCE_SIZE,        /* `250 W` */
    EVIDENCE_BOOKKEEPING, /* a number under `run` or `iterations` */
    EVIDENCE_RESULT,      /* `900us` */
    EVIDENCE_NUMBER,
    EVIDENCE_NAME, /* the name has a direction */
} Evidence;

static Evidence measure_evidence(const Roles *roles, size_t column)
{
    const ColumnInfo *info = &roles->columns[column];
    const FirstCell cell = roles->first_cells[column];
    if (info->role == ROLE_TIMESTAMP || info->role == ROLE_METADATA || info->role == ROLE_COUNT)
        return EVIDENCE_NONE;
    if (info->unit.direction != BETTER_UNKNOWN && info->role != ROLE_SPREAD)
        return EVIDENCE_NAME;
    if (is_amount(cell))
        return cell == FIRST_RESULT ? EVIDENCE_RESULT : EVIDENCE_SIZE;
    if (roles->is_text[column])
        return EVIDENCE_NONE;
    const bool is_bookkeeping = info->known == KNOWN_LABEL || info->known == KNOWN_FILE ||
                                info->known == KNOWN_KEY_LABEL || column_is_count(info);
    return is_bookkeeping ? EVIDENCE_BOOKKEEPING : EVIDENCE_NUMBER;
}

/* The first measure is the first of the surest columns. Returns how sure it is. */
static Evidence find_first_measure(Roles *roles)
{
    Evidence best = EVIDENCE_NONE;
    for (size_t i = 0; i < roles->names->count; i++) {
        const Evidence evidence = measure_evidence(roles, i);
        if (evidence > best) {
            best = evidence;
            roles->first_measure = i;
        }
    }
    return best;
}

/* A column of numbers left of the first measure is a measure too, a key, or neither. */
static void classify_leading_number(Roles *roles, size_t column, Evidence best)
{
    const ColumnInfo *info = &roles->columns[column];
    if (best != EVIDENCE_NAME) {
        if (column_is_count(info))
            columns_add(&roles->measures, column);
    } else if (measure_evidence(roles, column) == EVIDENCE_NUMBER &&
               (roles->first_cells[column] != FIRST_WHOLE || info->role == ROLE_SPREAD ||
                info->known == KNOWN_TIME)) {
        columns_add(&roles->measures, column);
    } else if (!roles_is_label(roles, column) && info->known != KNOWN_REPEATS) {
        columns_add(&roles->keys, column);
    }
}

static void classify_by_first_row(Roles *roles)
{
    const Evidence best = find_first_measure(roles);
    bool follows_number = false; /* a label is a key only among the leading text columns */
    for (size_t i = 0; i < roles->names->count; i++) {
        const Role role = roles->columns[i].role;
        if (role == ROLE_TIMESTAMP || role == ROLE_METADATA)
            continue;
        if (i >= roles->first_measure) {
            if (measure_evidence(roles, i) != EVIDENCE_NONE)
                columns_add(&roles->measures, i);
        } else if (!roles->is_text[i]) {
            classify_leading_number(roles, i, best);
            follows_number |= role != ROLE_COUNT;
        } else if (!follows_number || !roles_is_label(roles, i)) {
            columns_add(&roles->keys, i);
        }
    }
}

static size_t find_latency(const Roles *roles)
{
    for (size_t i = 0; i < roles->measures.count; i++) {
        const size_t column = roles->measures.items[i], size = strlen("latency");
        const Slice name = roles->names->items[column];
        if (roles->columns[column].role != ROLE_SPREAD && name.size >= size &&
            slice_is_folded(slice_head(name, size), "latency"))
            return column;
    }
    return NOT_FOUND;
}

void roles_make(Roles *roles, const SliceList *names, const bool *is_nameless,
                const Slice *first_row)
{
    *roles = (Roles){
        .names = names,
        .columns = allocate(names->count, sizeof *roles->columns),
        .is_text = allocate(names->count, sizeof *roles->is_text),
        .first_cells = allocate(names->count, sizeof *roles->first_cells),
        .unit = column_find_known(names, KNOWN_UNIT),
        .status = column_find_known(names, KNOWN_STATUS),
        .first_measure = NOT_FOUND,
    };
    bool is_named = false;
    for (size_t i = 0; i < names->count; i++) {
        roles->first_cells[i] = first_row ? classify_cell(slice_trim(first_row[i])) : FIRST_MISSING;
        roles->is_text[i] = roles->first_cells[i] > FIRST_FRACTION;
        describe_column(roles, i, is_nameless && is_nameless[i]);
        if (roles->columns[i].role == ROLE_TIMESTAMP)
            columns_add(&roles->timestamps, i);
        is_named |= ends_keys(roles, i);
    }
    if (is_named)
        classify_by_name(roles);
    else
        classify_by_first_row(roles);

    for (size_t i = 0; i < roles->measures.count; i++) {
        const size_t column = roles->measures.items[i];
        if (roles->columns[column].role == ROLE_PLAIN)
            roles->columns[column].role = ROLE_MEASURE;
    }
    roles->latency = find_latency(roles);
}

void roles_release(Roles *roles)
{
    free(roles->columns);
    free(roles->is_text);
    free(roles->first_cells);
    columns_release(&roles->keys);
    columns_release(&roles->measures);
    columns_release(&roles->timestamps);
}

Unit roles_unit(const Roles *roles, size_t column, const Slice *cells)
{
    return roles_is_long(roles, column) ? unit_parse(cells[roles->unit])
                                        : roles->columns[column].unit;
}

size_t roles_find_in_other_unit(const Roles *roles, Slice name)
{
    const ColumnInfo wanted = parse_column_name(name);
    for (size_t i = 0; i < roles->names->count; i++) {
        const ColumnInfo *other = &roles->columns[i];
        if (unit_converts(other->unit, wanted.unit) &&
            (other->role == ROLE_SPREAD) == (wanted.role == ROLE_SPREAD) &&
            slice_compare_folded(other->subject, wanted.subject) == 0 &&
            slice_equal(other->statistics, wanted.statistics))
            return i;
    }
    return NOT_FOUND;
}

bool roles_row_failed(const Roles *roles, const Slice *cells)
{
    return roles->status != NOT_FOUND && status_kind(cells[roles->status]) != RUN_SUCCEEDED;
}
