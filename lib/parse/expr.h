/*
 * Expressions in a small part of Python's syntax. They are compiled once into a graph, and the
 * graph is evaluated for each row:
 *
 *     ExprGraph graph = expr_graph_make();
 *     ExprId result = expr_compile(&graph, &scope, text, &error);
 *     ExprValue *values = expr_values_make(&graph);
 *     for each row: set values[id] of each input, call expr_evaluate(), read values[result]
 *
 * One graph can hold many expressions. Equal subexpressions are one node.
 */
#pragma once

#include "core/keyset.h"
#include "core/message.h"

enum {
    MAX_EXPR_DEPTH = 200, /* nested brackets and operators */
    MAX_EXPR_OPERANDS = 3,
    EXPR_BATCH_ROWS = 32,
};

/* Operators and functions */

/* Python's, from the loosest. */
typedef enum {
    PRECEDENCE_NONE, /* a function */
    PRECEDENCE_CONDITION,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_NOT,
    PRECEDENCE_COMPARISON,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_SIGN,
    PRECEDENCE_POWER,
} ExprPrecedence;

typedef double ExprBatch[EXPR_BATCH_ROWS];

/* An operator or a function. Several may have one name if their arities differ. */
typedef struct {
    const char *name;
    size_t arity;
    double (*compute)(const double *operands); /* NULL if the caller sets the node's value */
    ExprPrecedence precedence;
    bool is_variadic; /* f(a, b, c) means f(f(a, b), c) */
    /* Optional: a faster way to call `compute` for each row of a batch. */
    void (*compute_batch)(double *restrict results, const double *const *operands);
} ExprOperator;

/* Every operator and function of the language. */
extern const ExprOperator expr_operators[];
extern const size_t expr_operator_count;

/* The graph */

/* A node's number. Operands have lower numbers than the nodes that use them. */
typedef uint32_t ExprId;

/* The first node of every graph. Its value is always missing. */
enum { EXPR_MISSING_ID = 0 };

typedef enum {
    EXPR_NODE_MISSING,
    EXPR_NODE_NUMBER,
    EXPR_NODE_TEXT,
    EXPR_NODE_INPUT,
    EXPR_NODE_OPERATION,
} ExprNodeKind;

typedef struct {
    union {
        double number;
        uint64_t index; /* of an input or a text */
    };
    const ExprOperator *op; /* NULL unless the node is an operation */
    ExprNodeKind kind;
    ExprId operands[MAX_EXPR_OPERANDS]; /* EXPR_MISSING_ID beyond the arity */
} ExprNode;

/* Owns its nodes and texts. Only the first field is public. */
typedef struct {
    bool keeps_nan; /* NaN, as from 0/0, is a number that follows IEEE 754, and not missing */
    KeySet nodes, texts;
} ExprGraph;

ExprGraph expr_graph_make(void);
void expr_graph_release(ExprGraph *graph);

static inline size_t expr_node_count(const ExprGraph *graph)
{
    return graph->nodes.count;
}

/* The nodes move when one is added. */
static inline const ExprNode *expr_node(const ExprGraph *graph, size_t id)
{
    return keyset_payload(&graph->nodes, id);
}

ExprId expr_add_number(ExprGraph *graph, double number);
ExprId expr_add_text(ExprGraph *graph, Slice text);

/* A value that the caller supplies for each row. The caller chooses what `index` means. */
ExprId expr_add_input(ExprGraph *graph, uint64_t index);

/* Borrows `op`. An operation on constant numbers is computed at once, and gives a number. */
ExprId expr_add_operation(ExprGraph *graph, const ExprOperator *op, const ExprId *operands);

/* Compiling */

typedef struct ExprParser ExprParser;

/* For `${Time (ms)}`, `written` is all of that and `text` is `Time (ms)`. */
typedef struct {
    Slice written; /* name, $name or ${name} */
    Slice text;
} ExprName;

/* What a tool adds to the language. Only `resolve` is required. Everything is borrowed. */
typedef struct {
    /* Returns the node that a name stands for, usually an input, or else calls expr_fail(). */
    ExprId (*resolve)(void *context, ExprParser *parser, ExprName name);
    void *context;

    const ExprOperator *functions; /* the tool's own */
    size_t function_count;

    /* Called instead of expr_add_operation(), to check or rewrite each operation. */
    ExprId (*add_operation)(void *context, ExprParser *parser, const ExprOperator *op,
                            const ExprId *operands);

    /* For names in a syntax of the tool's own: the size of the one that starts `text`, or 0. */
    size_t (*name_size)(Slice text);
} ExprScope;

typedef struct {
    char message[400]; /* empty if there is no error */
    size_t position;   /* in bytes, from 1 */
} ExprError;

/* Adds an expression to the graph. After an error, it sets `error` and returns EXPR_MISSING_ID. */
ExprId expr_compile(ExprGraph *graph, const ExprScope *scope, Slice text, ExprError *error);

/*
 * The rest of this section is for a scope's callbacks.
 *
 * Both of these end the compilation and return EXPR_MISSING_ID. The first reports an error at the
 * name or operator being handled. The second reports that the next token is not what is `expected`.
 */
ExprId expr_fail(ExprParser *parser, const char *format, ...) PRINTF_LIKE(2);
ExprId expr_fail_expected(ExprParser *parser, const char *expected);

/* Compiles another text, such as a variable's definition, in the same scope. */
ExprId expr_include(ExprParser *parser, Slice text);

/* Returns the next token, which is empty at the end of the text. */
Slice expr_peek(const ExprParser *parser);

/* Skips the next token if it is `token`, and says whether it was. */
bool expr_accept(ExprParser *parser, Slice token);

/* Evaluating */

typedef enum {
    EXPR_MISSING,
    EXPR_NUMBER,
    EXPR_TEXT,       /* can be compared with other text, and chosen by `if` */
    EXPR_TYPE_ERROR, /* `text` was used where a number is needed */
} ExprType;

/*
 * `text` is borrowed from the graph or from an input. A number that is an input may keep its
 * spelling there: it is then compared with text as text, and `if` passes the spelling on.
 */
typedef struct {
    ExprType type;
    double number;
    Slice text;
} ExprValue;

/* Stores the value of a table's cell: a number, missing, or text. The value borrows the cell. */
void expr_read_cell(Slice cell, ExprValue *value);

/* A value for each node, to be freed by the caller. Constants are set, and the rest are missing. */
ExprValue *expr_values_make(const ExprGraph *graph);

/*
 * Computes every operation from the inputs in `values`. A type error or a missing value in an
 * operand becomes the result, unless it is in the branch that an `if` does not choose.
 */
void expr_evaluate(const ExprGraph *graph, ExprValue *values);

/* The same for one operation, whose operands are in `values`. Its `compute` is not NULL. */
void expr_compute(const ExprGraph *graph, const ExprNode *node, const ExprValue *values,
                  ExprValue *result);

/* Computes one operation for a batch of rows of numbers. `batches` has a batch for each node. */
void expr_evaluate_batch(const ExprGraph *graph, ExprId id, ExprBatch *batches);
