/* The three modes that print as they read. Each consumes the rows and writes all but the header. */
#pragma once

#include "rows.h"

void write_every(Rows *rows, const Stats *stats, Writer *writer);
void write_rolling(Rows *rows, const Stats *stats, Writer *writer);
void write_buckets(Rows *rows, const Stats *stats, double width, Writer *writer);
