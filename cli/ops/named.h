/* The NAME=VALUE operands that an expression refers to. */
#ifndef CLI_OPS_NAMED_H
#define CLI_OPS_NAMED_H

#include "ops/task.h"

enum { LONGEST_NAME = 63 };

/* `inputs` points into the rest, so this is not to be copied. */
typedef struct named_values {
    ferry_inputs inputs;
    bool has_array;
    char names[FERRY_MAX_INPUTS * (LONGEST_NAME + 1) + 1];
    ferry_arg values[FERRY_MAX_INPUTS];
    ferry_array arrays[FERRY_MAX_INPUTS];
} named_values;

/* Reads the task's operands from `first` on. A value is a number or a file. */
cli_result named_read(op_task *task, int first, named_values *named);

/* Reads a file for the expression, which is the task's first operand. `name` may run on into `=`.
 */
cli_result named_read_array(op_task *task, const char *name, const char *path, ferry_array *array);

/* How many of the first characters could be those of a name. */
size_t name_size(const char *text);

#endif
