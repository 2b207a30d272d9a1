#include "operation.h"

#include <math.h>
#include <stdint.h>

static bool is_integer(double value)
{
    return value == trunc(value) && fabs(value) < 0x1p63;
}

/* It takes the sign of the divisor. */
static double modulo(double a, double b)
{
    const double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double floor_divide(double a, double b)
{
    return b == 0 || isinf(a) ? a / b : round((a - modulo(a, b)) / b);
}

/* Halves go to the even neighbour. */
static double round_to(double value, double places)
{
    const double scale = pow(10, fabs(places));
    if (places < 0)
        return nearbyint(value / scale) * scale;
    return isinf(value * scale) ? value : nearbyint(value * scale) / scale;
}

static inline __attribute__((always_inline)) double result_of(Operation operation, double a,
                                                              double b, double c)
{
    switch (operation) {
    case OP_TRUNCATE:
        return trunc(a);
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_FLOOR_DIVIDE:
        return floor_divide(a, b);
    case OP_MODULO:
        return modulo(a, b);
    case OP_POWER:
        return pow(a, b);
    case OP_ROUND:
        return round_to(a, b);
    case OP_LESSER:
        return a < b || isnan(a) ? a : b;
    case OP_GREATER:
        return a > b || isnan(a) ? a : b;
    case OP_EQUAL:
        return a == b;
    case OP_UNEQUAL:
        return a != b;
    case OP_BELOW:
        return a < b;
    case OP_AT_MOST:
        return a <= b;
    case OP_ABOVE:
        return a > b;
    case OP_AT_LEAST:
        return a >= b;
    case OP_BIT_AND:
        return is_integer(a) && is_integer(b) ? (double)((int64_t)a & (int64_t)b) : NAN;
    case OP_BIT_OR:
        return is_integer(a) && is_integer(b) ? (double)((int64_t)a | (int64_t)b) : NAN;
    case OP_AND:
        return a != 0 ? b : a;
    case OP_OR:
        return a != 0 ? a : b;
    case OP_CHOOSE:
        return b != 0 ? a : c;
    default:
        return NAN;
    }
}

double operate(Operation operation, double a, double b, double c)
{
    return result_of(operation, a, b, c);
}

static inline __attribute__((always_inline)) void results_of(Operation operation,
                                                             double *restrict results,
                                                             const double *a, const double *b,
                                                             const double *c)
{
    for (size_t row = 0; row < BATCH_ROWS; row++)
        results[row] = result_of(operation, a[row], b[row], c[row]);
}

/* The usual operations get loops of their own, which compilers turn into vector code. */
void operate_on_batch(Operation operation, double *restrict results, const double *a,
                      const double *b, const double *c)
{
    if (operation == OP_ADD)
        results_of(OP_ADD, results, a, b, c);
    else if (operation == OP_SUBTRACT)
        results_of(OP_SUBTRACT, results, a, b, c);
    else if (operation == OP_MULTIPLY)
        results_of(OP_MULTIPLY, results, a, b, c);
    else if (operation == OP_DIVIDE)
        results_of(OP_DIVIDE, results, a, b, c);
    else if (operation == OP_UNEQUAL)
        results_of(OP_UNEQUAL, results, a, b, c);
    else if (operation == OP_CHOOSE)
        results_of(OP_CHOOSE, results, a, b, c);
    else
        results_of(operation, results, a, b, c);
}
