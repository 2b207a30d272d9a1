/*
 * Adds JSON paths and a few functions to lib's expressions. A node is computed only when it is
 * needed, so an alternative that is not taken costs nothing and cannot fail.
 */
#include <stdlib.h>

#include "core/memory.h"
#include "json2tsv.h"
#include "parse/regex.h"
#include "stats/stats.h"
#include "value/number.h"
#include "value/unit.h"

/* This also bounds the depth of the recursion in evaluate(). */
enum { MAX_FIELD_NODES = 4000 };

typedef enum {
    CALL_FIRST,
    CALL_HAS,
    CALL_TEXT,
    CALL_MATCH,
    CALL_CONVERT,
    CALL_STAT,
    CALL_PAIRS_OF_ONE,
    CALL_PAIRS,
    CALL_KEY,
    CALL_CHANGED,
} Call;

static const ExprOperator functions[] = {
    [CALL_FIRST] = {"first", 2, .is_variadic = true},
    [CALL_HAS] = {"has", .arity = 1},
    [CALL_TEXT] = {"text", 2, .is_variadic = true},
    [CALL_MATCH] = {"match", .arity = 2},
    [CALL_CONVERT] = {"convert", .arity = 3},
    [CALL_STAT] = {"stat", .arity = 2},
    [CALL_PAIRS_OF_ONE] = {"pairs", .arity = 1},
    [CALL_PAIRS] = {"pairs", 2, .is_variadic = true},
    [CALL_KEY] = {"key", .arity = 1},
    [CALL_CHANGED] = {"changed", .arity = 1},
};

/* What is kept for each node of the graph. */
typedef struct {
    bool is_prepared;
    bool varies;       /* its value depends on the item of a path with `[]` or `.*` */
    uint64_t computed; /* the time at which its value was set */
    Buffer text;       /* its result, or for changed() the last value */
    union {
        struct {
            const JsonNode *found; /* the value at `item`, or NULL */
            size_t item;
            bool was_found; /* in any record */
        };
        struct {
            Unit to;
            KeySet sources; /* the units met so far, each with its Unit, which is slow to parse */
        };
        Regex *regex;
        Stats stats;
    };
} NodeState;

struct Fields {
    const SliceList *records;
    ExprGraph graph;
    KeySet names;      /* each has an ExprId */
    KeySet path_texts; /* each has a JsonField; its number is the index of an input */
    NodeState *states;
    size_t state_count, state_capacity;
    ExprValue *values;
    ExprId *changed_calls; /* the calls of changed() */
    size_t changed_call_count;
    Arena arena;

    const JsonNode *record;
    Place place;
    size_t item;
    bool has_next_item;

    /* Values are cached. A value is stale if it was computed before the time that it depends on. */
    uint64_t item_time;   /* a counter that grows with each record and each move to another item */
    uint64_t record_time; /* `item_time` at the start of the record */
    uint64_t tree_time;   /* the same for the last record that did not reuse the earlier nodes */
};

static bool is_call(const ExprNode *node, Call call)
{
    return node->op == &functions[call];
}

static const JsonField *field_of(const Fields *fields, ExprId id)
{
    const ExprNode *node = expr_node(&fields->graph, id);
    return node->kind == EXPR_NODE_INPUT ? keyset_payload(&fields->path_texts, node->index) : NULL;
}

/* Compiling */

/* The states move when the graph has grown. */
static NodeState *state_of(Fields *fields, ExprId id)
{
    const size_t count = expr_node_count(&fields->graph);
    fields->states = grow(fields->states, &fields->state_capacity, count, sizeof *fields->states);
    for (; fields->state_count < count; fields->state_count++)
        memset(&fields->states[fields->state_count], 0, sizeof *fields->states);
    return &fields->states[id];
}

/* Makes a `$` path start at the innermost container that it shares with the record. */
static void start_at_container(JsonField *field, const JsonPath *record)
{
    JsonPath *path = &field->path;
    size_t shared = 0;
    while (shared < path->count && shared < record->count &&
           path->steps[shared].kind == record->steps[shared].kind &&
           slice_equal(path->steps[shared].key, record->steps[shared].key))
        shared++;
    path->from_root = false;
    path->count -= shared;
    memmove(path->steps, path->steps + shared, path->count * sizeof *path->steps);
    field->up = record->count - shared;
}

