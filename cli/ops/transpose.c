/* ferry transpose */
#include "ops/task.h"

#include <inttypes.h>

static cli_result work(op_task *task) {
    ferry_transpose_options options = FERRY_INIT(ferry_transpose_options, .reserved = 0);
    ferry_array in;

    cli_result result = task_prepare(task);
    if (!result) result = task_read(task, task->words.operands[0], &in);
    if (!result) result = words_axes(&task->words, in, &options.order);
    if (result) return result;
    if (options.order.ndim && options.order.ndim != in.ndim)
        return cli_fail("--axes names %" PRId64 " of the input's %d axes; give each once",
                        options.order.ndim, in.ndim);

    ferry_array view =
        options.order.ndim ? ferry_view_permute(in, options.order) : ferry_view_transpose(in);
    result = task_allocate(task, in.type, ferry_array_shape(view), &task->results[0]);
    if (!result) result = task_start(task);
    if (result) return result;
    return task_check(ferry_transpose(task->queue, task->results[0], in, &options));
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {FROM_ONE_INPUT(1), .options = TAKES(OPTION_AXES)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_transpose = {
    "transpose",
    "Reorder an array's axes.",
    "IN -o OUT [OPTION...]\n\n"
    "  -o OUT            the result; - is standard output\n"
    "  --axes LIST       the input's axes in their new order, as 2,0,1; by default in reverse\n",
    run,
};
