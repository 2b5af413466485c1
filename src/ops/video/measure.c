#include "ops/video/measure.h"

#include "ops/core/job.h"
#include "ops/tuning/tuning.h"

#include <stdlib.h>

extern const fy_embedded fy_video_sums_cl, fy_video_words_cl, fy_video_patch_cl,
    fy_video_patches_cl, fy_video_vectors_cl, fy_video_bands_cl, fy_video_quotient_cl,
    fy_video_figures_cl;

enum { GROUP, PATCH_ROWS, ITEMS_PER_UNIT, BAND_ROWS };

static const fy_preset presets[] = {
    {"default", {{256, 8, 1024, 32}}},
    {"vendor nvidia", {{[GROUP] = 512, [ITEMS_PER_UNIT] = 512}}},
    {NULL, {{0}}},
};

const fy_op_family fy_video_family = {
    "video",
    {
        [GROUP] = {"group", {64, 128, 256, 512, 1024}},
        [PATCH_ROWS] = {"patch_rows", {4, 8}},
        [ITEMS_PER_UNIT] = {"items_per_unit", {512, 1024, 2048, 4096}},
        [BAND_ROWS] = {"band_rows", {8, 16, 32, 64}},
    },
    presets,
};

/* With the largest choices above, these keep the kernels' 32-bit sums from wrapping. */
enum { PATCH_BYTES = 16, MOST_TILE_ROWS = 4096, BAND_COLUMNS = 4096 };

enum { LONGEST_RUN = 64, SMALL_GROUP = 64, FIGURES_GROUP = 128, BANDS_PER_UNIT = 8 };

/* A work-group takes one tile through a run of frames. A GPU's tile is a patch for each work-item,
 * and a CPU's is a band. */
typedef struct plan {
    fy_tuning tuning;
    int64_t group;
    int64_t rows, columns; /* of a patch or band */
    int64_t across, down;  /* how many of those a frame has */
    int64_t tiles;
    int64_t run;
} plan;

static plan plan_for(const fy_device *device, const ferry_array *frames) {
    plan how = {.tuning = fy_tuning_for(device, &fy_video_family), .group = 1};
    const int32_t *knobs = how.tuning.values;
    bool on_cpu = fy_is_host(device);

    how.rows = knobs[on_cpu ? BAND_ROWS : PATCH_ROWS];
    how.columns = on_cpu ? BAND_COLUMNS : PATCH_BYTES / fy_type_bytes(frames->type);
    how.down = fy_divide_up(frames->shape[1], how.rows);
    how.across = fy_divide_up(frames->shape[2], how.columns);
    int64_t wanted = fy_min(knobs[GROUP], MOST_TILE_ROWS / how.rows);
    int64_t parts = how.down * how.across;
    if (!on_cpu) how.group = fy_fit_group(device, parts < wanted ? SMALL_GROUP : wanted);
    how.tiles = fy_divide_up(parts, how.group);

    /* Each run reads the frame before it once more, so there are only enough to fill the device. */
    int64_t groups =
        device->about.compute_units * (on_cpu ? BANDS_PER_UNIT : knobs[ITEMS_PER_UNIT] / how.group);
    int64_t runs =
        fy_max(groups / fy_max(1, how.tiles), fy_divide_up(frames->shape[0], LONGEST_RUN));
    how.run = fy_divide_up(frames->shape[0], runs);
    return how;
}

int64_t fy_measure_scratch(const fy_op *op, const fy_operand *frames) {
    return plan_for(op->device, &frames->array).tiles * FY_FRAME_SUMS * (int64_t)sizeof(uint64_t);
}

static bool has_solid_rows(const fy_operand *frames) {
    return frames->array.strides[2] == fy_type_bytes(frames->array.type);
}

/* Whether the aligned unit of so many bytes that holds the last pixel is inside the buffer. */
static bool ends_inside(const fy_operand *frames, int64_t unit) {
    int64_t end = frames->array.offset + frames->extent.high;
    return fy_divide_up(end, unit) * unit <= frames->block->storage.size;
}

/* The bytes that a GPU can load at once: 16, 4, or 1 for a pixel at a time. */
static int64_t load_bytes(const fy_operand *frames) {
    const ferry_array *array = &frames->array;
    int64_t bits = array->offset;

    if (!has_solid_rows(frames)) return 1;
    for (int axis = 0; axis < 2; axis++)
        bits |= array->shape[axis] > 1 ? array->strides[axis] : 0;
    if (bits % PATCH_BYTES == 0 && ends_inside(frames, PATCH_BYTES) &&
        llabs(array->strides[1]) <= INT32_MAX)
        return PATCH_BYTES;
    return ends_inside(frames, 4) ? 4 : 1;
}

