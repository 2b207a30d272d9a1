/* The operators and functions of expressions, the graph, and its evaluation. */
#include "parse/expr.h"

#include <math.h>

#include "core/memory.h"
#include "value/number.h"

/* Arithmetic is Python's, in doubles. `x` holds the operands. */

static double add(const double *x)
{
    return x[0] + x[1];
}

static double subtract(const double *x)
{
    return x[0] - x[1];
}

static double multiply(const double *x)
{
    return x[0] * x[1];
}

static double divide(const double *x)
{
    return x[0] / x[1];
}

static double negate(const double *x)
{
    return -x[0];
}

/* The result has the sign of the divisor. */
static double modulo(const double *x)
{
    const double rest = fmod(x[0], x[1]);
    return rest != 0 && (rest < 0) != (x[1] < 0) ? rest + x[1] : rest;
}

static double floor_divide(const double *x)
{
    return x[1] == 0 || isinf(x[0]) ? x[0] / x[1] : round((x[0] - modulo(x)) / x[1]);
}

static double power(const double *x)
{
    return pow(x[0], x[1]);
}

static double equal(const double *x)
{
    return x[0] == x[1];
}

static double not_equal(const double *x)
{
    return x[0] != x[1];
}

static double less(const double *x)
{
    return x[0] < x[1];
}

static double less_or_equal(const double *x)
{
    return x[0] <= x[1];
}

static double greater(const double *x)
{
    return x[0] > x[1];
}

static double greater_or_equal(const double *x)
{
    return x[0] >= x[1];
}

static bool is_integer(double value)
{
    return value == trunc(value) && fabs(value) < 0x1p63;
}

static double bit_and(const double *x)
{
    return is_integer(x[0]) && is_integer(x[1]) ? (double)((int64_t)x[0] & (int64_t)x[1]) : NAN;
}

static double bit_or(const double *x)
{
    return is_integer(x[0]) && is_integer(x[1]) ? (double)((int64_t)x[0] | (int64_t)x[1]) : NAN;
}

static double logical_and(const double *x)
{
    return x[0] != 0 ? x[1] : x[0];
}

static double logical_or(const double *x)
{
    return x[0] != 0 ? x[0] : x[1];
}

static double logical_not(const double *x)
{
    return x[0] == 0;
}

/* x[0] if x[1] else x[2] */
static double choose(const double *x)
{
    return x[1] != 0 ? x[0] : x[2];
}

/* Unlike fmin() and fmax(), these two give NaN if either operand is NaN. */
static double minimum(const double *x)
{
    return x[0] < x[1] || isnan(x[0]) ? x[0] : x[1];
}

static double maximum(const double *x)
{
    return x[0] > x[1] || isnan(x[0]) ? x[0] : x[1];
}

static double to_integer(const double *x)
{
    return trunc(x[0]);
}

static double absolute(const double *x)
{
    return fabs(x[0]);
}

static double round_down(const double *x)
{
    return floor(x[0]);
}

static double round_up(const double *x)
{
    return ceil(x[0]);
}

static double square_root(const double *x)
{
    return sqrt(x[0]);
}

static double logarithm(const double *x)
{
    return log(x[0]);
}

static double logarithm_to_base(const double *x)
{
    return log(x[0]) / log(x[1]);
}

static double binary_logarithm(const double *x)
{
    return log2(x[0]);
}

static double exponential(const double *x)
{
    return exp(x[0]);
}

/* All three ways to round take a half to the even neighbour. */
static double round_whole(const double *x)
{
    return nearbyint(x[0]);
}

/* As NumPy does: the product 0.15 * 10 is exactly 1.5, so 0.15 becomes 0.2. */
static double round_scaled(const double *x)
{
    const double value = x[0], places = x[1], scale = pow(10, fabs(places));
    if (places < 0)
        return nearbyint(value / scale) * scale;
    return isinf(value * scale) ? value : nearbyint(value * scale) / scale;
}

/* As Python does: the double nearest to 0.15 is below it, so it becomes 0.1. */
static double round_exactly(const double *x)
{
    const double scale = pow(10, x[1]), scaled = x[0] * scale, lost = fma(x[0], scale, -scaled);
    if (x[1] < 0 || fabs(scaled - trunc(scaled)) != 0.5 || lost == 0)
        return round_scaled(x);
    return (lost > 0 ? ceil(scaled) : floor(scaled)) / scale;
}

static inline __attribute__((always_inline)) void compute_rows(double (*compute)(const double *),
                                                               double *restrict results,
                                                               const double *const *operands)
{
    const double *a = operands[0], *b = operands[1], *c = operands[2];
    for (size_t row = 0; row < EXPR_BATCH_ROWS; row++)
        results[row] = compute((const double[]){a[row], b[row], c[row]});
}

/* A common operator gets its own loop, which the compiler turns into vector code. */
#define DEFINE_BATCH(compute)                                                                      \
    static void compute##_batch(double *restrict results, const double *const *operands)           \
    {                                                                                              \
        compute_rows(compute, results, operands);                                                  \
    }

