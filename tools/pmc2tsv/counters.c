/*
 * Reads the files of a workload together, one dispatch at a time. The main file lists the
 * dispatches with their times and sizes. It is pmc_perf.csv, or the first pass. In wide form it
 * also has the counters, and files beside it may have more. In long form the counters come from
 * long_form.c.
 */
#include "pmc2tsv.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/memory.h"
#include "formats/dispatch_csv.h"
#include "formats/profiler_cell.h"
#include "io/directory.h"
#include "value/number.h"

/* The column of an accumulator in the wide form's X.csv. The long form calls it X_ACCUM. */
#define ACCUMULATOR_COLUMN "SQ_ACCUM_PREV_HIRES"
#define ACCUMULATOR_SUFFIX "_ACCUM"

typedef struct {
    const char *path;
    Table *table;   /* NULL if there is no such file */
    KeySet columns; /* from a name, as written or normalised, to its CounterInput */
} CounterFile;

struct Counters {
    const char *directory;
    const SliceList *paths;
    const DispatchSelection *selection;
    DispatchCsv *csv; /* owns the table of the first file */
    Dispatch dispatch;
    DispatchFilter filter;
    KeySet files; /* from a name to a CounterFile; the first is the main file, with no name */

    LongForm *long_form;  /* NULL for the wide form */
    Passes passes;        /* lets `csv` give each dispatch once if the file has several passes */
    size_t counter_count; /* of the long form, as far as they have been checked */
    KeySet missing;       /* the normalised names that were asked for and not found */

    Kernels kernels;
    bool *kernel_is_chosen; /* NULL if all are */
    size_t ranked_count;
    size_t scan_count;
    bool has_chosen;
    Buffer scratch;
    Arena arena;
};

static CounterFile *file_at(const Counters *counters, size_t number)
{
    return keyset_payload(&counters->files, number);
}

static const char *main_path(const Counters *counters)
{
    return counters->paths->items[0].data;
}

/* The current name in lower case. It is valid until the next call. */
static Slice normalised_name(Counters *counters, Slice name)
{
    Buffer *lower = &counters->scratch;
    buffer_set(lower, current_column_name(name));
    for (size_t i = 0; i < lower->size; i++)
        lower->data[i] = (char)tolower((unsigned char)lower->data[i]);
    return buffer_slice(lower);
}

static void add_name(CounterFile *file, Slice name, CounterInput input)
{
    bool is_new = false;
    CounterInput *stored = keyset_insert(&file->columns, &name, &is_new);
    if (is_new)
        *stored = input;
}

static CounterInputKind column_kind(Slice normalised)
{
    const bool is_timestamp = slice_ends_with(normalised, "_timestamp") ||
                              slice_is(normalised, "dispatchns") ||
                              slice_is(normalised, "completens");
    return is_timestamp ? INPUT_TIMESTAMP : INPUT_COUNTER;
}

/* A name as it is written takes precedence over a normalised one. */
static void index_names(Counters *counters, size_t file, const SliceList *names, bool is_long_form)
{
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < names->count; i++) {
            const Slice normalised = normalised_name(counters, names->items[i]);
            const CounterInputKind kind = is_long_form ? INPUT_LONG_FORM : column_kind(normalised);
            add_name(file_at(counters, file), round == 0 ? names->items[i] : normalised,
                     (CounterInput){kind, (uint32_t)file, (uint32_t)i, 0});
        }
    }
}

static Table *open_table(const char *path)
{
    return table_open(input_open(path), &(DialectHints){.header = HEADER_PRESENT});
}

/* Looks for NAME.csv beside the main file, and then one folder down. NULL if there is none. */
static const char *find_sibling(Counters *counters, Slice name)
{
    Arena *arena = &counters->arena;
    const char *directory = counters->directory;
    const char *path = workload_file(arena, directory, name);
    if (access(path, F_OK) == 0)
        return path;
    SliceList entries = directory_list(arena, directory);
    for (size_t i = 0; i < entries.count && access(path, F_OK) != 0; i++)
        path = workload_file(arena, path_join(arena, directory, entries.items[i]), name);
    list_release(&entries);
    return access(path, F_OK) == 0 ? path : NULL;
}

/* Opens the file when it is first named. */
static size_t file_number(Counters *counters, Slice name)
{
    if (slice_is(name, "pmc_perf"))
        name = SLICE("");
    const size_t known = keyset_find(&counters->files, &name);
    if (known != NOT_FOUND)
        return known;

    const size_t number = keyset_add(&counters->files, &name);
    CounterFile *file = file_at(counters, number);
    file->columns = (KeySet){.width = 1, .payload_size = sizeof(CounterInput)};
    if (name.size == 0) {
        file->table = counters->csv->table;
        file->path = main_path(counters);
    } else if ((file->path = find_sibling(counters, name))) {
        file->table = open_table(file->path);
    }
    if (file->table)
        index_names(counters, number, &file->table->names, false);
    return number;
}