static ExprId add_path(Fields *fields, ExprParser *parser, Slice text)
{
    const size_t index = keyset_add(&fields->path_texts, &text);
    JsonField *field = keyset_payload(&fields->path_texts, index);
    field->text = keyset_key(&fields->path_texts, index)->data;
    field->path = json_path_parse(field->text, &fields->arena);
    if (field->path.from_root) {
        if (fields->records->count > 1)
            return expr_fail(parser, "a $ path cannot be used with more than one -r");
        const JsonPath record = json_path_parse(fields->records->items[0].data, &fields->arena);
        start_at_container(field, &record);
    }
    const ExprId id = expr_add_input(&fields->graph, index);
    for (size_t i = 0; i < field->path.count; i++)
        state_of(fields, id)->varies |= field->path.steps[i].kind != STEP_KEY;
    return id;
}

static ExprId resolve(void *context, ExprParser *parser, ExprName name)
{
    Fields *fields = context;
    if (json_path_size(name.written))
        return add_path(fields, parser, name.written);
    const size_t number = keyset_find(&fields->names, &name.text);
    if (number != NOT_FOUND)
        return *(const ExprId *)keyset_payload(&fields->names, number);
    return expr_fail(parser,
                     "no earlier column is named %s; a path starts with a dot, and a key with "
                     "punctuation needs quotes, as in .\"a-b\"",
                     quoted(name.text));
}

/* Quoted text in the expression, or a slice with no data. */
static Slice constant_text(const Fields *fields, ExprId id)
{
    const ExprNode *node = expr_node(&fields->graph, id);
    return node->kind == EXPR_NODE_TEXT ? *keyset_key(&fields->graph.texts, node->index)
                                        : (Slice){0};
}

/* Reads the constant operands of a call. Returns how to write the call if they are wrong. */
static const char *prepare_call(Fields *fields, const ExprNode *node, NodeState *state)
{
    const ExprId *operands = node->operands;
    if (is_call(node, CALL_MATCH)) {
        if (!constant_text(fields, operands[1]).data)
            return "match(VALUE, \"REGEX\")";
        state->regex = regex_compile(constant_text(fields, operands[1]));
    } else if (is_call(node, CALL_CONVERT)) {
        state->to = unit_parse(constant_text(fields, operands[2]));
        state->sources = (KeySet){.width = 1, .payload_size = sizeof(Unit)};
        if (!unit_is_known(state->to))
            return "convert(VALUE, FROM, \"UNIT\") with a known unit, such as \"ms\"";
    } else if (is_call(node, CALL_STAT)) {
        Slice name = constant_text(fields, operands[0]);
        if (!name.data || !field_of(fields, operands[1]))
            return "stat(\"NAME\", PATH)";
        state->stats = stats_make(&(SliceList){&name, 1, 1}, (StatsOptions){0});
    } else if (is_call(node, CALL_KEY)) {
        const ExprNode *up = expr_node(&fields->graph, operands[0]);
        if (up->kind != EXPR_NODE_NUMBER || up->number < 0 || up->number != trunc(up->number))
            return "key(0) for the record's key, key(1) for its parent's, and so on";
    }
    return NULL;
}

static ExprId add_operation(void *context, ExprParser *parser, const ExprOperator *op,
                            const ExprId *operands)
{
    Fields *fields = context;
    const ExprId id = expr_add_operation(&fields->graph, op, operands);
    const ExprNode *node = expr_node(&fields->graph, id);
    NodeState *state = state_of(fields, id);
    if (!node->op || state->is_prepared)
        return id;
    state->is_prepared = true;
    const bool takes_whole_paths = is_call(node, CALL_STAT) || is_call(node, CALL_HAS) ||
                                   is_call(node, CALL_PAIRS) || is_call(node, CALL_PAIRS_OF_ONE);
    for (size_t i = 0; i < op->arity && !is_call(node, CALL_CHANGED); i++)
        if (!takes_whole_paths || !field_of(fields, operands[i]))
            state->varies |= fields->states[operands[i]].varies;
    const char *usage = prepare_call(fields, node, state);
    return usage ? expr_fail(parser, "write %s", usage) : id;
}

Fields *fields_make(const SliceList *records)
{
    Fields *fields = allocate(1, sizeof *fields);
    fields->records = records;
    fields->graph = expr_graph_make();
    fields->names = (KeySet){.width = 1, .payload_size = sizeof(ExprId)};
    fields->path_texts = (KeySet){.width = 1, .payload_size = sizeof(JsonField)};
    return fields;
}

