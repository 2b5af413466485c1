/* ferry scan */
#include "element.h"
#include "ops/task.h"

static cli_result work(op_task *task) {
    const op_words *words = &task->words;
    ferry_array in;
    ferry_shape axes;

    if (words->axes.ndim > 1) return cli_misuse("a scan runs along one axis");
    cli_result result = task_prepare(task);
    if (!result) result = task_read(task, words->operands[0], &in);
    if (!result) result = words_axes(words, in, &axes);
    if (result) return result;

    ferry_scan_options options =
        FERRY_INIT(ferry_scan_options, .exclusive = words->options[OPTION_EXCLUSIVE] != NULL,
                   .axes = axes.ndim ? FERRY_AXIS(axes.lengths[0]) : 0);
    ferry_shape shape = axes.ndim ? ferry_array_shape(in) : FERRY_SHAPE(ferry_array_elements(in));
    ferry_type type = words->type ? words->type : sum_type(in.type);

    result = task_allocate(task, type, shape, &task->results[0]);
    if (!result) result = task_start(task);
    return result ? result : task_check(ferry_scan(task->queue, task->results[0], in, &options));
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {FROM_ONE_INPUT(1), .options = TAKES(OPTION_EXCLUSIVE) |
                                                               TAKES(OPTION_AXIS) |
                                                               TAKES(OPTION_TYPE)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_scan = {
    "scan",
    "Compute running sums, as NumPy's cumsum.",
    "IN -o OUT [OPTION...]\n\n"
    "  -o OUT            the sums; - is standard output\n"
    "  --exclusive       leave each element out of its own sum, so that the first is zero\n"
    "  --axis N          run along one axis; by default over all elements, flattened\n"
    "  --type TYPE       the type to sum in; by default 64 bits for integers\n",
    run,
};
