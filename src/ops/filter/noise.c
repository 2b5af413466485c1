/* ferry_noise(): its checks, and the launch of filter_noise.cl. */
#include "memory/overlap.h"
#include "ops/filter/launch.h"
#include "ops/random/random.h"
#include "transfer/copy.h"

#include <float.h>

extern const fy_embedded fy_filter_noise_variates_cl, fy_filter_noise_cl;

enum { VECTOR_BYTES = 16, BLOCK_NUMBERS = 4 };

typedef struct recipe {
    bool normal;
    float amount;
    uint64_t seed;
} recipe;

/* `group` and `steps` are powers of two. */
typedef struct tiling {
    int64_t group, steps, lanes;
} tiling;

static tiling tiling_for(const fy_device *device) {
    if (fy_is_host(device)) return (tiling){1, 256, device->quirks.fragile_vectors ? 1 : 8};
    return (tiling){fy_fit_group(device, 256), 4, 1};
}

/* The fewest elements that are whole vectors, and use whole blocks of numbers. */
static int64_t shortest_run(const fy_operand *image) {
    int64_t channels = fy_channels(image);
    return fy_max(VECTOR_BYTES / fy_type_bytes(image->array.type),
                  BLOCK_NUMBERS * (channels % 2 ? 1 : channels));
}

static ferry_status add_noise(fy_op *op, const fy_band *band, const void *state) {
    static const fy_embedded *const files[] = {
        &fy_variates_cl,    &fy_philox_cl,       &fy_filter_noise_variates_cl,
        &fy_filter_band_cl, &fy_filter_noise_cl, NULL};
    const recipe *noise = state;
    tiling tile = tiling_for(op->device);
    int64_t run = shortest_run(&band->in) * tile.lanes;
    int64_t runs = fy_divide_up(fy_row_length(&band->in), run);
    int64_t slots = tile.group * tile.steps;
    int64_t across_bits = 0;
    fy_job job;

    while (INT64_C(1) << across_bits < fy_min(runs, slots))
        across_bits++;
    int64_t tiles_across = fy_divide_up(runs, INT64_C(1) << across_bits);
    int64_t tiles_down = fy_divide_up(fy_height(band->out), slots >> across_bits);

    fy_band_job(&job, op, files, tile.group, band);
    fy_job_define(&job, "NORMAL", noise->normal);
    fy_job_define(&job, "LANES", tile.lanes);
    fy_job_define(&job, "STEPS", tile.steps);
    fy_job_define(&job, "RUN", run);
    fy_job_long(&job, band->position);
    fy_job_long(&job, (int64_t)noise->seed);
    fy_job_value(&job, &noise->amount, sizeof noise->amount);
    fy_job_long(&job, across_bits);
    fy_job_long(&job, tiles_across);
    fy_job_long(&job,
                fy_band_is_aligned(op, band, VECTOR_BYTES / fy_type_bytes(band->in.array.type)));
    return fy_band_launch(&job, "filter_noise", tiles_across * tiles_down);
}

/* Adding zero would change -0, and a NaN's payload. */
static ferry_status add_nothing(const fy_op *op, const fy_filter *filter) {
    if (!filter->in.extent.count || fy_same_view(&filter->out[0].array, &filter->in.array))
        return FERRY_OK;
    return fy_copy(op->queue, &filter->out[0], &filter->in);
}

static ferry_status check_noise(ferry_distribution distribution, double amount) {
    if (distribution != FERRY_RANDOM_UNIFORM && distribution != FERRY_RANDOM_NORMAL)
        return fy_invalid(
            "`distribution` is %d, and must be FERRY_RANDOM_UNIFORM or FERRY_RANDOM_NORMAL",
            (int)distribution);
    if (amount >= 0 && amount <= FLT_MAX) return FERRY_OK;
    return fy_invalid("`amount` is %g, and must be from 0 to the largest f32", amount);
}

ferry_status ferry_noise(ferry_queue *queue, ferry_array out, ferry_array in,
                         ferry_distribution distribution, double amount, uint64_t seed,
                         const ferry_filter_options *options) {
    FY_TRACE_CALL();
    fy_filter filter;
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = check_noise(distribution, amount);
    if (!status) status = fy_filter_open(&op, in, options, &filter);
    if (!status) status = fy_filter_add_result(&op, &filter, "out", out, FY_MAY_BE_INPUT);
    if (!status) {
        recipe noise = {distribution == FERRY_RANDOM_NORMAL, (float)amount, seed};
        status = noise.amount > 0 ? fy_filter_run(&op, &filter, 0, add_noise, &noise)
                                  : add_nothing(&op, &filter);
    }
    return fy_op_end(&op, status, __func__);
}
