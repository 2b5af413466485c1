/* ferry reduce */
#include "element.h"
#include "ops/totals.h"

enum { SUM, DOT, MIN, MAX, ARGMIN, ARGMAX };

static const char *const kinds[] = {"sum", "dot", "min", "max", "argmin", "argmax", NULL};

static cli_result check_words(const op_words *words, int kind) {
    if (words->operand_count != (kind == DOT ? 3 : 2))
        return cli_misuse("%s takes %s", kinds[kind], kind == DOT ? "two files" : "one file");
    if (words->type && kind != SUM && kind != DOT)
        return cli_misuse("--type is only for sum and dot");
    return CLI_OK;
}

static ferry_type result_type(int kind, ferry_type in) {
    if (kind == SUM || kind == DOT) return in == FERRY_F16 ? FERRY_F32 : sum_type(in);
    return kind == MIN || kind == MAX ? in : FERRY_I64;
}

/* The shape that two arrays broadcast to, if they do, in an array that is only good for that. */
static ferry_array joint_shape(ferry_array a, ferry_array b) {
    ferry_array joint = a.ndim >= b.ndim ? a : b;
    const ferry_array *other = a.ndim >= b.ndim ? &b : &a;

    for (int axis = 0; axis < other->ndim; axis++) {
        int64_t *length = &joint.shape[joint.ndim - other->ndim + axis];
        if (*length == 1) *length = other->shape[axis];
    }
    return joint;
}

static ferry_status reduce(const op_task *task, int kind, const ferry_array *in,
                           const ferry_reduce_options *options) {
    ferry_array out = task->results[0];

    switch (kind) {
    case SUM: return ferry_sum(task->queue, out, in[0], options);
    case DOT: return ferry_dot(task->queue, out, in[0], in[1], options);
    case MIN: return ferry_min(task->queue, out, in[0], options);
    case MAX: return ferry_max(task->queue, out, in[0], options);
    case ARGMIN: return ferry_argmin(task->queue, out, in[0], options);
    default: return ferry_argmax(task->queue, out, in[0], options);
    }
}

static cli_result work(op_task *task) {
    const op_words *words = &task->words;
    ferry_array in[2] = {0};
    ferry_reduce_options options;
    int kind = 0;

    cli_result result = words_choose(words->operands[0], kinds, &kind);
    if (!result) result = check_words(words, kind);
    if (!result) result = totals_prepare(task);
    if (!result) result = task_read(task, words->operands[1], &in[0]);
    if (!result && kind == DOT) result = task_read(task, words->operands[2], &in[1]);
    if (result) return result;

    ferry_type type = words->type ? words->type : result_type(kind, in[0].type);
    result = totals_allocate(task, joint_shape(in[0], in[1]), type, &options);
    if (!result) result = task_start(task);
    return result ? result : totals_report(task, reduce(task, kind, in, &options));
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {.operands = "sum|min|max|argmin|argmax IN, or dot A B",
                                 .least_operands = 2,
                                 .most_operands = 3,
                                 .most_outputs = 1,
                                 .options = TAKES(OPTION_AXIS) | TAKES(OPTION_TYPE)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_reduce = {
    "reduce",
    "Print an array's sum, its extreme, or where that is.",
    "sum|min|max|argmin|argmax IN [OPTION...]\n"
    "       ferry reduce dot A B [OPTION...]\n\n" TOTALS_HELP
    "  --type TYPE       the type to sum in; by default 64 bits for integers, and f32 for f16\n",
    run,
};
