/* Most lines match nothing. A clue lets them be passed in bulk, without being split or matched. */
#pragma once

#include "base/scan.h"
#include "bytes/input.h"

enum { MOST_CLUES = 4 };

/* Two adjacent bytes for each pattern, which every line that it matches has. All zero is empty. */
typedef struct {
    Lanes firsts[MOST_CLUES], seconds[MOST_CLUES];
    size_t count;
    bool is_blind; /* some pattern has no clue, so any line may match */
} Clues;

/* Text with which every match of the pattern starts, as part of it; empty if that is not plain. */
Slice clues_prefix(Slice pattern);

void clues_add(Clues *clues, Slice prefix);

/* Consumes the whole pending lines before the first with a clue, or an ESC that may hide one. */
void clues_skip(const Clues *clues, Input *input);
