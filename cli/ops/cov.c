/* ferry cov */
#include "ops/promote.h"

static cli_result work(op_task *task) {
    ferry_cov_options options =
        FERRY_INIT(ferry_cov_options, .biased = !!task->words.options[OPTION_BIASED],
                   .correlation = !!task->words.options[OPTION_CORRELATION]);
    ferry_array table;

    cli_result result = task_prepare(task);
    if (!result) result = task_read(task, task->words.operands[0], &table);
    if (result) return result;
    if (is_complex_type(table.type))
        return cli_fail("the input is %s, and must be real", ferry_type_name(table.type));
    if (table.ndim == 1) table = ferry_view_reshape(table, FERRY_SHAPE(table.shape[0], 1));
    if (table.ndim != 2)
        return cli_fail("the input has %d axes, and must be a table or one column", table.ndim);

    task->outputs[0].names = &task_last_input(task)->names;
    ferry_type type = promoted_type(promoted_type(table.type, table.type), FERRY_F32);
    result = task_promote(task, type, &table);
    if (!result)
        result = task_allocate(task, type, FERRY_SHAPE(table.shape[1], table.shape[1]),
                               &task->results[0]);
    if (!result) result = task_start(task);
    if (result) return result;
    return task_check(ferry_cov(task->queue, task->results[0], table, &options));
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {FROM_ONE_INPUT(1),
                                 .options = TAKES(OPTION_BIASED) | TAKES(OPTION_CORRELATION)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_cov = {
    "cov",
    "Find the covariance or correlation of a table's columns.",
    "IN -o OUT [OPTION...]\n\n"
    "Each row of IN is an observation. Integers are computed as f64, and f16 as f32.\n\n"
    "  -o OUT            the result; - is standard output\n"
    "  --correlation     Pearson's coefficients\n"
    "  --biased          divide by the number of rows, and not by one less\n",
    run,
};
