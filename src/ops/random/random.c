/* ferry_random(): its checks and its knobs. */
#include "ops/random/random.h"

#include "base/settings.h"
#include "ops/core/check.h"

#include <inttypes.h>

/* MT19937 reaches a position by making every word before it. This many take a second or two. */
#define MOST_SKIPPED_BYTES (UINT64_C(4) << 32)

static const fy_preset presets[] = {
    {"default", {{256, 8, 1, 256}}},
    {"kind cpu", {{1, 1024, 8, 1}}},
    {NULL, {{0}}},
};

const fy_op_family fy_random_family = {
    .name = "random",
    .knobs =
        {
            [FY_RANDOM_GROUP] = {"group", {1, 64, 128, 256, 512, 1024}},
            [FY_RANDOM_STEPS] = {"steps", {1, 2, 4, 8, 16, 32, 64, 256, 1024, 4096}},
            [FY_RANDOM_LANES] = {"lanes", {1, 4, 8, 16}},
            [FY_RANDOM_TWISTER_GROUP] = {"twister_group", {1, 32, 64, 128, 256}},
        },
    .presets = presets,
};

static ferry_status check_type(const fy_op *op, const fy_draw *draw) {
    ferry_type type = draw->out.array.type;

    if (draw->distribution == FERRY_RANDOM_BITS)
        return fy_check_that(fy_is_integer(type), "out", &draw->out, "integers, for random bits");
    if (draw->distribution != FERRY_RANDOM_UNIFORM && draw->distribution != FERRY_RANDOM_NORMAL)
        return fy_invalid("`distribution` is %d, and must be FERRY_RANDOM_BITS, "
                          "FERRY_RANDOM_UNIFORM or FERRY_RANDOM_NORMAL",
                          (int)draw->distribution);

    ferry_status status = fy_check_that(type == FERRY_F32 || type == FERRY_F64, "out", &draw->out,
                                        "f32 or f64, for uniform or normal numbers");
    return status ? status : fy_check_device_type(op, "out", type);
}

static ferry_status check_philox(const fy_draw *draw) {
    int64_t count = draw->out.extent.count;

    if (draw->options.seeds)
        return fy_invalid("the option `seeds` is for FERRY_MT19937; with Philox, use `stream`");
    if (count && draw->options.position > UINT64_MAX - (uint64_t)(count - 1))
        return fy_invalid("the option `position` is %" PRIu64 ", so %" PRId64
                          " elements would pass the stream's end at 2^64",
                          draw->options.position, count);
    return FERRY_OK;
}

static ferry_status take_seeds(fy_op *op, fy_draw *draw) {
    const ferry_array *out = &draw->out.array;
    fy_operand *seeds = &draw->seeds;

    if (draw->seed)
        return fy_invalid("`seed` is %" PRIu64 ", and must be 0 with the option `seeds`",
                          draw->seed);
    ferry_status status = fy_op_input(op, "seeds", *draw->options.seeds, seeds);
    if (!status) status = fy_check_that(seeds->array.type == FERRY_U32, "seeds", seeds, "u32");
    if (!status)
        status = fy_check_that(out->ndim > 0, "out", &draw->out,
                               "an array with an axis for the option `seeds`");
    if (!status) status = fy_check_shape("seeds", seeds, FERRY_SHAPE(out->shape[0]));
    return status ? status : fy_check_apart("out", &draw->out, "seeds", seeds, false);
}

static ferry_status check_twister(fy_op *op, fy_draw *draw) {
    uint64_t furthest = MOST_SKIPPED_BYTES / (uint64_t)fy_type_bytes(draw->out.array.type);

    if (draw->options.stream)
        return fy_invalid("the option `stream` is for Philox; with FERRY_MT19937, use `seeds`");
    if (draw->seed > UINT32_MAX)
        return fy_invalid("`seed` is %" PRIu64 ", and MT19937's seeds have 32 bits", draw->seed);
    if (draw->options.position > furthest)
        return fy_invalid("the option `position` is %" PRIu64 ", and MT19937 skips at most %" PRIu64
                          " elements of %s; Philox can start anywhere",
                          draw->options.position, furthest,
                          fy_type_phrase(draw->out.array.type).text);
    return draw->options.seeds ? take_seeds(op, draw) : FERRY_OK;
}

static ferry_status check_generator(fy_op *op, fy_draw *draw) {
    if (draw->options.generator == FERRY_PHILOX) return check_philox(draw);
    if (draw->options.generator == FERRY_MT19937) return check_twister(op, draw);
    return fy_invalid("the option `generator` is %" PRIu32
                      ", and must be FERRY_PHILOX or FERRY_MT19937",
                      draw->options.generator);
}

static ferry_status fill(fy_op *op, fy_draw *draw) {
    draw->tuning = fy_tuning_for(op->device, &fy_random_family);
    if (op->device->quirks.fragile_vectors) draw->tuning.values[FY_RANDOM_LANES] = 1;
    if (draw->options.generator == FERRY_PHILOX) return fy_draw_philox(op, draw);
    return fy_draw_twister(op, draw);
}

ferry_status ferry_random(ferry_queue *queue, ferry_array out, ferry_distribution distribution,
                          uint64_t seed, const ferry_random_options *options) {
    FY_TRACE_CALL();
    fy_draw draw = {.distribution = distribution, .seed = seed};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = fy_options_read(options, &draw.options, sizeof draw.options);
    if (!status) status = fy_op_output(&op, "out", out, &draw.out);
    if (!status) status = check_type(&op, &draw);
    if (!status) status = check_generator(&op, &draw);
    if (!status && draw.out.extent.count) status = fill(&op, &draw);
    return fy_op_end(&op, status, __func__);
}
