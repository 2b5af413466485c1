/* ferry count */
#include "numbers.h"
#include "ops/totals.h"

static cli_result read_value(const char *text, ferry_type type, ferry_arg *value) {
    const char *rest = parse_number(text, type, value);

    if (rest && !*rest) return CLI_OK;
    if (type == FERRY_F64) return cli_misuse("\"%s\" is not a number", text);
    return cli_fail("%s has no exact value as %s", text, ferry_type_name(type));
}

static cli_result work(op_task *task) {
    const char *text = task->words.operands[0];
    ferry_reduce_options options;
    ferry_array in;
    ferry_arg value;

    cli_result result = read_value(text, FERRY_F64, &value);
    if (!result) result = totals_prepare(task);
    if (!result) result = task_read(task, task->words.operands[1], &in);
    if (!result) result = read_value(text, in.type, &value);
    if (!result) result = totals_allocate(task, in, FERRY_I64, &options);
    if (!result) result = task_start(task);
    if (result) return result;
    return totals_report(task,
                         ferry_count_with(task->queue, task->results[0], in, value, &options));
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {.operands = "VALUE and IN",
                                 .least_operands = 2,
                                 .most_operands = 2,
                                 .most_outputs = 1,
                                 .options = TAKES(OPTION_AXIS),
                                 .takes_minus = true};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_count = {
    "count",
    "Print how many elements equal a number.",
    "VALUE IN [OPTION...]\n\nVALUE may be negative, inf, or nan, which counts the "
    "NaNs.\n\n" TOTALS_HELP,
    run,
};