static void begin_patches(fy_job *job, fy_op *op, const plan *how, const fy_operand *frames,
                          const fy_operand *previous) {
    static const fy_embedded *const files[] = {&fy_warp_cl,          &fy_video_sums_cl,
                                               &fy_video_words_cl,   &fy_video_patch_cl,
                                               &fy_video_patches_cl, NULL};
    const int64_t *shape = frames->array.shape;
    int64_t load = fy_min(load_bytes(frames), load_bytes(previous));

    fy_job_begin(job, op, files, how->group);
    fy_job_define(job, "ROWS", how->rows);
    fy_job_define(job, "LOAD", load);
    fy_job_define(job, "RAGGED",
                  load < PATCH_BYTES || shape[1] % how->rows || shape[2] % how->columns);
    fy_job_define(job, "LONGEST_RUN", LONGEST_RUN);
}

static void begin_bands(fy_job *job, fy_op *op, const plan *how) {
    static const fy_embedded *const files[] = {&fy_video_sums_cl, &fy_video_vectors_cl,
                                               &fy_video_bands_cl, NULL};

    fy_job_begin(job, op, files, 1);
    fy_job_define(job, "ROWS", how->rows);
    fy_job_define(job, "COLUMNS", how->columns);
    fy_job_define(job, "FRAGILE_VECTORS", op->device->quirks.fragile_vectors);
}

/* As `survey` in video_sums.cl. */
typedef struct survey {
    int64_t frame_step, row_step, column_step;
    int64_t previous_row_step, previous_column_step;
    int64_t count, height, width;
    int64_t across, parts, tiles, run;
    int32_t has_above, has_left;
    uint32_t black_level, tolerance;
} survey;

static ferry_status sum_tiles(fy_op *op, const fy_footage *footage, const fy_region *region,
                              const plan *how, const fy_operand *partials) {
    const ferry_array *frames = &region->frames.array;
    const fy_operand *previous = region->has_previous ? &region->previous : &region->frames;
    survey facts = {
        .frame_step = frames->strides[0],
        .row_step = frames->strides[1],
        .column_step = frames->strides[2],
        .previous_row_step = previous->array.strides[1],
        .previous_column_step = previous->array.strides[2],
        .count = frames->shape[0],
        .height = frames->shape[1],
        .width = frames->shape[2],
        .across = how->across,
        .parts = how->across * how->down,
        .tiles = how->tiles,
        .run = how->run,
        .has_above = region->has_above,
        .has_left = region->has_left,
        .black_level = (uint32_t)footage->black_level,
        .tolerance = (uint32_t)footage->tolerance,
    };
    fy_job job;

    if (fy_is_host(op->device)) begin_bands(&job, op, how);
    else begin_patches(&job, op, how, &region->frames, previous);
    fy_job_type(&job, "pixel", frames->type);
    fy_job_define(&job, "SIZE", fy_type_bytes(frames->type));
    fy_job_array(&job, partials);
    fy_job_array(&job, &region->frames);
    fy_job_array(&job, previous);
    fy_job_bytes(&job, &facts, sizeof facts);
    ferry_status status =
        fy_job_run(&job, "sum_tiles", how->tiles * fy_divide_up(facts.count, how->run));
    fy_job_end(&job);
    return status;
}

static ferry_status settle(fy_op *op, const fy_footage *footage, const fy_region *region,
                           int64_t tiles, const fy_operand *partials) {
    static const fy_embedded *const files[] = {&fy_video_sums_cl, &fy_video_quotient_cl,
                                               &fy_video_figures_cl, NULL};
    int64_t height = footage->height;
    int64_t width = footage->width;
    int64_t pixels = height * width;
    int64_t steps = pixels ? 2 * pixels - height - width : 0;
    int64_t borders =
        height * ((width - 1) / FY_BLOCK_SIDE) + width * ((height - 1) / FY_BLOCK_SIDE);
    bool is_first = !region->has_above && !region->has_left;
    fy_job job;

    fy_job_begin(&job, op, files,
                 fy_is_host(op->device) ? 1 : fy_fit_group(op->device, FIGURES_GROUP));
    fy_job_array(&job, &region->figures);
    fy_job_array(&job, is_first && region->is_last ? NULL : &region->totals);
    fy_job_array(&job, partials);
    fy_job_long(&job, tiles);
    fy_job_long(&job, is_first);
    fy_job_long(&job, region->is_last);
    fy_job_long(&job, region->has_previous);
    fy_job_long(&job, fy_type_bytes(region->figures.array.type));
    fy_job_long(&job, pixels);
    fy_job_long(&job, borders);
    fy_job_long(&job, steps - borders);
    ferry_status status = fy_job_run(&job, "settle", region->frames.array.shape[0]);
    fy_job_end(&job);
    return status;
}

ferry_status fy_measure(fy_op *op, const fy_footage *footage, const fy_region *region) {
    plan how = plan_for(op->device, &region->frames.array);
    ferry_shape shape = FERRY_SHAPE(region->frames.array.shape[0], FY_FRAME_SUMS, how.tiles);
    fy_operand partials;

    if (!how.tiles) return settle(op, footage, region, 0, NULL);
    ferry_status status = fy_op_scratch(op, FERRY_U64, shape, &partials);
    if (!status) status = sum_tiles(op, footage, region, &how, &partials);
    return status ? status : settle(op, footage, region, how.tiles, &partials);
}