static size_t parse_rank(const Counters *counters, Slice text)
{
    int64_t rank = 0;
    if (!number_parse_integer(slice_trim(text), &rank) || rank < 0)
        die("--kernel needs ranks as kerntop prints them, not %s", quoted(text));
    if ((uint64_t)rank >= counters->ranked_count)
        die_at((Place){main_path(counters), 0},
               "no kernel has the rank %" PRId64 "; there are %zu kernels, ranked from 0", rank,
               counters->ranked_count);
    return (size_t)rank;
}

static void open_main_file(Counters *counters)
{
    counters->passes = passes_make();
    counters->csv = dispatch_csv_from_input(input_open(main_path(counters)), &counters->passes);
}

static void close_main_file(Counters *counters)
{
    dispatch_close(&counters->csv->source);
    passes_release(&counters->passes);
}

Counters *counters_open(const char *directory, const SliceList *paths,
                        const DispatchSelection *selection)
{
    Counters *counters = allocate(1, sizeof *counters);
    *counters = (Counters){.directory = directory,
                           .paths = paths,
                           .selection = selection,
                           .files = {.width = 1, .payload_size = sizeof(CounterFile)},
                           .missing.width = 1};
    counters->filter = dispatch_filter_make(&selection->filter);
    counters->kernels = kernels_make(NAMES_DEMANGLED);
    open_main_file(counters);
    file_number(counters, SLICE(""));
    if (counters->csv->is_long_form || paths->count > 1) {
        counters->long_form = long_form_open(paths);
        const KeySet *names = long_form_counters(counters->long_form);
        index_names(counters, 0, &(SliceList){.items = names->cells, .count = names->count}, true);
        counters->counter_count = names->count;
    }
    return counters;
}

void counters_close(Counters *counters)
{
    for (size_t i = 0; i < counters->files.count; i++) {
        CounterFile *file = file_at(counters, i);
        keyset_release(&file->columns);
        if (i > 0 && file->table)
            table_close(file->table);
    }
    close_main_file(counters);
    if (counters->long_form)
        long_form_close(counters->long_form);
    keyset_release(&counters->missing);
    dispatch_filter_release(&counters->filter);
    kernels_release(&counters->kernels);
    keyset_release(&counters->files);
    buffer_release(&counters->scratch);
    arena_release(&counters->arena);
    free(counters->kernel_is_chosen);
    free(counters);
}

static bool find_in_file(Counters *counters, size_t file, Slice name, CounterInput *input)
{
    const KeySet *columns = &file_at(counters, file)->columns;
    const Slice normalised = normalised_name(counters, name);
    const size_t exact = keyset_find(columns, &name);
    const size_t found = exact != NOT_FOUND ? exact : keyset_find(columns, &normalised);
    if (found != NOT_FOUND)
        *input = *(const CounterInput *)keyset_payload(columns, found);
    else if (file == 0)
        keyset_add(&counters->missing, &normalised);
    return found != NOT_FOUND;
}

bool counters_find(Counters *counters, Slice file, Slice name, CounterInput *input)
{
    const size_t number = file_number(counters, file);
    if (number > 0 && file_at(counters, number)->table)
        return find_in_file(counters, number, name, input);
    if (number > 0 && slice_is_folded(name, ACCUMULATOR_COLUMN))
        name = arena_printf(&counters->arena, "%.*s" ACCUMULATOR_SUFFIX, (int)file.size, file.data);
    if (find_in_file(counters, 0, name, input))
        return true;
    if (!slice_ends_with(name, ACCUMULATOR_SUFFIX))
        return false;
    const Slice stem = slice_head(name, name.size - strlen(ACCUMULATOR_SUFFIX));
    return find_in_file(counters, file_number(counters, stem), SLICE(ACCUMULATOR_COLUMN), input);
}

static void reopen(Counters *counters, CounterFile *file)
{
    const size_t width = file->table->names.count;
    if (file == file_at(counters, 0)) {
        close_main_file(counters);
        open_main_file(counters);
        file->table = counters->csv->table;
    } else {
        table_close(file->table);
        file->table = open_table(file->path);
    }
    if (file->table->names.count != width)
        die_at((Place){file->path, 0}, "the file changed while it was being read");
}

static void start_scan(Counters *counters)
{
    if (counters->scan_count++ == 0)
        return;
    for (size_t i = 0; i < counters->files.count; i++)
        if (file_at(counters, i)->table)
            reopen(counters, file_at(counters, i));
    if (counters->long_form)
        long_form_rewind(counters->long_form);
}

