/* ferry fft */
#include "numbers.h"
#include "ops/promote.h"

#include <inttypes.h>

enum { MOST_AXES = 3 };

typedef struct request {
    ferry_fft_options options;
    bool is_real;
    int64_t length; /* of a real output; 0 if it was not given */
    int last_axis;
} request;

static cli_result read_options(const op_words *words, request *wanted) {
    static const char *const norms[] = {[FERRY_NORM_BACKWARD] = "backward",
                                        [FERRY_NORM_ORTHO] = "ortho",
                                        [FERRY_NORM_FORWARD] = "forward",
                                        NULL};
    const char *length = words->options[OPTION_LENGTH];
    ferry_shape lengths = {0};
    int norm = FERRY_NORM_BACKWARD;

    wanted->options.inverse = words->options[OPTION_INVERSE] != NULL;
    wanted->is_real = words->options[OPTION_REAL] != NULL;
    if (words->axes.ndim > MOST_AXES) return cli_misuse("give at most %d axes", MOST_AXES);
    if (length && !(wanted->is_real && wanted->options.inverse))
        return cli_misuse("--length is that of a real output, and needs --real and --inverse");
    if (length && (!parse_lengths(length, &lengths) || lengths.ndim != 1 || !lengths.lengths[0]))
        return cli_misuse("--length takes a whole number above zero, not \"%s\"", length);
    wanted->length = lengths.lengths[0];

    cli_result result = words->options[OPTION_NORM]
                            ? words_choose(words->options[OPTION_NORM], norms, &norm)
                            : CLI_OK;
    wanted->options.norm = (uint32_t)norm;
    return result;
}

static cli_result read_axes(const op_words *words, ferry_array in, request *wanted) {
    ferry_shape axes;

    if (!in.ndim) return cli_fail("the input is a single number, and has no axis to transform");
    cli_result result = words_axes(words, in, &axes);
    if (result) return result;
    if (!axes.ndim) axes = FERRY_SHAPE(in.ndim - 1);

    wanted->last_axis = (int)axes.lengths[axes.ndim - 1];
    for (const int64_t *axis = axes.lengths; axis < axes.lengths + axes.ndim; axis++) {
        if (wanted->is_real && *axis > wanted->last_axis)
            return cli_misuse("--real halves the highest of the axes, so name that one last");
        wanted->options.axes |= FERRY_AXIS(*axis);
    }
    return CLI_OK;
}

static cli_result make_arrays(op_task *task, const request *wanted, ferry_array *in) {
    ferry_type complex = promoted_type(promoted_type(in->type, in->type), FERRY_C64);
    ferry_type real = complex == FERRY_C64 ? FERRY_F32 : FERRY_F64;
    bool from_real = wanted->is_real && !wanted->options.inverse;
    bool to_real = wanted->is_real && wanted->options.inverse;
    ferry_shape shape = ferry_array_shape(*in);
    int64_t *length = &shape.lengths[wanted->last_axis];
    int64_t given = *length;

    if (from_real && is_complex_type(in->type))
        return cli_fail("the input is %s, and --real without --inverse takes a real one",
                        ferry_type_name(in->type));
    if (from_real) *length = given / 2 + 1;
    if (to_real) *length = wanted->length ? wanted->length : 2 * given - 2;
    if (to_real && !given) return cli_fail("the input has no point on axis %d", wanted->last_axis);
    if (to_real && (*length < 1 || *length / 2 + 1 != given))
        return cli_fail("a real output of %" PRId64 " points does not fit an input of %" PRId64
                        "; give --length %" PRId64 "%s",
                        *length, given, 2 * given - 1, given > 1 ? ", or one less" : "");

    cli_result result = task_promote(task, from_real ? real : complex, in);
    return result ? result : task_allocate(task, to_real ? real : complex, shape, task->results);
}

static cli_result work(op_task *task) {
    request wanted = {.options = FERRY_INIT(ferry_fft_options)};
    ferry_array in;

    cli_result result = read_options(&task->words, &wanted);
    if (!result) result = task_prepare(task);
    if (!result) result = task_read(task, task->words.operands[0], &in);
    if (!result) result = read_axes(&task->words, in, &wanted);
    if (!result) result = make_arrays(task, &wanted, &in);
    if (!result) result = task_start(task);
    if (result) return result;
    return task_check(ferry_fft(task->queue, task->results[0], in, &wanted.options));
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {FROM_ONE_INPUT(1),
                                 .options = TAKES(OPTION_INVERSE) | TAKES(OPTION_AXIS) |
                                            TAKES(OPTION_AXES) | TAKES(OPTION_NORM) |
                                            TAKES(OPTION_REAL) | TAKES(OPTION_LENGTH)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_fft = {
    "fft",
    "Compute the discrete Fourier transform, as NumPy's fft.",
    "IN -o OUT [OPTION...]\n\n"
    "  -o OUT            the transform; - is standard output\n"
    "  --inverse         the inverse, as ifft\n"
    "  --axis N          the axis to transform; the last by default\n"
    "  --axes A,B[,C]    two or three axes, as fftn\n"
    "  --norm NAME       which direction is scaled: backward (default), ortho or forward\n"
    "  --real            half the spectrum of a real input, as rfft; with --inverse, irfft\n"
    "  --length N        the length of irfft's output, if it is odd\n",
    run,
};
