/* Gives the cells of a sheet their values. */
#pragma once

#include "counters.h"
#include "sheet.h"

/*
 * Returns a value for each cell, NaN where it has none; the caller frees it. Each expression that
 * cannot be evaluated gets one warning, however many cells it fills.
 */
double *measure(const Sheet *sheet, const System *system, Counters *counters,
                NormalUnit normal_unit);