/*
 * A counter that the first dispatch lacks was compiled as not collected. If a later dispatch has
 * it, the counter has a gap, which is an error.
 */
static void check_new_counters(Counters *counters)
{
    const KeySet *names = long_form_counters(counters->long_form);
    for (; counters->counter_count < names->count; counters->counter_count++) {
        const Slice name = normalised_name(counters, *keyset_key(names, counters->counter_count));
        if (keyset_find(&counters->missing, &name) != NOT_FOUND)
            long_form_die_gap(counters->long_form, counters->counter_count, true);
    }
}

static bool next_dispatch(Counters *counters)
{
    if (!counters->long_form)
        return dispatch_next(&counters->csv->source, &counters->dispatch);
    if (!long_form_next(counters->long_form))
        return false;
    check_new_counters(counters);
    if (!dispatch_next(&counters->csv->source, &counters->dispatch))
        die_at((Place){main_path(counters), 0}, "the file has counters that belong to no kernel");
    return true;
}

static bool next_row(Counters *counters)
{
    const bool has_row = next_dispatch(counters);
    for (size_t i = 1; i < counters->files.count; i++) {
        const CounterFile *sibling = file_at(counters, i);
        if (sibling->table && table_next(sibling->table) != has_row)
            die_at((Place){sibling->path, 0},
                   "the file has %s rows than %s; the shorter file has %" PRId64,
                   has_row ? "fewer" : "more", main_path(counters),
                   has_row ? counters->csv->count - 1 : counters->csv->count);
    }
    return has_row;
}

static bool filter_accepts(Counters *counters)
{
    dispatch_load(&counters->csv->source, counters->filter.fields, &counters->dispatch);
    return dispatch_filter_accepts(&counters->filter, &counters->dispatch);
}

/* The number of the dispatch's kernel. The first scan also adds up the kernel's time. */
static size_t find_kernel(Counters *counters)
{
    if (counters->scan_count > 1)
        return kernels_number(&counters->kernels, counters->dispatch.kernel);
    dispatch_load(&counters->csv->source, DISPATCH_DURATION, &counters->dispatch);
    return kernels_add(&counters->kernels, &counters->dispatch);
}

/* Ranks the kernels as kerntop does, which takes an extra scan. */
static void choose_kernels(Counters *counters)
{
    start_scan(counters);
    while (next_row(counters))
        if (filter_accepts(counters))
            find_kernel(counters);
    dispatch_filter_check(&counters->filter, main_path(counters));

    const SliceList *ranks = &counters->selection->ranks;
    size_t *order = kernels_rank(&counters->kernels);
    counters->ranked_count = kernels_count(&counters->kernels);
    counters->kernel_is_chosen = allocate(counters->ranked_count, sizeof(bool));
    for (size_t i = 0; i < ranks->count; i++)
        counters->kernel_is_chosen[order[parse_rank(counters, ranks->items[i])]] = true;
    free(order);
}

void counters_start(Counters *counters)
{
    if (counters->scan_count == 0 && counters->selection->ranks.count)
        choose_kernels(counters);
    start_scan(counters);
}

static bool is_chosen(Counters *counters, size_t *group)
{
    if (!filter_accepts(counters))
        return false;
    const bool per_kernel = counters->selection->per_kernel;
    const size_t kernel = per_kernel || counters->kernel_is_chosen ? find_kernel(counters) : 0;
    *group = per_kernel ? kernel : 0;
    return !counters->kernel_is_chosen ||
           (kernel < counters->ranked_count && counters->kernel_is_chosen[kernel]);
}

bool counters_next(Counters *counters, size_t *group)
{
    while (next_row(counters)) {
        if (is_chosen(counters, group)) {
            counters->has_chosen = true;
            return true;
        }
    }
    const char *path = main_path(counters);
    dispatch_filter_check(&counters->filter, path);
    if (!counters->has_chosen && counters->csv->count)
        die_at((Place){path, 0}, "no dispatch passes the filters");
    return false;
}

double counters_value(const Counters *counters, const CounterInput *input)
{
    Table *table = file_at(counters, input->file)->table;
    if (input->kind == INPUT_COUNTER || input->kind == INPUT_TIMESTAMP)
        return table_number(table, input->column);
    if (input->kind == INPUT_LONG_FORM)
        return long_form_value(counters->long_form, input->column);
    if (input->kind == INPUT_ELAPSED)
        return timestamps_subtract(table, input->column, input->start_column);
    return 1;
}

const Kernels *counters_kernels(const Counters *counters)
{
    return counters->selection->per_kernel ? &counters->kernels : NULL;
}
