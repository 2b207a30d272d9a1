/* JSON events that came too early, kept in a spool to be handled later. */
#pragma once

#include "bytes/spool.h"
#include "syntax/json.h"

void recording_add(Spool *recording, const JsonEvent *event);

/* As spool_read(): gives the event at `position` and returns the position of the next. */
uint64_t recording_read(Spool *recording, uint64_t position, JsonEvent *event);
