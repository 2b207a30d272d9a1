/*
 * The views with several rows for a state: --long and --samples. Their rows end with cells for
 * `status` and `skip_reason`, which are written if those columns have been added.
 */
#pragma once

#include "rows.h"

#define DATUM_COLUMNS "tag field value unit"
#define SAMPLE_COLUMNS "time_s freq_hz cycles"

void tall_add_data(Rows *rows, const State *state);

/* Returns whether a sidecar was read. `directory` is as for sidecar_read(). */
bool tall_add_samples(Rows *rows, const State *state, Slice directory);
