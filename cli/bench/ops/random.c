/* Random numbers, against plain versions of the generators. `variant` is the distribution. */
#include "bench/ops/philox.h"
#include "bench/ops/workload.h"

enum { STATE_WORDS = 624, AHEAD = 397 };

/* A radius of under 7, times a sine that is good to about 2^-20. */
#define NORMAL_TOLERANCE 2e-5

static layout plan_philox(const workload *work, int64_t size) {
    layout plan = workload_plan_row(work, size);

    plan.in[0] = (port){0};
    return plan;
}

static ferry_status run_philox(const call *job) {
    return ferry_random(job->queue, job->out[0], (ferry_distribution)job->work->variant,
                        PHILOX_SEED, NULL);
}

static uint64_t philox_mistakes(const void *state, part blocks) {
    const call *job = state;
    const uint32_t *words = job->out[0].data;
    const float *reals = job->out[0].data;
    bool uniform = job->work->variant == FERRY_RANDOM_UNIFORM;
    uint64_t mistakes = 0;

    for (int64_t at = blocks.start; at < blocks.stop; at++) {
        block wanted = philox(at, 0);
        for (int64_t i = at * BLOCK_WORDS; i < fy_min((at + 1) * BLOCK_WORDS, job->elements); i++) {
            uint32_t word = wanted.words[i - at * BLOCK_WORDS];
            mistakes += uniform ? reals[i] != (float)(word >> 8) / UNIFORM_STEPS : words[i] != word;
        }
    }
    return mistakes;
}

static bool check_philox(const call *job) {
    return !parts_sum(fy_divide_up(job->elements, BLOCK_WORDS), philox_mistakes, job);
}

/* Box and Muller's pairs, each from two neighbouring words. */
static uint64_t normal_mistakes(const void *state, part blocks) {
    const call *job = state;
    const float *out = job->out[0].data;
    uint64_t mistakes = 0;

    for (int64_t at = blocks.start; at < blocks.stop; at++) {
        block source = philox(at, 0);
        for (int64_t i = at * BLOCK_WORDS; i < fy_min((at + 1) * BLOCK_WORDS, job->elements);
             i += 2) {
            double pair[2];

            normal_pair(&source.words[i - at * BLOCK_WORDS], pair);
            mistakes += !(fabs(out[i] - pair[0]) < NORMAL_TOLERANCE);
            if (i + 1 < job->elements) mistakes += !(fabs(out[i + 1] - pair[1]) < NORMAL_TOLERANCE);
        }
    }
    return mistakes;
}

static bool check_normal(const call *job) {
    return !parts_sum(fy_divide_up(job->elements, BLOCK_WORDS), normal_mistakes, job);
}

/* As many streams as each has words. */
static layout plan_twister(const workload *work, int64_t size) {
    int64_t side = workload_side(work, size);
    return (layout){.elements = side * side,
                    .in = {{FERRY_U32, FERRY_SHAPE(side), CONTENT_BITS}},
                    .out = {{.type = work->type, .shape = FERRY_SHAPE(side, side)}}};
}

static ferry_status run_twister(const call *job) {
    ferry_random_options options =
        FERRY_INIT(ferry_random_options, .generator = FERRY_MT19937, .seeds = &job->in[0]);
    return ferry_random(job->queue, job->out[0], FERRY_RANDOM_BITS, 0, &options);
}

static uint32_t next_word(uint32_t *state, unsigned at) {
    uint32_t joined = (state[at] & 0x80000000u) | (state[(at + 1) % STATE_WORDS] & 0x7FFFFFFFu);
    uint32_t word = state[(at + AHEAD) % STATE_WORDS] ^ joined >> 1 ^ (joined & 1) * 0x9908B0DFu;

    state[at] = word;
    word ^= word >> 11;
    word ^= word << 7 & 0x9D2C5680u;
    word ^= word << 15 & 0xEFC60000u;
    return word ^ word >> 18;
}

static uint64_t twister_mistakes(const void *arrays, part streams) {
    const call *job = arrays;
    const uint32_t *seeds = job->in[0].data, *out = job->out[0].data;
    int64_t length = job->out[0].shape[1];
    uint64_t mistakes = 0;

    for (int64_t stream = streams.start; stream < streams.stop; stream++) {
        uint32_t state[STATE_WORDS] = {seeds[stream]};
        for (uint32_t i = 1; i < STATE_WORDS; i++)
            state[i] = 1812433253u * (state[i - 1] ^ state[i - 1] >> 30) + i;
        for (unsigned i = 0; i < length; i++)
            mistakes += out[stream * length + i] != next_word(state, i % STATE_WORDS);
    }
    return mistakes;
}

static bool check_twister(const call *job) {
    return !parts_sum(job->out[0].shape[0], twister_mistakes, job);
}

static const workload cases[] = {
    {"random", "random_u32", plan_philox, run_philox, check_philox, FERRY_U32,
     .variant = FERRY_RANDOM_BITS, .scored = true},
    {"random", "uniform_f32", plan_philox, run_philox, check_philox, FERRY_F32,
     .variant = FERRY_RANDOM_UNIFORM},
    {"random", "normal_f32", plan_philox, run_philox, check_normal, FERRY_F32,
     .variant = FERRY_RANDOM_NORMAL, .scored = true},
    {"random", "mt19937_u32", plan_twister, run_twister, check_twister, FERRY_U32, .scored = true},
    {0},
};

const suite random_suite = {"random", cases, false};
