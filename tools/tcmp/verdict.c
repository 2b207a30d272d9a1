#include "verdict.h"

#include <math.h>

bool verdict_is_beyond(double size, double limit)
{
    return size > limit * (1 + 1e-9);
}

static bool is_within_noise(const Evidence *evidence, double size)
{
    if (evidence->is_sampled)
        return !evidence->is_apart;
    return !isnan(evidence->noise) && !verdict_is_beyond(size, evidence->noise);
}

Judgement verdict_judge(const Evidence *evidence, Direction direction, double threshold)
{
    const double base = evidence->base, new = evidence->new;
    if (isnan(base) || isnan(new))
        return (Judgement){isnan(new) ? VERDICT_MISSING : VERDICT_NEW, NAN, NAN, NAN};
    if (base == new)
        return (Judgement){VERDICT_SAME, 0, 0, 0};

    Judgement judgement = {.delta = new - base};
    judgement.change = base == 0 ? NAN : judgement.delta / fabs(base);
    judgement.size = isnan(judgement.change) ? INFINITY : fabs(judgement.change);
    if (!verdict_is_beyond(judgement.size, threshold))
        judgement.verdict = VERDICT_SAME;
    else if (is_within_noise(evidence, judgement.size))
        judgement.verdict = VERDICT_UNSURE;
    else if (direction == BETTER_UNKNOWN)
        judgement.verdict = VERDICT_CHANGED;
    else if ((new > base) == (direction == BETTER_HIGHER))
        judgement.verdict = VERDICT_BETTER;
    else
        judgement.verdict = VERDICT_WORSE;
    return judgement;
}

Slice verdict_word(Verdict verdict)
{
    static const char *const words[] = {"same",    "better",  "worse", "unsure",
                                        "changed", "missing", "new"};
    return slice_of(words[verdict]);
}
