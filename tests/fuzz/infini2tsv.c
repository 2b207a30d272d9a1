/* InfiniBench results and dumps. */
#include "sandbox.h"

void fuzz(Slice input)
{
    static const char *const command_lines[] = {
        "infini2tsv --all -",
        "infini2tsv --latest --metrics -",
        "infini2tsv --series -",
        "infini2tsv --all --info --format jsonl -",
    };
    run_tool(command_lines, COUNT_OF(command_lines), input);
}
