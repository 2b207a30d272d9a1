/* --series: the points of a run's series, from CSV files or from the copies that a dump embeds. */
#include <ctype.h>

#include "infini2tsv.h"
#include "table/column.h"
#include "table/table_file.h"
#include "value/cell.h"
#include "value/unit.h"

typedef struct {
    ViewOutput *output;
    const Run *run;
    const JsonNode *metric;
    Slice name, unit;
    size_t x, value; /* positions among the columns of the series */
    Buffer x_name;

    const char *path;
    Input *input;
    Table *table; /* owns the input once it is set */
} SeriesReader;

/* A hardware table starts with an index and some sizes, and ends with its result. */
static size_t hardware_x(const SliceList *names)
{
    static const char *const sizes[] = {"size_mb", "exec_data", "data_set"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const size_t column = column_named(names, slice_of(sizes[i]));
        if (column != NOT_FOUND)
            return column;
    }
    return slice_is(names->items[0], "index") ? 1 : 0;
}

/* False if there are fewer than two columns. */
static bool choose_columns(SeriesReader *series, const SliceList *names)
{
    const bool is_hardware = names->count > 2 && run_is_kind(series->run, "hardware");
    series->x = is_hardware ? hardware_x(names) : 0;
    series->value = is_hardware ? names->count - 1 : 1;
    return names->count >= 2;
}

/* `512 kB` under `data_set` becomes `512` under `data_set_kb`, so that x is a number. */
static Slice move_unit_to_name(Slice x, Buffer *name)
{
    Slice symbol = x;
    const Slice number = slice_cut(&symbol, ' ');
    const Unit unit = unit_parse(symbol);
    if (unit.quantity != QUANTITY_BYTES || cell_kind(number) != CELL_NUMBER)
        return x;
    buffer_add_byte(name, '_');
    for (size_t i = 0; i < unit.symbol.size; i++)
        buffer_add_byte(name, (char)tolower((unsigned char)unit.symbol.data[i]));
    return number;
}

static void add_point(SeriesReader *series, Slice x_name, Slice x, Slice value)
{
    const Run *run = series->run;
    buffer_set(&series->x_name, x_name);
    x = move_unit_to_name(slice_trim(x), &series->x_name);

    Writer *writer = view_begin_row(series->output);
    writer_text(writer, run->id);
    writer_text(writer, run->time);
    writer_text(writer, run->testcase);
    writer_text(writer, series->name);
    writer_text(writer, buffer_slice(&series->x_name));
    writer_auto(writer, x);
    writer_measure(writer, slice_trim(value));
    writer_text(writer, series->unit);
    writer_end_row(writer);
}

static void read_file(void *context)
{
    SeriesReader *series = context;
    series->input = input_open(series->path);
    Table *table = series->table =
        table_open(series->input, &(DialectHints){.separator = ',', .header = HEADER_PRESENT});
    if (!choose_columns(series, &table->names))
        return;
    while (table_next(table)) {
        table_number(table, series->value); /* fails unless it is a number or missing */
        add_point(series, table->names.items[series->x], table->cells[series->x],
                  table->cells[series->value]);
    }
}

static void add_file(SeriesReader *series, Slice url)
{
    if (url.size == 0 || slice_starts_with(url, "http:") || slice_starts_with(url, "https:"))
        return;
    series->path = tree_find(series->output->tree, series->run->path, url);
    if (series->path && !try_file(series->path, read_file, series))
        series->output->has_error = true;
    if (series->table)
        table_close(series->table);
    else if (series->input)
        input_close(series->input);
}

static Slice embedded_cell(const JsonNode *row, Slice name)
{
    for (const JsonNode *cell = row->first; cell; cell = cell->next)
        if (slice_equal(cell->key, name))
            return cell->text;
    return SLICE("");
}

static void add_embedded_rows(SeriesReader *series, const JsonNode *row, Slice x_name,
                              Slice value_name)
{
    for (; row; row = row->next) {
        const Slice value = slice_trim(embedded_cell(row, value_name));
        const CellKind kind = cell_kind(value);
        if (kind != CELL_NUMBER && kind != CELL_MISSING) {
            warning_at((Place){series->run->path, 0}, "%s in series %s of run %s is not a number",
                       quoted(value), quoted(series->name), quoted(series->run->id));
            series->output->has_error = true;
            return;
        }
        add_point(series, x_name, embedded_cell(row, x_name), value);
    }
}

/* The columns are named by `data_columns`, or else by the keys of the first row. */
static void add_embedded(SeriesReader *series, const JsonNode *first_row)
{
    SliceList names = {0};
    const JsonNode *header = json_first_element(json_member(series->metric, "data_columns"));
    for (const JsonNode *name = header; name; name = name->next)
        list_add(&names, name->type == JSON_STRING ? name->text : SLICE(""));
    if (!header)
        for (const JsonNode *cell = first_row->first; cell; cell = cell->next)
            list_add(&names, cell->key);
    if (choose_columns(series, &names))
        add_embedded_rows(series, first_row, names.items[series->x], names.items[series->value]);
    list_release(&names);
}

static void add_series(ViewOutput *output, const Run *run)
{
    for (const JsonNode *metric = run->metrics; metric; metric = metric->next) {
        SeriesReader series = {.output = output,
                               .run = run,
                               .metric = metric,
                               .name = json_member_text(metric, "name"),
                               .unit = json_member_text(metric, "unit")};
        const JsonNode *data = json_member(metric, "data");
        if (!data)
            add_file(&series, json_member_text(metric, "raw_data_url"));
        else if (json_first_element(data))
            add_embedded(&series, data->first);
        buffer_release(&series.x_name);
    }
}

const RunView series_view = {"run_id time testcase metric x_name x value unit", add_series};
