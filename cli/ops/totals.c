#include "ops/totals.h"

#include "element.h"

#include <stdio.h>

cli_result totals_prepare(op_task *task) {
    if (task->words.axes.ndim && !task->words.output_count)
        return cli_misuse("--axis gives an array, so name a file for it with -o");
    return task_prepare(task);
}

cli_result totals_allocate(op_task *task, ferry_array in, ferry_type type,
                           ferry_reduce_options *options) {
    ferry_shape axes;
    ferry_shape kept = {0};

    cli_result result = words_axes(&task->words, in, &axes);
    if (result) return result;

    *options = FERRY_INIT(ferry_reduce_options, .axes = 0);
    for (int i = 0; i < axes.ndim; i++)
        options->axes |= FERRY_AXIS(axes.lengths[i]);
    for (int axis = 0; axes.ndim && axis < in.ndim; axis++) {
        if (!(options->axes & FERRY_AXIS(axis))) kept.lengths[kept.ndim++] = in.shape[axis];
    }
    return task_allocate(task, type, kept, &task->results[0]);
}

cli_result totals_report(op_task *task, ferry_status status) {
    if (status || task->output_count) return task_check(status);
    cli_stage(NULL);
    puts(element_format(task->results[0].data, task->results[0].type).text);
    return CLI_OK;
}