ExprId fields_compile(Fields *fields, const char *option, Slice name, Slice text)
{
    const ExprScope scope = {.resolve = resolve,
                             .context = fields,
                             .functions = functions,
                             .function_count = COUNT_OF(functions),
                             .add_operation = add_operation,
                             .name_size = json_path_size};
    ExprError error;
    const ExprId id = expr_compile(&fields->graph, &scope, text, &error);
    if (error.message[0])
        die("bad expression %s in %s at position %zu: %s", quoted(text), option, error.position,
            error.message);
    if (expr_node_count(&fields->graph) > MAX_FIELD_NODES)
        die("the expressions are past the limit of %d values and operations", MAX_FIELD_NODES);
    if (name.size)
        *(ExprId *)keyset_insert(&fields->names, &name, NULL) = id;
    return id;
}

const JsonField *fields_finish(Fields *fields, size_t *count)
{
    const size_t node_count = expr_node_count(&fields->graph);
    state_of(fields, EXPR_MISSING_ID);
    fields->values = expr_values_make(&fields->graph);
    fields->changed_calls = allocate(node_count, sizeof *fields->changed_calls);
    for (ExprId id = 0; id < node_count; id++) {
        const ExprNode *node = expr_node(&fields->graph, id);
        if (is_call(node, CALL_CHANGED))
            fields->changed_calls[fields->changed_call_count++] = id;
        if (!node->op && node->kind != EXPR_NODE_INPUT)
            fields->states[id].computed = UINT64_MAX;
    }
    *count = fields->path_texts.count;
    return *count ? keyset_payload(&fields->path_texts, 0) : NULL;
}

/* Values */

static const ExprValue missing_value = {.type = EXPR_MISSING};

static ExprValue number_or_missing(double number)
{
    return (ExprValue){isnan(number) ? EXPR_MISSING : EXPR_NUMBER, .number = number};
}

/* Harnesses write numbers as strings too, and NaN as "NaN" or "". */
static ExprValue string_value(Slice text)
{
    if (text.size == 0 || slice_equal(text, SLICE("NaN")))
        return missing_value;
    const char first = text.data[0];
    const double number = first <= '9' || first == 'i' || first == 'I' ? number_value(text) : NAN;
    return (ExprValue){isnan(number) ? EXPR_TEXT : EXPR_NUMBER, number, text};
}

ExprValue scalar_value(const JsonNode *node)
{
    if (node->type == JSON_STRING)
        return string_value(node->text);
    if (node->type == JSON_BOOLEAN)
        return (ExprValue){EXPR_NUMBER, slice_is(node->text, "true"), node->text};
    if (isinf(node->number)) /* one spelling, so that keys pair */
        return string_value(node->number > 0 ? SLICE("inf") : SLICE("-inf"));
    return isnan(node->number) ? missing_value : (ExprValue){EXPR_NUMBER, node->number, node->text};
}

static noreturn void die_not_number(const Fields *fields, Slice text)
{
    die_at(fields->place, "%s is used as a number, but it is text", quoted(text));
}

static Slice text_of(const ExprValue *value, char *digits)
{
    if (value->type == EXPR_NUMBER && !value->text.data)
        return format_number(digits, value->number, DEFAULT_DIGITS);
    return value->text;
}

static const JsonNode *find(const Fields *fields, const JsonField *field, const JsonNode *previous)
{
    const JsonNode *start = fields->record;
    for (size_t i = 0; i < field->up; i++)
        start = start->parent;
    return json_find(start, &field->path, previous);
}

static ExprValue require_scalar(const Fields *fields, const JsonField *field, const JsonNode *node)
{
    const Place place = {fields->place.file, node->line};
    if (node->type == JSON_ARRAY)
        die_at(place, "%s is an array" ADVICE "add [] to the path for each of its values",
               field->text);
    if (node->type == JSON_OBJECT)
        die_at(place, "%s is an object" ADVICE "name one of its members, or use pairs()",
               field->text);
    return scalar_value(node);
}

static ExprValue read_path(Fields *fields, const JsonField *field, NodeState *state)
{
    const uint64_t valid_from = field->up ? fields->record_time : fields->tree_time;
    if (state->computed < valid_from || state->item > fields->item) {
        state->found = find(fields, field, NULL);
        state->item = 0;
    }
    for (; state->varies && state->found && state->item < fields->item; state->item++)
        state->found = find(fields, field, state->found);
    if (!state->found)
        return missing_value;
    state->was_found = true;
    fields->has_next_item |= state->varies && find(fields, field, state->found);
    return require_scalar(fields, field, state->found);
}

/* Functions */

