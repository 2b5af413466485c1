/* ferry noise */
#include "numbers.h"
#include "ops/image.h"

#include <float.h>

typedef struct recipe {
    ferry_distribution distribution;
    double amount;
    uint64_t seed;
} recipe;

static cli_result take_recipe(const op_words *words, recipe *noise) {
    static const char *const names[] = {"normal", "uniform", NULL};
    const char *amount = words->options[OPTION_AMOUNT], *name = words->options[OPTION_DISTRIBUTION];
    int uniform = 0;

    if (!amount) return cli_misuse("say how much noise with --amount");
    if (!parse_real(amount, &noise->amount) || !(noise->amount >= 0 && noise->amount <= FLT_MAX))
        return cli_misuse("--amount takes a number from 0 up, not \"%s\"", amount);
    if (name && words_choose(name, names, &uniform)) return CLI_MISUSED;
    noise->distribution = uniform ? FERRY_RANDOM_UNIFORM : FERRY_RANDOM_NORMAL;
    return words_seed(words, &noise->seed);
}

static ferry_status add(const image_task *image, ferry_array out, const void *settings) {
    const recipe *noise = settings;
    return ferry_noise(image->task->queue, out, image->in, noise->distribution, noise->amount,
                       noise->seed, &image->options);
}

static cli_result work(op_task *task) {
    recipe noise = {0};
    image_task image;

    cli_result result = take_recipe(&task->words, &noise);
    if (!result) result = image_open(task, &image);
    return result ? result : image_run_in_one_type(&image, add, &noise);
}

static cli_result run(int argc, char **argv) {
    return image_main(argc, argv,
                      TAKES(OPTION_AMOUNT) | TAKES(OPTION_DISTRIBUTION) | TAKES(OPTION_SEED), 1,
                      work);
}

const cli_command cli_noise = {
    "noise",
    "Add random noise to an image, but not to its alpha.",
    "--amount A IN -o OUT [OPTION...]\n\n" IMAGE_HELP
    "  --amount A        the deviation, in the units of the values, where u8's white is 255\n"
    "  --distribution NAME   normal (the default), or uniform, which is from -A to A\n"
    "  --seed N          the same seed gives the same noise; 0 by default\n",
    run,
};
