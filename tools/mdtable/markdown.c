/*
 * Escapes text for GitHub Flavored Markdown.
 *
 * Most markup needs a partner: `*` a later `*`, `<` a `>`, `[` a `](`. One pass notes where the
 * partners are, and a second escapes only what has one, so `float*` and `N[pow2]` stay readable.
 */
#include <ctype.h>

#include "mdtable.h"

static const char delimiters[] = "*_~`";

/* What may be beside a run of delimiters. It is a set, since parsers differ over symbols. */
enum { BY_SPACE = 1, BY_PUNCTUATION = 2, BY_WORD = 4, BY_ANYTHING = 7 };

typedef struct {
    size_t kind; /* its position in `delimiters` */
    size_t end;
    bool can_open, can_close;
} DelimiterRun;

/* Offsets in the text. A `last_` offset is 0 if there is none, since nothing can close at 0. */
typedef struct {
    Slice text;
    MarkdownPlace place;
    size_t first_opener[sizeof delimiters], last_closer[sizeof delimiters];
    size_t last_angle, last_at_sign, last_target;
} Partners;

static bool may_be_bold(MarkdownPlace place)
{
    return place == IN_BOLD_CELL || place == IN_LINE;
}

static bool is_among(int byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static unsigned char byte_at(Slice text, size_t offset)
{
    return offset < text.size ? (unsigned char)text.data[offset] : 0;
}

/* Control characters become references. So do spaces at either end, which Markdown would trim. */
static bool needs_reference(Slice text, size_t offset)
{
    Slice rest = slice_skip(text, offset);
    const uint32_t character = text_take(&rest);
    return is_control_character(character) ||
           ((offset == 0 || rest.size == 0) && text_character_kind(character) == CHARACTER_SPACE);
}

static unsigned neighbour_at(Slice text, size_t offset)
{
    if (needs_reference(text, offset))
        return BY_PUNCTUATION;
    Slice rest = slice_skip(text, offset);
    const uint32_t character = text_take(&rest);
    const CharacterKind kind = text_character_kind(character);
    if (kind != CHARACTER_OTHER)
        return kind == CHARACTER_SPACE ? BY_SPACE : BY_WORD;
    if (character == '~') /* cmark-gfm looks past a tilde */
        return BY_ANYTHING;
    return character < 0x80 ? BY_PUNCTUATION : BY_PUNCTUATION | BY_WORD;
}

static unsigned neighbour_before(Slice text, size_t offset)
{
    size_t start = offset - 1;
    while (start && offset - start < 4 && (byte_at(text, start) & 0xc0) == 0x80)
        start--;
    Slice rest = slice_skip(text, start);
    text_take(&rest);
    return rest.size == text.size - offset ? neighbour_at(text, start) : BY_ANYTHING;
}

/* Whether a run can start or end emphasis of what lies `inside`. `_` cannot within a word. */
static bool flanks(char delimiter, unsigned outside, unsigned inside)
{
    if (outside == BY_WORD)
        return delimiter != '_' && inside & BY_WORD;
    return inside != BY_SPACE;
}

static DelimiterRun run_at(const Partners *partners, size_t start)
{
    const Slice text = partners->text;
    const char delimiter = text.data[start];
    DelimiterRun run = {(size_t)(strchr(delimiters, delimiter) - delimiters), start, true, true};
    while (run.end < text.size && text.data[run.end] == delimiter)
        run.end++;
    if (delimiter == '`')
        return run;

    const unsigned edge = may_be_bold(partners->place) ? BY_PUNCTUATION : BY_SPACE;
    const unsigned before = start ? neighbour_before(text, start) : edge;
    const unsigned after = run.end < text.size ? neighbour_at(text, run.end) : edge;
    run.can_open = flanks(delimiter, before, after);
    run.can_close = flanks(delimiter, after, before);
    return run;
}

static void find_partners(Partners *partners)
{
    const Slice text = partners->text;
    for (size_t kind = 0; kind < sizeof delimiters; kind++)
        partners->first_opener[kind] = NOT_FOUND;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '>') {
            partners->last_angle = i;
        } else if (text.data[i] == '@') {
            partners->last_at_sign = i;
        } else if (text.data[i] == ']' && byte_at(text, i + 1) == '(') {
            partners->last_target = i;
        } else if (is_among(text.data[i], delimiters)) {
            const DelimiterRun run = run_at(partners, i);
            if (run.can_open && partners->first_opener[run.kind] == NOT_FOUND)
                partners->first_opener[run.kind] = i;
            if (run.can_close)
                partners->last_closer[run.kind] = i;
            i = run.end - 1;
        }
    }
}

/* The other texts of a line may hold a partner for anything. */
static void assume_partners(Partners *partners)
{
    partners->last_angle = partners->last_at_sign = partners->last_target = SIZE_MAX;
}

