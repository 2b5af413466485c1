/* Users' expressions: parsed, checked and typed here, and written out as OpenCL C in which nothing
 * is left to a driver's choice. The language is in docs/expressions.md. */
#ifndef FY_OPS_EXPRESSION_H
#define FY_OPS_EXPRESSION_H

#include "base/text.h"

#include <ferry/op.h>

enum { FY_MOST_NUMBERS = 2 * FERRY_MAX_INPUTS, FY_NAME_ROOM = 64 };

typedef struct fy_variable {
    char name[FY_NAME_ROOM]; /* "" for an array that the expression cannot name */
    ferry_type type;         /* of an array's elements; 0 for a number */
    ferry_arg value;         /* the number, or the array */
} fy_variable;

/* The names that an expression may use. */
typedef struct fy_scope {
    fy_variable variables[FERRY_MAX_INPUTS + 1];
    int count;
    bool has_position; /* `i` is the element's position, unless a variable has that name */
    bool has_f64;      /* the device's */
} fy_scope;

/* Appends the inputs to the scope. It checks the names, and that each value is a number or an array
 * of integers or reals. The arrays must be valid. */
ferry_status fy_scope_add_inputs(fy_scope *scope, ferry_inputs inputs);

/* The shape that the scope's arrays broadcast to; no axes if it has none. */
ferry_status fy_scope_shape(const fy_scope *scope, ferry_shape *shape);

/* Start from {0}, and free `source`. The source depends on the numbers' types, and not on their
 * values. */
typedef struct fy_formula {
    fy_text source;
    ferry_type type; /* the expression's own */
    bool uses_position;
    int number_count;
    uint64_t numbers[FY_MOST_NUMBERS];
} fy_formula;

/* Writes the function
 *
 *     INLINE R FUNCTION(const ulong *numbers, long position, T0 v0, T1 v1, ...)
 *
 * with one `v` for each array of the scope, in order, as fy_c_type() of its type. R is fy_c_type()
 * of `result`, to which the value is converted. With a `result` of 0, R is an int that says whether
 * the value is not zero. It defines nothing else, so several formulas fit one program.
 *
 * A mistake is FERRY_ERROR_INVALID, and its message shows the place in `text`. */
ferry_status fy_formula_write(fy_formula *formula, const char *function, const char *text,
                              const fy_scope *scope, ferry_type result);

#endif
