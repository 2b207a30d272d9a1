/* Reading numbers. No program calls setlocale(), so the decimal mark is always a point. */
#pragma once

#include "base/slice.h"

/*
 * Accepts a signed decimal with an optional exponent (`+1`, `.416`, `1e-05`) or an infinity, and
 * nothing around it. The result is the nearest double, as from strtod, and never NaN.
 */
bool number_parse(Slice text, double *value);

/* Accepts only digits after an optional sign, and refuses what does not fit. */
bool number_parse_integer(Slice text, int64_t *value);

/* The same as number_parse() for a number that has a decimal comma, such as `1,5`. */
bool number_parse_comma(Slice text, double *value);

/* Whether a cell is one of the spellings of "no value": empty, `NA`, `nan`, `-` and so on. */
bool number_is_missing(Slice text);

/* The size of the strict JSON number that starts `text`, or 0 if there is none. */
size_t number_json_size(Slice text);

/* The powers of ten that a double holds exactly. */
enum { LARGEST_EXACT_POWER = 22 };
extern const double exact_powers_of_ten[LARGEST_EXACT_POWER + 1];
