/* ferry random */
#include "ops/task.h"

static cli_result work(op_task *task) {
    static const char *const names[] = {"uniform", "normal", "bits", NULL};
    static const ferry_distribution distributions[] = {FERRY_RANDOM_UNIFORM, FERRY_RANDOM_NORMAL,
                                                       FERRY_RANDOM_BITS};
    static const char *const generators[] = {
        [FERRY_PHILOX] = "philox", [FERRY_MT19937] = "mt19937", NULL};
    const op_words *words = &task->words;
    int chosen = 0;
    int generator = FERRY_PHILOX;
    uint64_t seed = 0;

    cli_result result = words_choose(words->operands[0], names, &chosen);
    if (!result && !words->options[OPTION_SHAPE])
        result = cli_misuse("give the shape with --shape, as --shape 512x512");
    if (!result && !words->options[OPTION_SEED]) result = cli_misuse("give a seed with --seed N");
    if (!result) result = words_seed(words, &seed);
    if (!result && words->options[OPTION_GENERATOR])
        result = words_choose(words->options[OPTION_GENERATOR], generators, &generator);
    if (!result) result = task_prepare(task);
    if (result) return result;

    ferry_random_options options =
        FERRY_INIT(ferry_random_options, .generator = (uint32_t)generator);
    ferry_type usual = distributions[chosen] == FERRY_RANDOM_BITS ? FERRY_U32 : FERRY_F32;
    result = task_allocate(task, words->type ? words->type : usual, words->shape, task->results);
    if (!result) result = task_start(task);
    if (result) return result;
    return task_check(
        ferry_random(task->queue, task->results[0], distributions[chosen], seed, &options));
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {.operands = "uniform, normal or bits",
                                 .reads_no_array = true,
                                 .least_operands = 1,
                                 .most_operands = 1,
                                 .least_outputs = 1,
                                 .most_outputs = 1,
                                 .options = TAKES(OPTION_SHAPE) | TAKES(OPTION_SEED) |
                                            TAKES(OPTION_TYPE) | TAKES(OPTION_GENERATOR)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_random = {
    "random",
    "Make an array of random numbers.",
    "uniform|normal|bits --shape SHAPE --seed N -o OUT [OPTION...]\n\n"
    "  -o OUT            the numbers; - is standard output\n"
    "  --shape SHAPE     as 512x512\n"
    "  --seed N          the same seed gives the same numbers\n"
    "  --type TYPE       f32 (the default) or f64; for bits any integer, by default u32\n"
    "  --generator NAME  philox (the default) or mt19937\n",
    run,
};
