/*
 * Rewrites gnuplot's SVG as an element that can stand alone, or be one of many in an HTML page. It
 * has no XML prolog, shares no id with another chart, and has only our own tooltips.
 */
#include <inttypes.h>

#include "core/text.h"
#include "io/output.h"
#include "tplot.h"

/* FNV-1a. Unlike a hash table's, this hash is part of the output, so it must never vary. */
static uint32_t chart_id(Slice drawing)
{
    uint32_t hash = 2166136261;
    for (size_t i = 0; i < drawing.size; i++)
        hash = (hash ^ (uint8_t)drawing.data[i]) * 16777619;
    return hash;
}

static void write_title(Slice title)
{
    Buffer escaped = {0};
    html_add_content(title, &escaped);
    output_text("<title>");
    output_write(buffer_slice(&escaped));
    output_text("</title>");
    buffer_release(&escaped);
}

/* The rectangles are invisible, and lie over the drawing. */
static void write_tooltips(const Script *script)
{
    output_text("<g fill=\"none\" pointer-events=\"all\">\n");
    for (size_t i = 0; i < script->tooltip_count; i++) {
        const Tooltip *tooltip = &script->tooltips[i];
        output_printf("<rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\">", tooltip->x.min,
                      tooltip->y.min, tooltip->x.max - tooltip->x.min,
                      tooltip->y.max - tooltip->y.min);
        write_title(tooltip->text);
        output_text("</rect>\n");
    }
    output_text("</g>\n");
}

/* gnuplot escapes `<` and `&`, but not `&#x41;`, nor `>`, which XML forbids in `]]>`. */
static void write_content(Slice text)
{
    for (; text.size; text = slice_skip(text, 1)) {
        if (slice_starts_with(text, "&#x"))
            output_text("&amp;");
        else if (text.data[0] == '>')
            output_text("&gt;");
        else
            output_byte(text.data[0]);
    }
}

/* If the text starts with something that an id follows, returns the size of that. Otherwise 0. */
static size_t id_prefix_size(Slice text)
{
    static const char *const prefixes[] = {" id=\"", " id='", "href='#", "href=\"#", "url(#"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text.data[0] == prefixes[i][0] && slice_starts_with(text, prefixes[i]))
            return strlen(prefixes[i]);
    return 0;
}

/* Paths make up most of a chart. They need no indentation, and no hundredths of a pixel. */
static void write_path(Slice tag)
{
    output_byte('<');
    for (size_t i = 0; i < tag.size; i++) {
        const bool is_hundredth =
            i >= 2 && tag.data[i - 2] == '.' && is_digit(tag.data[i - 1]) && is_digit(tag.data[i]);
        if (!is_hundredth && tag.data[i] != '\t')
            output_byte(tag.data[i]);
    }
    output_byte('>');
}

/* Puts the chart's id in front of each id, and of each reference to one. */
static void write_tag(Slice tag, uint32_t id)
{
    output_byte('<');
    if (slice_starts_with(tag, "g id=")) /* nothing refers to these ids, and panels repeat them */
        tag = SLICE("g");
    while (tag.size) {
        const size_t prefix = id_prefix_size(tag), size = prefix ? prefix : 1;
        output_write(slice_head(tag, size));
        tag = slice_skip(tag, size);
        if (prefix)
            output_printf("c%08" PRIx32 "-", id);
    }
    output_byte('>');
}

void svg_write(Slice drawing, const Script *script)
{
    const uint32_t id = chart_id(drawing);
    slice_cut(&drawing, '<');
    while (drawing.size) {
        const Slice tag = slice_cut(&drawing, '>');
        const Slice content = slice_cut(&drawing, '<');
        if (slice_starts_with(tag, "?") || slice_starts_with(tag, "!") || slice_is(tag, "title") ||
            slice_is(tag, "/title") || slice_is(tag, "desc") || slice_is(tag, "/desc"))
            continue;
        const bool is_empty_group =
            slice_starts_with(tag, "g ") && slice_starts_with(drawing, "/g>");
        if (is_empty_group) {
            slice_cut(&drawing, '<');
            continue;
        }
        if (slice_is(tag, "/svg"))
            write_tooltips(script);
        if (slice_starts_with(tag, "path stroke="))
            write_path(tag);
        else
            write_tag(tag, id);
        if (slice_starts_with(tag, "svg"))
            write_title(script->name);
        write_content(content);
    }
}
