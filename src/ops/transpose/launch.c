#include "ops/transpose/launch.h"

#include "ops/core/job.h"
#include "ops/tuning/tuning.h"

extern const fy_embedded fy_transpose_units_cl, fy_transpose_tiles_cl, fy_transpose_planes_cl;

enum { GROUP, TILE_KIB, WIDTH_PERCENT, BAND };

static const fy_preset presets[] = {
    {"default", {{256, 16, 100, 16}}},
    {"kind cpu", {{[TILE_KIB] = 64, [WIDTH_PERCENT] = 400}}},
    {"vendor nvidia", {{[TILE_KIB] = 32, [BAND] = 256}}},
    {NULL, {{0}}},
};

const fy_op_family fy_transpose_family = {
    "transpose",
    {
        [GROUP] = {"group", {64, 128, 256, 512, 1024}},
        [TILE_KIB] = {"tile_kib", {4, 8, 16, 32, 64, 128, 256}},
        [WIDTH_PERCENT] = {"width_percent", {6, 25, 100, 400, 1600}},
        [BAND] = {"band", {1, 4, 16, 64, 256, 4096}},
    },
    presets,
};

enum { BATCH_AXES = FERRY_MAX_DIMS - 2, CPU_RUN = 2048, LINE_BYTES = 64 };

/* As in transpose_units.cl. */
typedef struct matrices {
    int64_t rows;
    int64_t columns;
    int64_t in_row;
    int64_t in_column;
    int64_t out_row;
    int64_t out_column;
    int64_t batch_axes;
    int64_t lengths[BATCH_AXES];
    int64_t in_strides[BATCH_AXES];
    int64_t out_strides[BATCH_AXES];
} matrices;

static matrices describe(const fy_matrices *batch, int64_t *count) {
    const ferry_array *out = &batch->uses[FY_OUT].operand.array;
    const ferry_array *in = &batch->uses[FY_IN].operand.array;
    int row = fy_row_axis(batch);
    int column = fy_column_axis(batch);
    matrices all = {.rows = out->shape[row],
                    .columns = out->shape[column],
                    .in_row = in->strides[row],
                    .in_column = in->strides[column],
                    .out_row = out->strides[row],
                    .out_column = out->strides[column],
                    .batch_axes = column};

    *count = 1;
    for (int i = 0; i < column; i++) {
        all.lengths[i] = out->shape[column - 1 - i];
        all.in_strides[i] = in->strides[column - 1 - i];
        all.out_strides[i] = out->strides[column - 1 - i];
        *count *= all.lengths[i];
    }
    return all;
}

static int64_t element_size(const fy_matrices *batch) {
    return fy_type_bytes(batch->uses[FY_OUT].operand.array.type);
}

static void begin_job(fy_job *job, fy_op *op, const fy_embedded *const *files, int64_t group,
                      const fy_matrices *batch, int64_t unit) {
    fy_job_begin(job, op, files, group);
    fy_job_define(job, "SIZE", element_size(batch));
    fy_job_define(job, "UNIT", unit);
    fy_job_array(job, &batch->uses[FY_OUT].operand);
    fy_job_array(job, &batch->uses[FY_IN].operand);
}

/* The least exponent for which a power of two reaches `number`. */
static int bits_to_reach(int64_t number) {
    int bits = 0;
    while (INT64_C(1) << bits < number)
        bits++;
    return bits;
}

/* A tile is at least two blocks high, which keeps the swizzle one to one. */
static int64_t usual_down_bits(int block_bits, int64_t width_percent) {
    int64_t bits = (block_bits + bits_to_reach(100) - bits_to_reach(width_percent)) / 2;
    return fy_max(1, fy_min(bits, block_bits));
}

/* A matrix that is thinner than the usual tile gets a thinner one. */
static int64_t fit_down_bits(const matrices *all, int block_bits, int64_t usual) {
    int64_t bits = fy_max(usual, block_bits - bits_to_reach(all->columns));
    return fy_max(1, fy_min(bits, bits_to_reach(all->rows)));
}

