/* The result of a reduction, which is printed or saved. */
#ifndef CLI_OPS_TOTALS_H
#define CLI_OPS_TOTALS_H

#include "ops/task.h"

/* task_prepare(), and also refuses --axis without -o. */
cli_result totals_prepare(op_task *task);

/* Makes the task's first result, for reducing an array of this shape. */
cli_result totals_allocate(op_task *task, ferry_array in, ferry_type type,
                           ferry_reduce_options *options);

/* Takes the op's status, and prints the result if it is not saved. */
cli_result totals_report(op_task *task, ferry_status status);

#define TOTALS_HELP                                                                                \
    "  --axis N          reduce only this axis; it may be repeated, and needs -o\n"                \
    "  -o FILE           save the result, and print nothing; - is standard output\n"

#endif
