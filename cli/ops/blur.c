/* ferry blur */
#include "numbers.h"
#include "ops/image.h"

#include <stdlib.h>
#include <string.h>

/* A Gaussian's mask reaches 4 deviations each way. */
enum { MOST_SIGMA = FERRY_MAX_MASK_SIDE / 8 };

static cli_result take_size(const char *text, int64_t sides[2]) {
    ferry_shape given;
    bool fits = parse_lengths(text, &given) && given.ndim <= 2;

    for (int i = 0; i < 2 && fits; i++) {
        sides[i] = given.lengths[i % given.ndim];
        fits = sides[i] >= 1 && sides[i] <= FERRY_MAX_MASK_SIDE;
    }
    if (fits) return CLI_OK;
    return cli_misuse("--size takes N or WIDTHxHEIGHT, from 1 to %d, not \"%s\"",
                      FERRY_MAX_MASK_SIDE, text);
}

/* Not in hexadecimal, which 0x2 would be. */
static bool parse_sigma(const char *text, double *sigma) {
    return !strpbrk(text, "xX") && parse_real(text, sigma) && *sigma >= 0 && *sigma <= MOST_SIGMA;
}

/* A comma does not divide the two, since 1,5 may mean 1.5. */
static cli_result take_sigma(const char *text, double sigmas[2]) {
    size_t length = strcspn(text, "x");
    char *first = memcpy(cli_allocate(length + 1, 1), text, length);
    bool fits = parse_sigma(first, &sigmas[0]) &&
                parse_sigma(text[length] ? text + length + 1 : first, &sigmas[1]);

    free(first);
    if (fits) return CLI_OK;
    return cli_misuse("--sigma takes pixels, from 0 to %d, as 1.5 or 4x0.5, not \"%s\"", MOST_SIGMA,
                      text);
}

static ferry_status box(const image_task *image, ferry_array out, const void *settings) {
    const int64_t *sides = settings;
    return ferry_box_blur(image->task->queue, out, image->in, sides[0], sides[1], &image->options);
}

static cli_result gaussian(image_task *image, const double sigmas[2]) {
    const op_task *task = image->task;

    cli_result result = image_make_result(image, 0, image->type);
    if (!result) result = image_start(image);
    if (!result)
        result = task_check(ferry_gaussian_blur(task->queue, task->results[0], image->in, sigmas[0],
                                                sigmas[1], &image->options));
    if (!result) image_finish(image, 0);
    return result;
}

static cli_result work(op_task *task) {
    const char *size = task->words.options[OPTION_SIZE], *sigma = task->words.options[OPTION_SIGMA];
    int64_t sides[2] = {0};
    double sigmas[2] = {0};
    image_task image;

    if (!size == !sigma) return cli_misuse("give --size for a box, or else --sigma for a Gaussian");
    cli_result result = size ? take_size(size, sides) : take_sigma(sigma, sigmas);
    if (!result) result = image_open(task, &image);
    if (result) return result;
    return size ? image_run_in_one_type(&image, box, sides) : gaussian(&image, sigmas);
}

static cli_result run(int argc, char **argv) {
    return image_main(argc, argv, TAKES(OPTION_SIZE) | TAKES(OPTION_SIGMA) | EDGE_OPTIONS, 1, work);
}

const cli_command cli_blur = {
    "blur",
    "Blur an image with a box or a Gaussian.",
    "--size N|--sigma S IN -o OUT [OPTION...]\n\n" IMAGE_HELP
    "  --size N          the mean of a box of N x N pixels, or of WIDTHxHEIGHT, as 9x3\n"
    "  --sigma S         a Gaussian with that deviation in pixels, or two, as 4x0.5\n" EDGE_HELP,
    run,
};
