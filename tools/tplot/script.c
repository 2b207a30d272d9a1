#include "script.h"

/*
 * Nothing is special between single quotes but the quote itself. Doubling it is the documented
 * escape, but gnuplot misreads that at the start of a string and twice in a row.
 */
static void quote(Buffer *script, Slice text, bool is_format)
{
    buffer_add_byte(script, '\'');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\'')
            buffer_add(script, SLICE("'.\"'\"."));
        else if (text.data[i] == '%' && is_format)
            buffer_add_byte(script, '%');
        buffer_add_byte(script, text.data[i]);
    }
    buffer_add_byte(script, '\'');
}

void script_quote(Buffer *script, Slice text)
{
    quote(script, text, false);
}

void script_quote_format(Buffer *script, Slice text)
{
    quote(script, text, true);
}
