/* ferry haar and ferry wht */
#include "numbers.h"
#include "ops/promote.h"

typedef struct request {
    ferry_array in;
    uint32_t inverse;
    uint32_t axes;
} request;

/* Reads the input as f32 or f64, makes room for the result, and starts. */
static cli_result prepare(op_task *task, request *asked) {
    const op_words *words = &task->words;
    ferry_shape axes;

    if (words->axes.ndim > 1) return cli_misuse("this transform runs along one axis");
    if (words->type && words->type != FERRY_F32 && words->type != FERRY_F64)
        return cli_misuse("--type is f32 or f64 for this transform");
    cli_result result = task_prepare(task);
    if (!result) result = task_read(task, words->operands[0], &asked->in);
    if (!result) result = words_axes(words, asked->in, &axes);
    if (result) return result;

    ferry_type type = promoted_type(promoted_type(asked->in.type, asked->in.type), FERRY_F32);
    if (is_complex_type(type))
        return cli_fail("%s is %s, and must be of integers or reals", words->operands[0],
                        ferry_type_name(type));
    if (words->type) type = words->type;
    asked->inverse = words->options[OPTION_INVERSE] != NULL;
    asked->axes = axes.ndim ? FERRY_AXIS(axes.lengths[0]) : 0;

    result = task_promote(task, type, &asked->in);
    if (!result) result = task_allocate(task, type, ferry_array_shape(asked->in), task->results);
    return result ? result : task_start(task);
}

static cli_result read_levels(const char *text, uint32_t *levels) {
    enum { MOST_LEVELS = 62 };
    ferry_shape given;

    if (!parse_lengths(text, &given) || given.ndim != 1 || given.lengths[0] < 1 ||
        given.lengths[0] > MOST_LEVELS)
        return cli_misuse("--levels takes a number from 1 to %d, not \"%s\"", MOST_LEVELS, text);
    *levels = (uint32_t)given.lengths[0];
    return CLI_OK;
}

static cli_result work_haar(op_task *task) {
    const char *given = task->words.options[OPTION_LEVELS];
    uint32_t levels = 0;
    request asked = {0};

    cli_result result = given ? read_levels(given, &levels) : CLI_OK;
    if (!result) result = prepare(task, &asked);
    if (result) return result;

    ferry_haar_options options = FERRY_INIT(ferry_haar_options, .inverse = asked.inverse,
                                            .axes = asked.axes, .levels = levels);
    return task_check(ferry_haar(task->queue, task->results[0], asked.in, &options));
}

static cli_result work_wht(op_task *task) {
    request asked = {0};

    cli_result result = prepare(task, &asked);
    if (result) return result;

    ferry_wht_options options =
        FERRY_INIT(ferry_wht_options, .inverse = asked.inverse, .axes = asked.axes);
    return task_check(ferry_wht(task->queue, task->results[0], asked.in, &options));
}

static op_form form_with(unsigned options) {
    return (op_form){FROM_ONE_INPUT(1), .options = TAKES(OPTION_INVERSE) | TAKES(OPTION_AXIS) |
                                                   TAKES(OPTION_TYPE) | options};
}

static cli_result run_haar(int argc, char **argv) {
    op_form form = form_with(TAKES(OPTION_LEVELS));
    return task_main(argc, argv, &form, work_haar);
}

static cli_result run_wht(int argc, char **argv) {
    op_form form = form_with(0);
    return task_main(argc, argv, &form, work_wht);
}

#define SHARED_HELP                                                                                \
    "  --axis N          the axis to run along; the last by default\n"                             \
    "  --type TYPE       f32 or f64; by default f64 for integers and f32 for f16\n"

const cli_command cli_haar = {
    "haar",
    "Compute the Haar wavelet transform, as PyWavelets' wavedec.",
    "IN -o OUT [OPTION...]\n\n"
    "The result has the approximation, then the details from the coarsest to the finest.\n\n"
    "  -o OUT            the result; - is standard output\n"
    "  --inverse         rebuild the signal from its coefficients\n"
    "  --levels N        stop after N levels, for a length that is a multiple of 2^N;\n"
    "                    by default all, for a length that is a power of two\n" SHARED_HELP,
    run_haar,
};

const cli_command cli_wht = {
    "wht",
    "Compute the Walsh-Hadamard transform, in natural order and unscaled.",
    "IN -o OUT [OPTION...]\n\n"
    "The length is a power of two.\n\n"
    "  -o OUT            the result; - is standard output\n"
    "  --inverse         the same, divided by the length\n" SHARED_HELP,
    run_wht,
};
