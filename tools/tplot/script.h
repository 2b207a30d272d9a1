/* The text of a gnuplot script. */
#pragma once

#include "base/buffer.h"
#include "base/message.h"

/* For commands and numbers only; anything from outside goes through script_quote(). */
void script_add(Buffer *script, const char *format, ...) PRINTF_LIKE(2);

/* Adds a string expression that is just this text, which has been fitted as a label. */
void script_quote(Buffer *script, Slice text);

/* The same for a tick's label, which gnuplot takes as a format. */
void script_quote_format(Buffer *script, Slice text);
