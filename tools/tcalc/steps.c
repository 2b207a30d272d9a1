/* The steps: join, extract, -e, --if, rename, unit and -c. */
#include <math.h>

#include "core/memory.h"
#include "tcalc.h"

/* A column after some of the steps: a cell that is passed on, or the result of an expression. */
typedef struct {
    size_t cell; /* in CalcSteps.cells, or NOT_FOUND */
    ExprId node;
    Unit from, to; /* `to` is unknown unless --unit converts the column */
} CalcColumn;

typedef struct {
    Regex *regex;
    size_t subject, first_group; /* in CalcSteps.cells */
} Extraction;

struct CalcSteps {
    Join *join;
    Extraction *extractions;
    size_t extraction_count;
    SliceList cells, cell_names; /* the input's, then the join's, then the extracted groups */

    ExprGraph graph;
    ExprValue *values;
    ColumnList inputs, conditions; /* nodes of the graph */

    SliceList names; /* parallel to `columns` */
    CalcColumn *columns;
    size_t column_capacity;
    ColumnList written;

    Roles roles; /* of the columns before --unit renames them */
    Unit *units;
    size_t unit_count;
    Arena arena, row_arena;
};

static void append_column(CalcSteps *steps, Slice name, CalcColumn column)
{
    list_add(&steps->names, name);
    steps->columns =
        grow(steps->columns, &steps->column_capacity, steps->names.count, sizeof *steps->columns);
    steps->columns[steps->names.count - 1] = column;
}

static void set_column(CalcSteps *steps, Slice name, CalcColumn column)
{
    const size_t position = list_find(&steps->names, name);
    if (position == NOT_FOUND)
        append_column(steps, name, column);
    else
        steps->columns[position] = column;
}

static CalcColumn add_cell(CalcSteps *steps, Slice name)
{
    list_add(&steps->cells, SLICE(""));
    list_add(&steps->cell_names, name);
    return (CalcColumn){.cell = steps->cells.count - 1};
}

/* Returns the part of `*argument` before its first `=`, and leaves the rest. */
static Slice take_name(Slice *argument, const char *option, const char *form)
{
    const Slice whole = *argument, name = slice_trim(slice_cut(argument, '='));
    if (name.size == 0 || slice_find(whole, '=') == NOT_FOUND)
        die("%s needs %s, not %s", option, form, quoted(whole));
    return name;
}

static void add_extraction(CalcSteps *steps, Slice argument, const char *file)
{
    const Slice name = take_name(&argument, "--extract", "COL=REGEX");
    const size_t subject = steps->columns[column_require(&steps->names, name, file)].cell;
    Regex *regex = regex_compile(argument);
    steps->extractions[steps->extraction_count++] =
        (Extraction){regex, subject, steps->cells.count};
    const SliceList *groups = regex_names(regex);
    if (groups->count == 0)
        die("--extract needs a named group, such as (?<size>\\d+), in %s", quoted(argument));
    for (size_t i = 0; i < groups->count; i++)
        set_column(steps, groups->items[i], add_cell(steps, groups->items[i]));
}

static ExprId resolve(void *context, ExprParser *parser, ExprName name)
{
    CalcSteps *steps = context;
    const size_t position = column_find(&steps->names, name.text);
    if (position == NOT_FOUND)
        return expr_fail(parser, "no column %s; the columns are %s", quoted(name.text),
                         listed(&steps->names));
    const CalcColumn *column = &steps->columns[position];
    if (column->cell == NOT_FOUND)
        return column->node;
    const ExprId node = expr_add_input(&steps->graph, column->cell);
    columns_add(&steps->inputs, node);
    return node;
}

static ExprId compile(CalcSteps *steps, Slice text)
{
    ExprError error;
    const ExprId node = expr_compile(
        &steps->graph, &(ExprScope){.resolve = resolve, .context = steps}, text, &error);
    if (error.message[0])
        die("bad expression %s at position %zu: %s", quoted(text), error.position, error.message);
    return node;
}

static void add_assignment(CalcSteps *steps, Slice argument)
{
    const Slice name = take_name(&argument, "-e", "NAME=EXPR");
    set_column(steps, name, (CalcColumn){.cell = NOT_FOUND, .node = compile(steps, argument)});
}

static void rename_column(CalcSteps *steps, Slice argument, const char *file)
{
    const Slice old = take_name(&argument, "--rename", "OLD=NEW");
    if (slice_trim(argument).size == 0)
        die("--rename needs a new name for %s", quoted(old));
    steps->names.items[column_require(&steps->names, old, file)] = slice_trim(argument);
}

