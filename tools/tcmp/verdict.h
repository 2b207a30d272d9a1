/* From evidence to a word. */
#pragma once

#include "evidence.h"

typedef enum {
    VERDICT_SAME,
    VERDICT_BETTER,
    VERDICT_WORSE,
    VERDICT_UNSURE,
    VERDICT_CHANGED,
    VERDICT_MISSING,
    VERDICT_NEW,
} Verdict;

typedef struct {
    Verdict verdict;
    double delta;
    double change; /* as a share of the base's size; NaN if that is zero or infinite */
    double size;   /* of the change, and infinite where that is NaN */
} Judgement;

/* `threshold` is a share. */
Judgement verdict_judge(const Evidence *evidence, Direction direction, double threshold);

/* Whether a change is more than `limit`, rounding aside: from 1 to 1.05 is not more than 5%. */
bool verdict_is_beyond(double size, double limit);

Slice verdict_word(Verdict verdict);
