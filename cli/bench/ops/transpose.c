/* Transposing a square. */
#include "bench/ops/workload.h"

enum { STRIP = 8 };

static layout plan(const workload *work, int64_t size) {
    int64_t side = workload_side(work, size);
    port square = {work->type, FERRY_SHAPE(side, side), work->content};
    return (layout){.elements = side * side, .in = {square}, .out = {square}};
}

static ferry_status run(const call *job) {
    return ferry_transpose(job->queue, job->out[0], job->in[0], NULL);
}

static inline uint32_t bits_at(const ferry_array *array, int64_t i) {
    if (array->type == FERRY_U8) return ((const uint8_t *)array->data)[i];
    return ((const uint32_t *)array->data)[i];
}

/* It reads a strip of the input's rows at a time, few enough to share the cache. */
static uint64_t count_mistakes(const void *state, part range) {
    const call *job = state;
    int64_t side = job->in[0].shape[0];
    uint64_t mistakes = 0;

    for (int64_t column = range.start; column < range.stop; column += 64) {
        int64_t columns_end = fy_min(column + 64, range.stop);
        for (int64_t row = 0; row < side; row += STRIP) {
            int64_t rows_end = fy_min(row + STRIP, side);
            for (int64_t x = column; x < columns_end; x++) {
                for (int64_t y = row; y < rows_end; y++)
                    mistakes += bits_at(job->in, y * side + x) != bits_at(job->out, x * side + y);
            }
        }
    }
    return mistakes;
}

static bool check(const call *job) {
    return !parts_sum(job->in[0].shape[0], count_mistakes, job);
}

static const workload cases[] = {
    {"transpose", "transpose_f32", plan, run, check, FERRY_F32, CONTENT_UNIFORM, .scored = true},
    {"transpose", "transpose_u8", plan, run, check, FERRY_U8, CONTENT_BITS, .scored = true},
    {0},
};

const suite transpose_suite = {"transpose", cases, false};
