/* Traces and layer profiles. */
#include "sandbox.h"

void fuzz(Slice input)
{
    static const char *const command_lines[] = {
        "trace2csv",
        "trace2csv --avg 2 --remainder --start 1 --metrics all",
        "trace2csv --total --format jsonl",
    };
    run_tool(command_lines, COUNT_OF(command_lines), input);
}
