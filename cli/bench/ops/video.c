/* The figures of frames of 3840 x 2160. `variant` is the bits that the thresholds are meant for. */
#include "bench/ops/workload.h"

#include <stdlib.h>
#include <string.h>

enum { HEIGHT = 2160, WIDTH = 3840, BLOCK = 8, FEWEST_FRAMES = 4 };

/* A GPU's usual size gives 64 frames of bytes. Small sizes give smaller frames, with odd sides. */
static layout plan(const workload *work, int64_t size) {
    int64_t count = workload_count(work, size) / (16 * FY_MIB);
    int64_t side = workload_side(work, size / FEWEST_FRAMES / 2);
    ferry_shape shape = count >= FEWEST_FRAMES ? FERRY_SHAPE(count, HEIGHT, WIDTH)
                                               : FERRY_SHAPE(FEWEST_FRAMES, side | 1, side | 1);

    return (layout){
        .elements = shape.lengths[0] * shape.lengths[1] * shape.lengths[2],
        .in = {{work->type, shape, work->content}},
        .out = {{.type = FERRY_F64, .shape = FERRY_SHAPE(shape.lengths[0], FERRY_FRAME_FIGURES)}}};
}

static ferry_frame_options options_of(const workload *work) {
    return FERRY_INIT(ferry_frame_options, .black_level = 38U << (work->variant - 8),
                      .tolerance = 2U << (work->variant - 8));
}

static ferry_status run(const call *job) {
    ferry_frame_options options = options_of(job->work);
    return ferry_frame_statistics(job->queue, job->out[0], job->in[0], &options);
}

static inline int pixel_at(const ferry_array *frames, int64_t i) {
    if (frames->type == FERRY_U8) return ((const uint8_t *)frames->data)[i];
    return ((const uint16_t *)frames->data)[i];
}

static void work_out(const call *job, int64_t frame, double figures[FERRY_FRAME_FIGURES]) {
    ferry_frame_options options = options_of(job->work);
    const ferry_array *frames = &job->in[0];
    int64_t width = frames->shape[2];
    int64_t pixels = frames->shape[1] * width;
    int64_t sums[FERRY_FRAME_FIGURES] = {0};
    int64_t inner = 0, borders = 0;

    for (int64_t y = 0, i = frame * pixels; y < frames->shape[1]; y++) {
        for (int64_t x = 0; x < width; x++, i++) {
            int pixel = pixel_at(frames, i);
            int change = frame ? abs(pixel - pixel_at(frames, i - pixels)) : 0;
            int across = x ? abs(pixel - pixel_at(frames, i - 1)) : 0;
            int down = y ? abs(pixel - pixel_at(frames, i - width)) : 0;

            sums[FERRY_FRAME_BLACK] += pixel <= (int)options.black_level;
            sums[FERRY_FRAME_UNCHANGED] += change <= (int)options.tolerance;
            sums[FERRY_FRAME_BRIGHTNESS] += pixel;
            sums[FERRY_FRAME_DIFFERENCE] += change;
            sums[FERRY_FRAME_BLOCKINESS] += (x % BLOCK ? 0 : across) + (y % BLOCK ? 0 : down);
            inner += (x % BLOCK ? across : 0) + (y % BLOCK ? down : 0);
            borders += (x && x % BLOCK == 0) + (y && y % BLOCK == 0);
        }
    }
    for (int i = 0; i < FERRY_FRAME_FIGURES; i++)
        figures[i] = (double)sums[i] / (double)(i == FERRY_FRAME_BLOCKINESS ? borders : pixels);
    figures[FERRY_FRAME_BLOCKINESS] /=
        (double)inner / (double)(2 * pixels - frames->shape[1] - width - borders);
    if (!frame) figures[FERRY_FRAME_UNCHANGED] = figures[FERRY_FRAME_DIFFERENCE] = NAN;
}

static uint64_t count_mistakes(const void *state, part range) {
    const call *job = state;
    uint64_t mistakes = 0;

    for (int64_t frame = range.start; frame < range.stop; frame++) {
        const double *found = (const double *)job->out[0].data + frame * FERRY_FRAME_FIGURES;
        double wanted[FERRY_FRAME_FIGURES];

        work_out(job, frame, wanted);
        for (int i = 0; i < FERRY_FRAME_FIGURES; i++)
            mistakes += found[i] != wanted[i] && !(isnan(found[i]) && isnan(wanted[i]));
    }
    return mistakes;
}

static bool check(const call *job) {
    return !parts_sum(job->in[0].shape[0], count_mistakes, job);
}

static const workload cases[] = {
    {"video", "video_u8", plan, run, check, FERRY_U8, CONTENT_BITS, 8, true},
    {"video", "video_10_bit", plan, run, check, FERRY_U16, CONTENT_TEN_BITS, 10, true},
    {0},
};

const suite video_suite = {"video", cases, false};