DEFINE_BATCH(add)
DEFINE_BATCH(subtract)
DEFINE_BATCH(multiply)
DEFINE_BATCH(divide)
DEFINE_BATCH(not_equal)
DEFINE_BATCH(choose)
DEFINE_BATCH(to_integer)

const ExprOperator expr_operators[] = {
    {"+", 2, add, PRECEDENCE_SUM, .compute_batch = add_batch},
    {"-", 2, subtract, PRECEDENCE_SUM, .compute_batch = subtract_batch},
    {"*", 2, multiply, PRECEDENCE_PRODUCT, .compute_batch = multiply_batch},
    {"/", 2, divide, PRECEDENCE_PRODUCT, .compute_batch = divide_batch},
    {"//", 2, floor_divide, .precedence = PRECEDENCE_PRODUCT},
    {"%", 2, modulo, .precedence = PRECEDENCE_PRODUCT},
    {"**", 2, power, .precedence = PRECEDENCE_POWER},
    {"-", 1, negate, .precedence = PRECEDENCE_SIGN},
    {"==", 2, equal, .precedence = PRECEDENCE_COMPARISON},
    {"!=", 2, not_equal, PRECEDENCE_COMPARISON, .compute_batch = not_equal_batch},
    {"<", 2, less, .precedence = PRECEDENCE_COMPARISON},
    {"<=", 2, less_or_equal, .precedence = PRECEDENCE_COMPARISON},
    {">", 2, greater, .precedence = PRECEDENCE_COMPARISON},
    {">=", 2, greater_or_equal, .precedence = PRECEDENCE_COMPARISON},
    {"&", 2, bit_and, .precedence = PRECEDENCE_BIT_AND},
    {"|", 2, bit_or, .precedence = PRECEDENCE_BIT_OR},
    {"and", 2, logical_and, .precedence = PRECEDENCE_AND},
    {"or", 2, logical_or, .precedence = PRECEDENCE_OR},
    {"not", 1, logical_not, .precedence = PRECEDENCE_NOT},
    {"if", 3, choose, PRECEDENCE_CONDITION, .compute_batch = choose_batch},

    {"abs", 1, .compute = absolute},
    {"min", 2, .compute = minimum, .is_variadic = true},
    {"max", 2, .compute = maximum, .is_variadic = true},
    {"round", 1, .compute = round_whole},
    {"round", 2, .compute = round_exactly},
    {"floor", 1, .compute = round_down},
    {"ceil", 1, .compute = round_up},
    {"sqrt", 1, .compute = square_root},
    {"log", 1, .compute = logarithm},
    {"log", 2, .compute = logarithm_to_base},
    {"log2", 1, .compute = binary_logarithm},
    {"exp", 1, .compute = exponential},

    /* The names in AMD's metric panels. */
    {"MIN", 2, .compute = minimum, .is_variadic = true},
    {"MAX", 2, .compute = maximum, .is_variadic = true},
    {"MOD", 2, .compute = modulo},
    {"ROUND", 1, .compute = round_whole},
    {"ROUND", 2, .compute = round_scaled},
    {"TO_INT", 1, .compute = to_integer, .compute_batch = to_integer_batch},
};

const size_t expr_operator_count = COUNT_OF(expr_operators);

/* A node's bytes are its key. There is no padding before the end of its last field. */
static ExprId add_node(ExprGraph *graph, ExprNode node)
{
    const Slice key = {(const char *)&node, offsetof(ExprNode, operands) + sizeof node.operands};
    const size_t id = keyset_add(&graph->nodes, &key);
    ExprNode *stored = keyset_payload(&graph->nodes, id);
    *stored = node;
    return (ExprId)id;
}

ExprGraph expr_graph_make(void)
{
    ExprGraph graph = {.nodes = {.width = 1, .payload_size = sizeof(ExprNode)}, .texts.width = 1};
    add_node(&graph, (ExprNode){.kind = EXPR_NODE_MISSING});
    return graph;
}

void expr_graph_release(ExprGraph *graph)
{
    keyset_release(&graph->nodes);
    keyset_release(&graph->texts);
}

ExprId expr_add_number(ExprGraph *graph, double number)
{
    if (isnan(number) && !graph->keeps_nan)
        return EXPR_MISSING_ID;
    return add_node(graph, (ExprNode){.kind = EXPR_NODE_NUMBER, .number = number});
}

ExprId expr_add_text(ExprGraph *graph, Slice text)
{
    const size_t index = keyset_add(&graph->texts, &text);
    return add_node(graph, (ExprNode){.kind = EXPR_NODE_TEXT, .index = index});
}

ExprId expr_add_input(ExprGraph *graph, uint64_t index)
{
    return add_node(graph, (ExprNode){.kind = EXPR_NODE_INPUT, .index = index});
}

