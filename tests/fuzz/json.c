/* JSON repair and repeat, against each other and against plain yajl. */
#include "../unit/json_oracle.h"
#include "sandbox.h"

/* Encodings are left to the fuzzers of whole tools, since yajl knows none. */
void fuzz(Slice input)
{
    if (input.size > 1 && input.data[0] > 0x1f && input.data[1] != '\0')
        check_json(input, input.size % 2 ? SIZE_MAX : 1 + input.size / 2 % 31);
}
