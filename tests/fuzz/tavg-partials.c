/* Stored state. */
#include "sandbox.h"

void fuzz(Slice input)
{
    static const char *const command_lines[] = {
        "tavg --merge",
        "tavg --merge -a median,ci95",
        "tavg --merge --partial -a median,ci95",
    };
    run_tool(command_lines, COUNT_OF(command_lines), input);
}