static int compare_numbers(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double number_at_rank(void *numbers, uint64_t rank)
{
    return ((const double *)numbers)[rank];
}

static ExprValue call_stat(const Fields *fields, const JsonField *field, const Stats *stats)
{
    Accumulator series = {0};
    double *numbers = NULL, result = NAN;
    size_t capacity = 0;
    for (const JsonNode *node = NULL; (node = find(fields, field, node));) {
        const ExprValue value = require_scalar(fields, field, node);
        if (value.type == EXPR_TEXT)
            die_not_number(fields, value.text);
        if (value.type == EXPR_MISSING)
            continue;
        if (stats->needs & NEEDS_RANKS) {
            numbers = grow(numbers, &capacity, series.count + 1, sizeof *numbers);
            numbers[series.count] = value.number;
        }
        accumulator_add(&series, stats->needs, value.number, NAN);
    }
    if (numbers)
        qsort(numbers, series.count, sizeof *numbers, compare_numbers);
    stats_evaluate(stats, &series, number_at_rank, numbers, &result);
    free(numbers);
    return number_or_missing(result);
}

static bool has_path(const Fields *fields, const JsonField *field)
{
    for (const JsonNode *node = NULL; (node = find(fields, field, node));)
        if (json_is_container(node->type) || scalar_value(node).type != EXPR_MISSING)
            return true;
    return false;
}

static void add_word(Buffer *text, Slice word)
{
    if (text->size && word.size)
        buffer_add_byte(text, ' ');
    buffer_add(text, word);
}

typedef struct {
    SliceList items;
    Arena arena;
} Pairs;

/* A boolean becomes 1 or 0, because programs change a setting from one type to the other. */
static void collect_pair(void *context, Slice name, const JsonNode *leaf)
{
    Pairs *pairs = context;
    Slice value = leaf->text;
    if (leaf->type == JSON_BOOLEAN)
        value = slice_is(value, "true") ? SLICE("1") : SLICE("0");
    if (leaf->type != JSON_NULL && !json_is_container(leaf->type))
        list_add(&pairs->items,
                 arena_printf(&pairs->arena, "%.*s=%.*s", (int)name.size,
                              name.size ? name.data : "", (int)value.size, value.data));
}

static void add_pairs(const Fields *fields, const JsonField *field, Buffer *text)
{
    Pairs pairs = {0};
    for (const JsonNode *node = NULL; (node = find(fields, field, node));)
        json_flatten(node, node->type == JSON_OBJECT ? SLICE("") : node->key, collect_pair, &pairs);
    list_sort(&pairs.items);
    for (size_t i = 0; i < pairs.items.count; i++)
        add_word(text, pairs.items.items[i]);
    list_release(&pairs.items);
    arena_release(&pairs.arena);
}

static ExprValue call_key(const Fields *fields, double up)
{
    const JsonNode *node = fields->record;
    for (size_t i = 0; node && (double)i < up; i++)
        node = node->parent;
    return node ? string_value(node->key) : missing_value;
}

static ExprValue call_match(const Fields *fields, const ExprValue *subject, NodeState *state)
{
    char digits[NUMBER_TEXT_BYTES];
    buffer_set(&state->text, text_of(subject, digits));
    const bool matches = regex_match(state->regex, buffer_slice(&state->text), fields->place);
    if (regex_names(state->regex)->count == 0)
        return number_or_missing(matches);
    return matches ? string_value(regex_group(state->regex, 0)) : missing_value;
}

static ExprValue call_convert(const Fields *fields, const ExprValue *value, Slice unit,
                              NodeState *state)
{
    if (value->type != EXPR_NUMBER)
        die_not_number(fields, value->text);
    bool is_new = false;
    Unit *from = keyset_insert(&state->sources, &unit, &is_new);
    if (is_new) {
        *from = unit_parse(*keyset_key(&state->sources, state->sources.count - 1));
        if (!unit_fits(state->to, *from))
            die_at(fields->place, "the unit %s cannot be converted to %s", quoted(unit),
                   quoted(state->to.cell));
    }
    return number_or_missing(unit_convert(value->number, *from, state->to));
}

/* Evaluating */

/* NOLINTBEGIN(misc-no-recursion): no deeper than MAX_FIELD_NODES */
static void evaluate(Fields *fields, ExprId id);

const ExprValue *fields_value(Fields *fields, ExprId id)
{
    const NodeState *state = &fields->states[id];
    if (state->computed < (state->varies ? fields->item_time : fields->record_time))
        evaluate(fields, id);
    return &fields->values[id];
}

static ExprValue call_pairs(Fields *fields, const ExprNode *node, Buffer *text)
{
    char digits[NUMBER_TEXT_BYTES];
    text->size = 0;
    for (size_t i = 0; i < node->op->arity; i++) {
        const JsonField *field = field_of(fields, node->operands[i]);
        if (field)
            add_pairs(fields, field, text);
        else
            add_word(text, text_of(fields_value(fields, node->operands[i]), digits));
    }
    return string_value(buffer_slice(text));
}

/* The functions that give a missing value if an operand is missing. */
static ExprValue call_strict(Fields *fields, const ExprNode *node, NodeState *state)
{
    char digits[NUMBER_TEXT_BYTES];
    const ExprValue *a = fields_value(fields, node->operands[0]);
    const ExprValue *b = fields_value(fields, node->operands[1]);
    if (a->type == EXPR_MISSING || b->type == EXPR_MISSING)
        return missing_value;
    if (is_call(node, CALL_CONVERT))
        return call_convert(fields, a, text_of(b, digits), state);
    if (is_call(node, CALL_MATCH))
        return call_match(fields, a, state);
    buffer_set(&state->text, text_of(a, digits));
    buffer_add(&state->text, text_of(b, digits));
    return string_value(buffer_slice(&state->text));
}

static ExprValue call_function(Fields *fields, const ExprNode *node, NodeState *state)
{
    const ExprId a = node->operands[0], b = node->operands[1];
    switch ((Call)(node->op - functions)) {
    case CALL_FIRST:
        return *fields_value(fields, fields_value(fields, a)->type == EXPR_MISSING ? b : a);
    case CALL_HAS:
        return number_or_missing(field_of(fields, a)
                                     ? has_path(fields, field_of(fields, a))
                                     : fields_value(fields, a)->type != EXPR_MISSING);
    case CALL_STAT:
        return call_stat(fields, field_of(fields, b), &state->stats);
    case CALL_PAIRS_OF_ONE:
    case CALL_PAIRS:
        return call_pairs(fields, node, &state->text);
    case CALL_KEY:
        return call_key(fields, fields->values[a].number);
    default: /* changed() never comes here, because fields_set_record() has set it */
        return call_strict(fields, node, state);
    }
}

static ExprValue compute_operation(Fields *fields, const ExprNode *node)
{
    const ExprId *operands = node->operands;
    if (node->op->precedence == PRECEDENCE_CONDITION) {
        const ExprValue *condition = fields_value(fields, operands[1]);
        if (condition->type == EXPR_NUMBER)
            return *fields_value(fields, condition->number != 0 ? operands[0] : operands[2]);
    } else {
        for (size_t i = 0; i < node->op->arity; i++)
            fields_value(fields, operands[i]);
    }
    ExprValue value;
    expr_compute(&fields->graph, node, fields->values, &value);
    if (value.type == EXPR_TYPE_ERROR)
        die_not_number(fields, value.text);
    return value;
}

static void evaluate(Fields *fields, ExprId id)
{
    const ExprNode *node = expr_node(&fields->graph, id);
    NodeState *state = &fields->states[id];
    if (!node->op)
        fields->values[id] = read_path(fields, field_of(fields, id), state);
    else if (node->op->compute)
        fields->values[id] = compute_operation(fields, node);
    else
        fields->values[id] = call_function(fields, node, state);
    state->computed = fields->item_time;
}
/* NOLINTEND(misc-no-recursion) */

void fields_rewind(Fields *fields)
{
    fields->item = 0;
    fields->has_next_item = false;
    fields->item_time++;
}

bool fields_next_item(Fields *fields)
{
    const size_t next = fields->has_next_item ? fields->item + 1 : 0;
    fields_rewind(fields);
    fields->item = next;
    return next > 0;
}

void fields_set_record(Fields *fields, const JsonNode *record, Place place, bool is_first)
{
    fields->record = record;
    fields->place = place;
    fields->record_time = ++fields->item_time;
    if (!record->is_repeat)
        fields->tree_time = fields->record_time;
    fields_rewind(fields);
    for (size_t i = 0; i < fields->changed_call_count; i++) {
        char digits[NUMBER_TEXT_BYTES];
        const ExprId id = fields->changed_calls[i],
                     operand = expr_node(&fields->graph, id)->operands[0];
        NodeState *state = &fields->states[id];
        const Slice text = text_of(fields_value(fields, operand), digits);
        const bool has_changed = is_first || !slice_equal(text, buffer_slice(&state->text));
        if (has_changed)
            buffer_set(&state->text, text);
        fields->values[id] = number_or_missing(has_changed);
        state->computed = fields->item_time;
    }
    fields_rewind(fields);
}

bool fields_is_never_found(const Fields *fields, ExprId id)
{
    return field_of(fields, id) && fields->record_time && !fields->states[id].was_found;
}
