/* A log's lines as a terminal would have shown them. */
#pragma once

#include "clues.h"

/*
 * Consumes up to the next line that may match, and gives it without escape sequences or blanks
 * around it, valid until the next call. LF and CR both end a line, but only LF is counted in its
 * place, as by an editor. False at the end.
 */
bool lines_next(Input *input, const Clues *clues, Slice *line, Place *place);
