/* Map: one expression over arrays and numbers, as one kernel. */
#ifndef FERRY_MAP_H
#define FERRY_MAP_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef struct ferry_map_options {
    uint32_t struct_size;
    uint32_t reserved;
} ferry_map_options;

/* Sets each element of `out` to the expression's value, converted to its type:
 *
 *     ferry_map(q, z, "a*x + y", FERRY_INPUTS("a, x, y", 2.0, x, y), NULL);
 *
 * The arrays are broadcast to the shape of `out`, which may be the very same view as any of them.
 * Arrays are of integers or reals. An expression is compiled once, whatever the numbers' values. */
ferry_status ferry_map(ferry_queue *queue, ferry_array out, const char *expression,
                       ferry_inputs inputs, const ferry_map_options *options);

/* Checks an expression, and gives its own type and the shape that its arrays broadcast to. Either
 * pointer may be NULL. */
ferry_status ferry_expression_describe(const char *expression, ferry_inputs inputs,
                                       ferry_type *type, ferry_shape *shape);

FERRY_END_

#endif
