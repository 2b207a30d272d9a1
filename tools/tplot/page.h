/*
 * Lays panels out down a page, each as a heading, a plot and a legend beneath. Lengths are in
 * columns and lines of text, so that one layout serves the terminal and the pictures.
 */
#pragma once

#include "axis.h"
#include "script.h"

/* Owns its scripts, and borrows the arena for fitted text. */
typedef struct {
    Medium medium;
    size_t columns;
    size_t plot_lines; /* the usual height of a plot */
    const char *title; /* NULL if there is none */
    Slice name;        /* its first heading, fitted */
    Slice subject;     /* of the last panel, which the next need not repeat */
    Arena *arena;
    Buffer data, body; /* the script's data blocks, and the commands that follow its set-up */
    double lines;      /* used so far */
} Page;

typedef struct {
    Slice heading, subject, note; /* the last two may be empty */
    const Axis *x;
    const Axis *y; /* NULL for bars, whose y counts lines down from the top of the plot */
    size_t indent; /* for bars, the columns left of the plot */
    double lines;  /* of the plot */
    Slice *legend; /* fitted in place, for page_style() */
    size_t legend_count;
} Frame;

typedef enum { STYLE_LINE, STYLE_MARKED_LINE, STYLE_MARKS, STYLE_DOTS, STYLE_FILL } Style;

Page page_make(const Settings *settings, Arena *arena);

/* About how many columns a plot has beside a y axis. */
size_t page_plot_columns(const Page *page);

/* Sets the next panel up. The caller adds any labels to the body, and then a plot command. */
void page_frame(Page *page, const Frame *frame);

/* Fills a page that has no panel with a few words. */
void page_say(Page *page, Slice words);

/* Ends an element of a plot command with its look and its entry in the frame's legend, if any. */
void page_style(Page *page, const Frame *frame, Style style, size_t index);

/* Ends the page, and returns the whole script, which the caller releases. */
Buffer page_finish(Page *page);