/* Only where all of the output's rows start at the same place in a line. */
static bool is_streamed(const fy_op *op, const fy_matrices *batch, int64_t unit) {
    const fy_operand *out = &batch->uses[FY_OUT].operand;

    return fy_is_host(op->device) && unit == FY_WIDEST_UNIT &&
           out->extent.bytes >= FY_SMALLEST_STREAMED &&
           out->array.strides[fy_row_axis(batch)] == element_size(batch) &&
           out->array.strides[fy_column_axis(batch)] % LINE_BYTES == 0;
}

ferry_status fy_transpose_tiles(fy_op *op, const fy_matrices *batch, int64_t unit) {
    static const fy_embedded *const files[] = {&fy_transpose_units_cl, &fy_transpose_tiles_cl,
                                               NULL};
    fy_tuning tuning = fy_tuning_for(op->device, &fy_transpose_family);
    int64_t side = unit / element_size(batch);
    int64_t count;
    matrices all = describe(batch, &count);
    fy_job job;

    all.rows /= side;
    all.columns /= side;
    int64_t bytes = fy_min(tuning.values[TILE_KIB] * FY_KIB, fy_local_room(op->device));
    int block_bits = 1;
    while (side * fy_max(unit, 4) << (block_bits + 1) <= bytes)
        block_bits++;
    int64_t usual = usual_down_bits(block_bits, tuning.values[WIDTH_PERCENT]);
    int64_t down_bits = fit_down_bits(&all, block_bits, usual);
    bool streamed = is_streamed(op, batch, unit);
    int64_t most_lead = streamed ? LINE_BYTES / unit - 1 : 0;
    int64_t down = fy_divide_up(all.rows + most_lead, INT64_C(1) << down_bits);
    int64_t across = fy_divide_up(all.columns, INT64_C(1) << block_bits >> down_bits);
    int64_t group = fy_min(tuning.values[GROUP], INT64_C(1) << block_bits);

    begin_job(&job, op, files, fy_is_host(op->device) ? 1 : fy_fit_group(op->device, group), batch,
              unit);
    fy_job_define(&job, "BLOCK_BITS", block_bits);
    fy_job_define(&job, "USUAL_DOWN_BITS", usual);
    fy_job_define(&job, "STREAMED", streamed);
    fy_job_define(&job, "LINE_BYTES", LINE_BYTES);
    fy_job_bytes(&job, &all, sizeof all);
    fy_job_long(&job, down_bits);
    fy_job_long(&job, down);
    fy_job_long(&job, across);
    fy_job_long(&job, fy_min(tuning.values[BAND], down));
    ferry_status status = fy_job_run(&job, "transpose_tiles", count * down * across);
    fy_job_end(&job);
    return status;
}

ferry_status fy_transpose_planes(fy_op *op, const fy_matrices *batch, bool splits) {
    static const fy_embedded *const files[] = {&fy_transpose_units_cl, &fy_transpose_planes_cl,
                                               NULL};
    fy_tuning tuning = fy_tuning_for(op->device, &fy_transpose_family);
    bool on_cpu = fy_is_host(op->device);
    int64_t size = element_size(batch);
    int64_t count;
    matrices all = describe(batch, &count);
    fy_job job;

    int64_t planes = splits ? all.columns : all.rows;
    int64_t length = (splits ? all.rows : all.columns) * size / FY_WIDEST_UNIT;
    int64_t most = fy_max(1, fy_local_room(op->device) / (FY_WIDEST_UNIT * (planes | 1)));
    int64_t group = on_cpu ? 1 : fy_fit_group(op->device, fy_min(tuning.values[GROUP], most));
    int64_t run = on_cpu ? CPU_RUN : group;
    int64_t runs = fy_divide_up(length, run);

    begin_job(&job, op, files, group, batch, FY_WIDEST_UNIT);
    fy_job_type(&job, "element", fy_bits_type(size));
    fy_job_define(&job, "PLANES", planes);
    fy_job_define(&job, "SPLITS", splits);
    fy_job_define(&job, "RUN", run);
    fy_job_bytes(&job, &all, sizeof all);
    fy_job_long(&job, length);
    fy_job_long(&job, runs);
    ferry_status status = fy_job_run(&job, "transpose_planes", count * runs);
    fy_job_end(&job);
    return status;
}