/* The last --unit that `unit` converts to, or else no unit. */
static Unit target_unit(const CalcSteps *steps, Unit unit)
{
    for (size_t i = steps->unit_count; i-- > 0;)
        if (unit_fits(steps->units[i], unit))
            return steps->units[i];
    return (Unit){0};
}

static void convert_column(CalcSteps *steps, size_t position)
{
    const Unit from = steps->roles.columns[position].unit;
    Buffer name = {0};
    for (size_t i = steps->unit_count; i-- > 0 && name.size == 0;) {
        if (!column_name_in_unit(steps->names.items[position], steps->units[i], &name))
            continue;
        steps->names.items[position] = arena_copy(&steps->arena, buffer_slice(&name));
        if (unit_fits(steps->units[i], from)) { /* `time_s_cv` has no time in it */
            steps->columns[position].from = from;
            steps->columns[position].to = steps->units[i];
        }
    }
    buffer_release(&name);
}

static void add_units(CalcSteps *steps, const SliceList *names)
{
    roles_make(&steps->roles, &steps->names, NULL, NULL);
    steps->units = arena_allocate(&steps->arena, names->count, sizeof *steps->units);
    steps->unit_count = names->count;
    for (size_t i = 0; i < names->count; i++) {
        steps->units[i] = unit_parse(names->items[i]);
        if (!unit_is_known(steps->units[i]))
            die("--unit needs a unit such as ms, MiB or GB/s, not %s", quoted(names->items[i]));
    }
    for (size_t i = 0; i < steps->roles.measures.count; i++)
        convert_column(steps, steps->roles.measures.items[i]);
}

/* A label that -c does not name stays at the start of the row. */
static void select_columns(CalcSteps *steps, const SliceList *names, const CalcInput *input)
{
    ColumnList named = {0};
    for (size_t i = 0; i < names->count; i++) {
        const Slice name = names->items[i];
        if (slice_is(name, "all") && list_find(&steps->names, name) == NOT_FOUND)
            columns_add_all(&named, &steps->roles.measures);
        else
            columns_add(&named, column_require(&steps->names, name, input->reader->first_file));
    }
    const size_t always_written = names->count ? input->label_count : steps->names.count;
    for (size_t i = 0; i < always_written; i++)
        if (!columns_have(&named, i))
            columns_add(&steps->written, i);
    columns_add_all(&steps->written, &named);
    columns_release(&named);
}

CalcSteps *steps_make(const CalcOptions *options, const CalcInput *input, Join *join,
                      Writer *writer)
{
    const char *file = input->reader->first_file;
    CalcSteps *steps = allocate(1, sizeof *steps);
    steps->join = join;
    steps->graph = expr_graph_make();
    for (size_t i = 0; i < input->names.count; i++)
        append_column(steps, input->names.items[i], add_cell(steps, input->names.items[i]));
    for (size_t i = 0; i < join->names.count; i++)
        append_column(steps, join->names.items[i], add_cell(steps, join->names.items[i]));

    steps->extractions = allocate(options->extractions.count, sizeof *steps->extractions);
    for (size_t i = 0; i < options->extractions.count; i++)
        add_extraction(steps, options->extractions.items[i], file);
    for (size_t i = 0; i < options->assignments.count; i++)
        add_assignment(steps, options->assignments.items[i]);
    for (size_t i = 0; i < options->conditions.count; i++)
        columns_add(&steps->conditions, compile(steps, options->conditions.items[i]));
    for (size_t i = 0; i < options->renames.count; i++)
        rename_column(steps, options->renames.items[i], file);
    add_units(steps, &options->units);
    select_columns(steps, &options->columns, input);

    for (size_t i = 0; i < steps->written.count; i++)
        writer_add_column(writer, steps->names.items[steps->written.items[i]]);
    steps->values = expr_values_make(&steps->graph);
    return steps;
}

static void fill_cells(CalcSteps *steps, const CalcInput *input)
{
    Slice *cells = steps->cells.items;
    memcpy(cells, input->cells, input->names.count * sizeof *cells);
    if (steps->join->names.count)
        join_lookup(steps->join, cells, cells + input->names.count);
    for (size_t i = 0; i < steps->extraction_count; i++) {
        const Extraction *step = &steps->extractions[i];
        const bool matches = regex_match(step->regex, cells[step->subject], input->place);
        for (size_t group = 0; group < regex_names(step->regex)->count; group++)
            cells[step->first_group + group] =
                matches ? regex_group(step->regex, group) : SLICE("");
    }
}