/* Adds the run that starts here, and returns the offset past it. */
static size_t add_run(const Partners *partners, size_t start, Buffer *out)
{
    const DelimiterRun run = run_at(partners, start);
    const char delimiter = delimiters[run.kind];
    const bool needs_escape =
        (run.can_open && partners->last_closer[run.kind] > start) ||
        (run.can_close && partners->first_opener[run.kind] < start) ||
        (partners->place == IN_LINE && (run.can_open || run.can_close)) ||
        (may_be_bold(partners->place) && (delimiter == '*' || delimiter == '~'));
    for (size_t i = start; i < run.end; i++) {
        if (needs_escape)
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, delimiter);
    }
    return run.end;
}

static bool starts_entity(Slice text, size_t ampersand)
{
    const size_t start = ampersand + (byte_at(text, ampersand + 1) == '#' ? 2 : 1);
    size_t end = start;
    while (isalnum(byte_at(text, end)))
        end++;
    return end > start && byte_at(text, end) == ';';
}

/* Whether `word`, in any case, ends just before `offset`. */
static bool follows(Slice text, size_t offset, const char *word)
{
    const size_t size = strlen(word);
    return offset >= size && slice_is_folded((Slice){text.data + offset - size, size}, word);
}

static bool is_markup(const Partners *partners, size_t offset)
{
    const Slice text = partners->text;
    const unsigned char next = byte_at(text, offset + 1);
    const bool is_last = offset + 1 == text.size;
    switch (text.data[offset]) {
    case '|':
        return partners->place != IN_HEADING;
    case '\\':
        return is_last ? may_be_bold(partners->place)
                       : ispunct(next) || needs_reference(text, offset + 1);
    case '&':
        return starts_entity(text, offset);
    case '[':
        return partners->last_target > offset || next == '^';
    case '<':
        return partners->last_angle > offset &&
               (isalpha(next) || is_among(next, "/!?") || partners->last_at_sign > offset);
    case '#':
        return partners->place == IN_HEADING && is_last;
    case '.':
        return follows(text, offset, "www");
    case ':':
        return next == '/' && (follows(text, offset, "http") || follows(text, offset, "https") ||
                               follows(text, offset, "ftp"));
    default:
        return false;
    }
}

bool markdown_is_plain(Slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        const unsigned char byte = byte_at(text, i);
        if (isalnum(byte) || byte == '-' || byte == '+' || byte == '%' || byte == '/')
            continue;
        const bool is_inside = i && isalnum(byte_at(text, i - 1)) && isalnum(byte_at(text, i + 1));
        if (!is_inside ||
            !(byte == '_' || byte == ' ' || (byte == '.' && !follows(text, i, "www"))))
            return false;
    }
    return true;
}

void markdown_add_text(Slice text, MarkdownPlace place, Buffer *out)
{
    if (markdown_is_plain(text)) {
        buffer_add(out, text);
        return;
    }
    Partners partners = {.text = text, .place = place};
    if (place == IN_LINE)
        assume_partners(&partners);
    else
        find_partners(&partners);
    for (Slice rest = text; rest.size;) {
        const size_t offset = text.size - rest.size;
        if (is_among(rest.data[0], delimiters)) {
            rest = slice_skip(text, add_run(&partners, offset, out));
            continue;
        }
        if (is_markup(&partners, offset))
            buffer_add_byte(out, '\\');
        const uint32_t character = text_take(&rest);
        if (needs_reference(text, offset))
            html_add_reference(character, out);
        else
            text_add_character(character, out);
    }
}

/* Code, for --comment */

/* Whether a name such as `:fire:` or `:+1:` starts here. */
static bool starts_emoji(Slice text, size_t colon)
{
    size_t end = colon + 1;
    while (isalnum(byte_at(text, end)) || is_among(byte_at(text, end), "_+-"))
        end++;
    return end > colon + 1 && byte_at(text, end) == ':';
}

bool markdown_needs_code(Slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        const char byte = text.data[i];
        const unsigned char next = byte_at(text, i + 1);
        const bool is_issue =
            isdigit(next) && (byte == '#' || (byte == '-' && follows(text, i, "gh")));
        if (is_issue || byte == '$' || (byte == '@' && isalnum(next)) ||
            (byte == ':' && starts_emoji(text, i)))
            return true;
    }
    return false;
}

/* A code span has no references, and its only escape is that of a bar in a table. */
static bool fits_code_span(Slice text)
{
    for (Slice rest = text; rest.size; text_take(&rest))
        if (rest.data[0] == '`' || slice_starts_with(rest, "\\|") ||
            needs_reference(text, text.size - rest.size))
            return false;
    return true;
}

void markdown_add_code(Slice text, MarkdownPlace place, Buffer *out)
{
    if (!fits_code_span(text)) {
        buffer_add(out, SLICE("<code>"));
        markdown_add_text(text, IN_LINE, out);
        buffer_add(out, SLICE("</code>"));
        return;
    }
    buffer_add_byte(out, '`');
    while (text.size) {
        if (text.data[0] == '|' && (place == IN_CELL || place == IN_BOLD_CELL))
            buffer_add_byte(out, '\\');
        text_add_character(text_take(&text), out);
    }
    buffer_add_byte(out, '`');
}
