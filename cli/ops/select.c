/* ferry select */
#include "ops/named.h"

static cli_result work(op_task *task) {
    named_values named;
    ferry_array in;
    ferry_array room;
    int64_t count = 0;

    cli_result result = task_prepare(task);
    if (!result) result = named_read_array(task, "x", task->words.operands[1], &in);
    if (!result) result = named_read(task, 2, &named);
    if (!result)
        result = task_allocate(task, in.type, FERRY_SHAPE(ferry_array_elements(in)), &room);
    if (!result) result = task_start(task);
    if (result) return result;

    ferry_status status = ferry_select(task->queue, room, FERRY_OUT(&count, 1), in,
                                       task->words.operands[0], named.inputs, NULL);
    task->results[0] = ferry_view_slice(room, 0, 0, count);
    return task_check(status);
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {.operands = "a predicate and IN",
                                 .least_operands = 2,
                                 .most_operands = ANY_NUMBER,
                                 .least_outputs = 1,
                                 .most_outputs = 1,
                                 .takes_minus = true};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_select = {
    "select",
    "Keep the elements for which a predicate holds.",
    "PREDICATE IN [NAME=VALUE...] -o OUT [OPTION...]\n\n"
    "  ferry select 'x > limit' in.npy limit=0.5 -o out.npy\n\n"
    "The predicate is an expression as for `ferry map`, in which `x` is the element.\n\n"
    "  -o OUT            the elements, in C order, on one axis; - is standard output\n",
    run,
};