static noreturn void die_not_number(const CalcSteps *steps, Slice text, Place place)
{
    const bool has_comma = slice_find(text, ',') != NOT_FOUND;
    const char *advice = has_comma ? ADVICE
                             "if the comma is part of a number, give --decimal-comma or --thousands"
                                   : "";
    for (size_t i = 0; i < steps->cells.count; i++)
        if (steps->cells.items[i].data == text.data)
            die_at(place, "%s in column %s is not a number%s", quoted(text),
                   quoted(steps->cell_names.items[i]), advice);
    die_at(place, "the text %s is not a number", quoted(text));
}

static bool passes_conditions(const CalcSteps *steps, Place place)
{
    for (size_t i = 0; i < steps->conditions.count; i++) {
        const ExprValue *value = &steps->values[steps->conditions.items[i]];
        if (value->type == EXPR_TEXT || value->type == EXPR_TYPE_ERROR)
            die_not_number(steps, value->text, place);
        if (value->type == EXPR_MISSING || value->number == 0)
            return false;
    }
    return true;
}

static ExprValue column_value(const CalcSteps *steps, size_t position)
{
    const CalcColumn *column = &steps->columns[position];
    return column->cell == NOT_FOUND
               ? steps->values[column->node]
               : (ExprValue){EXPR_TEXT, .text = steps->cells.items[column->cell]};
}

static void write_unconverted(const CalcSteps *steps, const CalcColumn *column, Writer *writer,
                              Place place)
{
    const ExprValue *value = &steps->values[column->node];
    if (column->cell != NOT_FOUND)
        writer_auto(writer, steps->cells.items[column->cell]);
    else if (value->type == EXPR_TYPE_ERROR)
        die_not_number(steps, value->text, place);
    else if (value->type != EXPR_MISSING && value->text.data)
        writer_auto(writer, value->text);
    else
        writer_number(writer, value->type == EXPR_NUMBER ? value->number : NAN);
}

static void write_converted(CalcSteps *steps, ExprValue value, Unit from, Unit to, Writer *writer,
                            Place place)
{
    double deviation = NAN;
    if (value.type != EXPR_MISSING && value.text.data)
        deviation = calc_read_cell(value.text, &value);
    if (value.type == EXPR_TEXT || value.type == EXPR_TYPE_ERROR)
        die_not_number(steps, value.text, place);
    const double number = value.type == EXPR_NUMBER ? unit_convert(value.number, from, to) : NAN;
    if (isnan(deviation))
        writer_number(writer, number);
    else
        writer_text(writer,
                    calc_number_cell(&steps->row_arena, number, unit_convert(deviation, from, to)));
}

/* With --unit ms, `us` becomes `ms` and `ns/op` becomes `ms/op`. */
static void write_unit_cell(Unit from, Unit to, Writer *writer)
{
    Buffer text = {0};
    const bool has_more = !unit_converts(from, to) && column_name_in_unit(from.cell, to, &text);
    writer_text(writer, has_more ? buffer_slice(&text) : to.cell);
    buffer_release(&text);
}

/* In a long table, each row says which unit its values are converted from. */
static void set_row_units(CalcSteps *steps)
{
    const Unit from = unit_parse(column_value(steps, steps->roles.unit).text);
    const Unit to = target_unit(steps, from);
    for (size_t i = 0; i < steps->names.count; i++) {
        if (i == steps->roles.unit || roles_is_long(&steps->roles, i)) {
            steps->columns[i].from = from;
            steps->columns[i].to = to;
        }
    }
}

static void write_row(CalcSteps *steps, Writer *writer, Place place)
{
    if (steps->unit_count && steps->roles.unit != NOT_FOUND)
        set_row_units(steps);
    for (size_t i = 0; i < steps->written.count; i++) {
        const size_t position = steps->written.items[i];
        const CalcColumn *column = &steps->columns[position];
        if (!unit_is_known(column->to))
            write_unconverted(steps, column, writer, place);
        else if (position == steps->roles.unit)
            write_unit_cell(column->from, column->to, writer);
        else
            write_converted(steps, column_value(steps, position), column->from, column->to, writer,
                            place);
    }
    writer_end_row(writer);
    arena_reset(&steps->row_arena);
}

void steps_run(CalcSteps *steps, const CalcInput *input, Writer *writer)
{
    fill_cells(steps, input);
    for (size_t i = 0; i < steps->inputs.count; i++) {
        const size_t node = steps->inputs.items[i];
        const size_t cell = (size_t)expr_node(&steps->graph, node)->index;
        const double number = calc_input_number(input, cell);
        if (isnan(number))
            calc_read_cell(steps->cells.items[cell], &steps->values[node]);
        else
            steps->values[node] = (ExprValue){EXPR_NUMBER, number, steps->cells.items[cell]};
    }
    expr_evaluate(&steps->graph, steps->values);
    if (passes_conditions(steps, input->place))
        write_row(steps, writer, input->place);
}
