#include "formats/profiler_cell.h"

#include <math.h>

#include "core/word.h"

double profiler_number(Table *table, size_t column)
{
    const Slice cell = table->cells[column];
    const bool had_grouping = table->has_grouping;
    double value = 0;
    if (!table_parse(table, cell, &value))
        die_at(table->place, "%s in column %s is not a number%s", quoted(cell),
               quoted(table->names.items[column]),
               slice_find(cell, ',') == NOT_FOUND ? "" : "; save the numbers without commas");
    if (table->has_grouping && !had_grouping)
        warning_at(table->place,
                   "the point in %s is read as a decimal point; if it separates thousands, save "
                   "the numbers without it",
                   quoted(cell));
    return value;
}

int64_t profiler_integer(Table *table, size_t column)
{
    int64_t integer = 0;
    if (number_parse_integer(table->cells[column], &integer))
        return integer;
    const double number = profiler_number(table, column);
    if (number != trunc(number) || fabs(number) >= 0x1p63)
        die_at(table->place, "%s in column %s is not a whole number", quoted(table->cells[column]),
               quoted(table->names.items[column]));
    return (int64_t)number;
}

bool timestamp_has_lost_digits(Slice timestamp)
{
    const bool has_exponent =
        slice_find(timestamp, 'E') != NOT_FOUND || slice_find(timestamp, 'e') != NOT_FOUND;
    return has_exponent && number_value(timestamp) > pow(10, (double)timestamp.size - 4);
}

/* Reads `123.0` as an integer too, because a double would lose the digits of a large one. */
static bool parse_timestamp(Slice cell, int64_t *value)
{
    if (number_parse_integer(cell, value))
        return true;
    if (slice_ends_with(cell, ".0"))
        cell = slice_head(cell, cell.size - 2);
    return number_parse_integer(slice_trim(cell), value);
}

/* The usual case: two timestamps of 9 to 16 digits that differ only in their last 8. */
static bool subtract_last_digits(Slice end, Slice start, int64_t *difference)
{
    const size_t size = end.size;
    if (size != start.size || size < 9 || size > 16)
        return false;
    const uint64_t zeros = EACH_BYTE('0'), head = word_load(end.data);
    const uint64_t later = word_load(end.data + size - 8) ^ zeros;
    const uint64_t earlier = word_load(start.data + size - 8) ^ zeros;
    *difference = (int64_t)word_digits_value(later) - word_digits_value(earlier);
    /* The shift drops the bytes of `head` that are among the last 8 digits. */
    const bool has_same_head = ((head ^ word_load(start.data)) << (8 * (16 - size))) == 0;
    return has_same_head && word_holds_digits(head ^ zeros) && word_holds_digits(later) &&
           word_holds_digits(earlier);
}

double timestamps_subtract(Table *table, size_t end_column, size_t start_column)
{
    int64_t end = 0, start = 0, difference = 0;
    if (subtract_last_digits(table->cells[end_column], table->cells[start_column], &difference))
        return (double)difference;
    if (parse_timestamp(table->cells[end_column], &end) &&
        parse_timestamp(table->cells[start_column], &start) &&
        !__builtin_sub_overflow(end, start, &difference))
        return (double)difference;
    const double later = profiler_number(table, end_column);
    return later - profiler_number(table, start_column);
}
