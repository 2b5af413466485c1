/* Single elements of host arrays. */
#ifndef CLI_OPS_ELEMENT_H
#define CLI_OPS_ELEMENT_H

#include "command.h"

/* An array's first element, which is an integer or a real. */
double element_value(ferry_array array);
double element_at(const void *bytes, ferry_type type);

/* Prints that element, or a complex one, on a line, in the fewest digits that give it back. */
void element_print(ferry_array array);

/* The type that NumPy sums in: 64 bits for integers, and otherwise the same. */
ferry_type sum_type(ferry_type type);

#endif