ExprId expr_add_operation(ExprGraph *graph, const ExprOperator *op, const ExprId *operands)
{
    ExprNode node = {.kind = EXPR_NODE_OPERATION, .op = op};
    double numbers[MAX_EXPR_OPERANDS] = {0};
    bool is_constant = op->compute != NULL;
    for (size_t i = 0; i < op->arity; i++) {
        const ExprNode *operand = expr_node(graph, operands[i]);
        node.operands[i] = operands[i];
        if (operand->kind == EXPR_NODE_NUMBER)
            numbers[i] = operand->number;
        else
            is_constant = false;
    }
    return is_constant ? expr_add_number(graph, op->compute(numbers)) : add_node(graph, node);
}

static ExprValue number_result(double number)
{
    return (ExprValue){EXPR_NUMBER, .number = number};
}

void expr_read_cell(Slice cell, ExprValue *value)
{
    value->type = EXPR_NUMBER;
    value->text = cell;
    if (!number_parse(cell, &value->number) && !number_parse(slice_trim(cell), &value->number))
        value->type = number_is_missing(slice_trim(cell)) ? EXPR_MISSING : EXPR_TEXT;
}

ExprValue *expr_values_make(const ExprGraph *graph)
{
    ExprValue *values = allocate(expr_node_count(graph), sizeof *values);
    for (size_t id = 0; id < expr_node_count(graph); id++) {
        const ExprNode *node = expr_node(graph, id);
        if (node->kind == EXPR_NODE_NUMBER)
            values[id] = number_result(node->number);
        else if (node->kind == EXPR_NODE_TEXT)
            values[id] = (ExprValue){EXPR_TEXT, .text = *keyset_key(&graph->texts, node->index)};
    }
    return values;
}

/* The result of an operation that needs numbers, when one of these operands is not a number. */
static ExprValue failed_result(const ExprId *operands, size_t count, const ExprValue *values)
{
    for (size_t i = 0; i < count; i++) {
        const ExprValue *operand = &values[operands[i]];
        if (operand->type == EXPR_TEXT || operand->type == EXPR_TYPE_ERROR)
            return (ExprValue){EXPR_TYPE_ERROR, .text = operand->text};
    }
    return (ExprValue){.type = EXPR_MISSING};
}

/* Text is compared in byte order. A computed number is never equal to text, and has no order. */
static ExprValue compare_mixed(const ExprNode *node, const ExprValue *values)
{
    const ExprValue *a = &values[node->operands[0]], *b = &values[node->operands[1]];
    const ExprOperator *op = node->op;
    if (a->type == EXPR_TYPE_ERROR || b->type == EXPR_TYPE_ERROR)
        return a->type == EXPR_TYPE_ERROR ? *a : *b;
    if (a->type == EXPR_MISSING || b->type == EXPR_MISSING)
        return (ExprValue){.type = EXPR_MISSING};
    if (a->text.data && b->text.data)
        return number_result(op->compute((const double[]){slice_compare(a->text, b->text), 0}));
    if (op->compute == equal || op->compute == not_equal)
        return number_result(op->compute == not_equal);
    return failed_result(node->operands, op->arity, values);
}

/* Computes an `if`, or an operation of which some operand is not a number. */
static ExprValue compute_mixed(const ExprNode *node, const ExprValue *values)
{
    const ExprId *operands = node->operands;
    if (node->op->precedence == PRECEDENCE_COMPARISON)
        return compare_mixed(node, values);
    if (node->op->precedence != PRECEDENCE_CONDITION)
        return failed_result(operands, node->op->arity, values);
    const ExprValue *condition = &values[operands[1]];
    if (condition->type != EXPR_NUMBER)
        return failed_result(&operands[1], 1, values);
    return values[condition->number != 0 ? operands[0] : operands[2]];
}

/* The result is stored in place, because a copy of a struct that was just written is slow. */
void expr_compute(const ExprGraph *graph, const ExprNode *node, const ExprValue *values,
                  ExprValue *result)
{
    double numbers[MAX_EXPR_OPERANDS];
    size_t i = 0;
    for (; i < node->op->arity && values[node->operands[i]].type == EXPR_NUMBER; i++)
        numbers[i] = values[node->operands[i]].number;
    if (i < node->op->arity || node->op->precedence == PRECEDENCE_CONDITION) {
        *result = compute_mixed(node, values);
        return;
    }
    result->number = node->op->compute(numbers);
    result->type = isnan(result->number) && !graph->keeps_nan ? EXPR_MISSING : EXPR_NUMBER;
    result->text = (Slice){0};
}

__attribute__((flatten)) void expr_evaluate(const ExprGraph *graph, ExprValue *values)
{
    const ExprNode *nodes = expr_node(graph, 0);
    const size_t count = expr_node_count(graph);
    for (size_t id = 0; id < count; id++)
        if (nodes[id].op && nodes[id].op->compute)
            expr_compute(graph, &nodes[id], values, &values[id]);
}

void expr_evaluate_batch(const ExprGraph *graph, ExprId id, ExprBatch *batches)
{
    const ExprNode *node = expr_node(graph, id);
    const double *const operands[] = {batches[node->operands[0]], batches[node->operands[1]],
                                      batches[node->operands[2]]};
    if (node->op->compute_batch)
        node->op->compute_batch(batches[id], operands);
    else
        compute_rows(node->op->compute, batches[id], operands);
}
