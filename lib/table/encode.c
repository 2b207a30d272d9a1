#include "table/encode.h"

#include <limits.h>

#include "core/utf8.h"
#include "core/word.h"
#include "io/output.h"
#include "table/split.h"

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ';
}

/* The letter that stands for the byte after a backslash, in both TSV and JSON, or else 0. */
static char escape_letter(char byte)
{
    static const char letters[UCHAR_MAX + 1] = {
        ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['\\'] = '\\'};
    return letters[(unsigned char)byte];
}

static void write_escape(char letter)
{
    output_byte('\\');
    output_byte(letter);
}

/* Not 0 if a byte of the word is a control byte or a backslash. */
static inline uint64_t escape_marks(uint64_t word)
{
    const uint64_t flipped = word ^ EACH_BYTE('\\');
    return ((word - EACH_BYTE(' ')) | (flipped - EACH_BYTE(1))) & ~word & EACH_BYTE(0x80);
}

/* Writes a short text in one pass, unless it needs an escape. */
static inline bool copy_plain_text(Slice text)
{
    enum { MAX_SHORT_BYTES = 64 };
    if (text.size < sizeof(uint32_t) || text.size > MAX_SHORT_BYTES)
        return false;
    char *const out = output_reserve(text.size);
    uint64_t marks = 0;
    if (text.size < sizeof marks) {
        const uint64_t first = word_load_half(text.data),
                       last = word_load_half(text.data + text.size - 4);
        marks = escape_marks(first | last << 32);
        memcpy(out, text.data, 4);
        memcpy(out + text.size - 4, text.data + text.size - 4, 4);
    }
    for (size_t i = 0; text.size >= sizeof marks && i < text.size; i += sizeof marks) {
        const size_t offset = i < text.size - sizeof marks ? i : text.size - sizeof marks;
        const uint64_t word = word_load(text.data + offset);
        marks |= escape_marks(word);
        word_store(out + offset, word);
    }
    output_advance(marks ? 0 : text.size);
    return !marks;
}

void encode_tsv(Slice text)
{
    if (copy_plain_text(text))
        return;
    size_t written = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (escape_letter(text.data[i])) {
            output_write(slice_skip(slice_head(text, i), written));
            write_escape(escape_letter(text.data[i]));
            written = i + 1;
        }
    }
    output_write(slice_skip(text, written));
}

/* Outer blanks, semicolons and tabs are quoted too, so that readers detect the right dialect. */
static bool csv_needs_quotes(Slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '"' || text.data[i] == ',' || text.data[i] == ';' ||
            is_control(text.data[i]))
            return true;
    return slice_trim(text).size != text.size;
}

void encode_csv(Slice text, bool guard)
{
    const bool quotes = csv_needs_quotes(text);
    if (quotes)
        output_byte('"');
    if (guard && split_needs_guard(text))
        output_byte('\'');
    for (size_t quote = 0; (quote = slice_find(text, '"')) != NOT_FOUND;) {
        output_write(slice_head(text, quote + 1));
        output_byte('"');
        text = slice_skip(text, quote + 1);
    }
    output_write(text);
    if (quotes)
        output_byte('"');
}

void encode_json(Slice text)
{
    output_byte('"');
    while (text.size) {
        const char byte = text.data[0];
        const size_t size = utf8_character_size(text);
        if (size == 0)
            output_write(SLICE(UTF8_REPLACEMENT));
        else if (size > 1)
            output_write(slice_head(text, size));
        else if (byte == '"')
            write_escape('"');
        else if (escape_letter(byte))
            write_escape(escape_letter(byte));
        else if (is_control(byte))
            output_printf("\\u%04x", (unsigned)byte);
        else
            output_byte(byte);
        text = slice_skip(text, size ? size : 1);
    }
    output_byte('"');
}

void encode_gnuplot(Slice text)
{
    output_byte('"');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            output_byte('\'');
        else if (is_control(text.data[i]))
            output_byte(' ');
        else
            output_byte(text.data[i]);
    }
    output_byte('"');
}

bool gnuplot_needs_no_quotes(Slice text)
{
    for (size_t i = 0; i < text.size; i++)
        if (is_control(text.data[i]) || strchr(" \"#,;", text.data[i]))
            return false;
    return text.size > 0;
}
