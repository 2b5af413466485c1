/* ferry convolve */
#include "ops/image.h"
#include "ops/promote.h"

#include <math.h>

/* A sum this near to 1 is taken for it, since masks are often typed with a few digits. */
#define LEVEL_TOLERANCE 0.01

/* Of a mask's weights, or of all products of a separable one's. */
typedef struct totals {
    double sum;
    double size; /* the sum of their absolute values */
} totals;

static cli_result check_words(const op_words *words) {
    bool separable = words->options[OPTION_ACROSS] || words->options[OPTION_DOWN];

    if (separable != !!words->options[OPTION_MASK]) return CLI_OK;
    return cli_misuse("give --mask, or else --across and --down for a separable one");
}

/* A table of one column has one axis, and one of one row has two. */
static cli_result shape_mask(const loaded *file, bool is_line, ferry_array *mask) {
    int64_t count = ferry_array_elements(*mask);

    if (!count) return cli_fail("%s has no weights", file->file.name);
    if (is_line) {
        if (mask->ndim > 2 || (mask->ndim == 2 && mask->shape[0] > 1 && mask->shape[1] > 1))
            return cli_fail("%s must be one row or one column of weights", file->file.name);
        *mask = ferry_view_reshape(*mask, FERRY_SHAPE(count));
        return CLI_OK;
    }
    if (mask->ndim == 1 && file->is_table) *mask = ferry_view_reshape(*mask, FERRY_SHAPE(count, 1));
    if (mask->ndim == 2) return CLI_OK;
    return cli_fail("%s must have rows and columns of weights%s", file->file.name,
                    mask->ndim == 1 ? "; give one line of them with --across or --down" : "");
}

static cli_result weigh_mask(const op_task *task, ferry_array mask, totals *all) {
    const char *name = task_last_input(task)->file.name;
    double *weights = mask.data;
    int64_t count = ferry_array_elements(mask);
    totals own = {0};

    for (int64_t i = 0; i < count; i++) {
        own.sum += weights[i];
        own.size += fabs(weights[i]);
    }
    if (!isfinite(own.size)) return cli_fail("%s has a weight that is NaN or infinite", name);
    if (task->words.options[OPTION_NORMALIZE]) {
        if (fabs(own.sum) <= own.size * FLT_EPSILON)
            return cli_fail("cannot normalize %s: its weights add up to zero", name);
        for (int64_t i = 0; i < count; i++)
            weights[i] /= own.sum;
        own = (totals){1, own.size / fabs(own.sum)};
    }
    all->sum *= own.sum;
    all->size *= own.size;
    return CLI_OK;
}

/* Leaves the mask as it is if the option is not given. */
static cli_result read_mask(op_task *task, op_option option, ferry_array *mask, totals *all) {
    const char *path = task->words.options[option];

    if (!path) return CLI_OK;
    cli_result result = task_read(task, path, mask);
    if (!result && (is_complex_type(mask->type) || is_opaque_type(mask->type)))
        result = cli_fail("%s must be of integers or reals", task_last_input(task)->file.name);
    if (!result) result = task_copy_as(task, FERRY_F64, mask);
    if (!result) result = shape_mask(task_last_input(task), option != OPTION_MASK, mask);
    return result ? result : weigh_mask(task, *mask, all);
}

static unsigned effects_of(totals all) {
    double positive = (all.size + all.sum) / 2, negative = (all.size - all.sum) / 2;

    return (fabs(all.sum - 1) > LEVEL_TOLERANCE ? CHANGES_LEVEL : 0) |
           (positive > 1 + FLT_EPSILON ? MAY_RISE : 0) | (negative > FLT_EPSILON ? MAY_FALL : 0);
}

static ferry_status filter(const image_task *image, ferry_array mask, ferry_array across,
                           ferry_array down) {
    const op_task *task = image->task;
    bool flips = !task->words.options[OPTION_CORRELATE];

    if (task->words.options[OPTION_MASK])
        return (flips ? ferry_convolve : ferry_correlate)(task->queue, task->results[0], image->in,
                                                          mask, &image->options);
    return (flips ? ferry_convolve_separable : ferry_correlate_separable)(
        task->queue, task->results[0], image->in, across, down, &image->options);
}

static cli_result work(op_task *task) {
    static const double one = 1;
    ferry_array mask = {0}, across = FERRY_IN(&one, 1), down = across;
    totals all = {1, 1};
    image_task image;

    cli_result result = check_words(&task->words);
    if (!result) result = image_open(task, &image);
    if (!result) result = read_mask(task, OPTION_MASK, &mask, &all);
    if (!result) result = read_mask(task, OPTION_ACROSS, &across, &all);
    if (!result) result = read_mask(task, OPTION_DOWN, &down, &all);
    if (!result) result = image_make_result(&image, 0, image.type);
    if (!result) result = image_start(&image);
    if (!result) result = task_check(filter(&image, mask, across, down));
    if (!result) image_finish(&image, effects_of(all));
    return result;
}

static cli_result run(int argc, char **argv) {
    return image_main(argc, argv,
                      TAKES(OPTION_MASK) | TAKES(OPTION_ACROSS) | TAKES(OPTION_DOWN) |
                          TAKES(OPTION_CORRELATE) | TAKES(OPTION_NORMALIZE) | EDGE_OPTIONS,
                      1, work);
}

const cli_command cli_convolve = {
    "convolve",
    "Convolve an image with a mask, as SciPy's ndimage.convolve.",
    "--mask FILE IN -o OUT [OPTION...]\n\n" IMAGE_HELP
    "  --mask FILE       the weights, as a table or a .npy file\n"
    "  --across FILE     instead, one line of weights for each row\n"
    "  --down FILE       and one for each column; either may be left out\n"
    "  --correlate       lay the mask on the image as it is written, without flipping it\n"
    "  --normalize       divide the weights by their sum\n" EDGE_HELP,
    run,
};
