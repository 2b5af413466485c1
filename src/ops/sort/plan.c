#include "ops/sort/plan.h"

#include "ops/core/job.h"

/* GROUP    Work-items in a group. Below a band, each takes long runs by itself.
 * KEYS     Bare 32-bit keys for each work-item of a tile. Wider ones and pairs are fewer.
 * CHAIN    Whether tiles may wait on each other, on a device that allows it.
 * VOTES    One more than how many of four keys find their peers by votes, where there are warps.
 * WINDOW   Links of the chain that are loaded at once.
 * AHEAD    One more than the distance, in tiles, at which keys are prefetched; 1 for not at all.
 * COPIES   Of each counter in the first count.
 * SPANS    For each compute unit, when tiles are not chained.
 * LINE     Bytes of keys or values that a long run gathers for a bucket before it stores them. */
enum { GROUP, KEYS, CHAIN, VOTES, WINDOW, AHEAD, COPIES, SPANS, LINE };

static const fy_preset presets[] = {
    {"default", {{256, 12, FY_ON, 5, 8, 1, 8, 8, 128}}},
    {"kind cpu", {{[GROUP] = 1, [SPANS] = 2}}},
    {"vendor nvidia", {{[KEYS] = 40, [VOTES] = 3, [AHEAD] = 129, [COPIES] = 32}}},
    {NULL, {{0}}},
};

const fy_op_family fy_sort_family = {
    .name = "sort",
    .knobs =
        {
            [GROUP] = {"group", {1, 32, 64, 128, 256, 384, 512, 768, 1024}},
            [KEYS] = {"keys", {4, 8, 12, 16, 20, 24, 28, 32, 40, 48}},
            [CHAIN] = {"chain", {FY_OFF, FY_ON}},
            [VOTES] = {"votes", {1, 2, 3, 4, 5}},
            [WINDOW] = {"window", {1, 2, 4, 8, 16}},
            [AHEAD] = {"ahead", {1, 33, 65, 129, 257, 513}},
            [COPIES] = {"copies", {1, 8, 16, 32}},
            [SPANS] = {"spans", {1, 2, 4, 8, 16}},
            [LINE] = {"line", {16, 64, 128, 256}},
        },
    .presets = presets,
};

/* The kernels' own constants. */
enum { BAND = 32, FEW = 96 };

enum {
    MERGED_GROUP = 512,
    MERGED_KEYS = 8,
    LEAST_RUN = 32768,   /* keys that are worth a work-item's launch */
    LEAST_COUNT = 16384, /* and worth clearing and adding up a group's counters */
    MOST_SPAN = 1 << 30,
    MOST_TILES = 1 << 20 /* in a launch of several rows */
};

static int64_t key_bytes(const fy_sort_plan *plan) {
    return fy_type_bytes(plan->key_type);
}

static int64_t widest_bytes(const fy_sort_plan *plan) {
    return fy_max(key_bytes(plan), plan->value_bytes);
}

static int64_t row_bytes(const fy_sort_plan *plan) {
    return plan->length * (key_bytes(plan) + plan->value_bytes);
}

static int64_t units_of(const fy_device *device) {
    return fy_max(1, device->about.compute_units);
}

int64_t fy_sort_counts_length(const fy_sort_plan *plan, int64_t rows) {
    return rows * plan->counted * plan->spans * FY_SORT_DIGITS;
}

int64_t fy_sort_chain_length(const fy_sort_plan *plan, int64_t rows) {
    if (plan->method != FY_SORT_CHAINED) return 0;
    return (1 + plan->window + rows * plan->tiles) * FY_SORT_DIGITS;
}

int64_t fy_sort_maps_bytes(const fy_sort_plan *plan, int64_t rows) {
    return plan->method == FY_SORT_RUNS ? rows * FY_SORT_MAP_BYTES : 0;
}

static int64_t scratch_for(const fy_sort_plan *plan, int64_t rows) {
    int64_t places = fy_sort_counts_length(plan, rows) + fy_sort_chain_length(plan, rows);
    return rows * row_bytes(plan) + places * fy_type_bytes(plan->place_type) +
           fy_sort_maps_bytes(plan, rows);
}

int64_t fy_sort_scratch_bytes(const fy_sort_plan *plan) {
    return scratch_for(plan, plan->batch);
}

/* As many rows as keep the scratch within 1.1 times the data and 1 MiB. It may be none. */
static int64_t largest_batch(const fy_sort_plan *plan) {
    int64_t data = plan->rows * row_bytes(plan);
    int64_t fixed = scratch_for(plan, 0);
    int64_t rows = (data + data / 10 + FY_MIB - fixed) / (scratch_for(plan, 1) - fixed);

    rows = fy_min(rows, fy_max(1, MOST_TILES / fy_max(1, plan->tiles)));
    return rows ? fy_divide_up(plan->rows, fy_divide_up(plan->rows, rows)) : 0;
}

/* Aims at `total` spans over all rows, each a multiple of `step` keys. */
static void cut_spans(fy_sort_plan *plan, int64_t total, int64_t least, int64_t step) {
    int64_t span = fy_divide_up(plan->length, fy_divide_up(total, plan->rows));

    plan->span = fy_divide_up(fy_min(fy_max(span, least), MOST_SPAN), step) * step;
    plan->spans = fy_divide_up(plan->length, plan->span);
}

static void plan_runs(const fy_device *device, const int32_t *knobs, fy_sort_plan *plan) {
    int64_t units = units_of(device);

    plan->group = 1;
    plan->line = knobs[LINE] / widest_bytes(plan);
    if (plan->length >= INT64_C(4) * LEAST_RUN && plan->rows < 2 * units) {
        plan->method = FY_SORT_RUNS;
        plan->counted = 1;
        cut_spans(plan, units * knobs[SPANS], LEAST_RUN, 1);
        plan->batch = plan->rows;
        return;
    }

    int64_t worthwhile = fy_divide_up(plan->rows * plan->length, LEAST_RUN / 8);
    plan->method = FY_SORT_ROWS;
    plan->groups = fy_min(fy_min(plan->rows, worthwhile), units * knobs[SPANS]);
    plan->batch = plan->length > FEW ? plan->groups : 0;
}

/* False if the rows are too long for it. */
static bool plan_merged(const fy_device *device, fy_sort_plan *plan) {
    int64_t group = fy_fit_group(device, MERGED_GROUP);
    int64_t keys = MERGED_KEYS;
    int64_t pitch = 1;

    while (group > BAND && group * keys * (key_bytes(plan) + 2) > fy_local_room(device))
        group /= 2;
    while (keys > 1 && group * keys * (key_bytes(plan) + 2) > fy_local_room(device))
        keys /= 2;
    if (plan->length > group * keys) return false;

    while (pitch < plan->length)
        pitch *= 2;
    plan->method = FY_SORT_MERGED;
    plan->group = group;
    plan->keys = keys;
    plan->groups = fy_divide_up(plan->rows, group * keys / pitch);
    return true;
}

/* Cuts the tile down to the local memory. False if none fits. */
static bool fit_tile(const fy_device *device, int64_t wanted_keys, fy_sort_plan *plan) {
    int64_t weight = key_bytes(plan) + plan->value_bytes + widest_bytes(plan);
    int64_t keys = fy_max(1, wanted_keys * 8 / weight);

    for (; plan->group >= BAND; plan->group = fy_fit_group(device, plan->group - 1)) {
        int64_t counters = plan->group / BAND * FY_SORT_DIGITS * 4;
        int64_t moves = FY_SORT_DIGITS * fy_type_bytes(plan->place_type);
        int64_t left = fy_local_room(device) - counters - moves - plan->group * 4 - 32;

        plan->keys = fy_min(keys, left / (plan->group * widest_bytes(plan)));
        if (plan->keys >= fy_min(keys, 4)) return true;
    }
    return false;
}

/* False if the counters do not fit. */
static bool fit_counters(const fy_device *device, int64_t copies, fy_sort_plan *plan) {
    int64_t copy_bytes = plan->counted * FY_SORT_DIGITS * 4;

    while (copies * copy_bytes > fy_local_room(device))
        copies /= 2;
    plan->copies = copies;
    return copies > 0;
}

/* False if the counters do not fit, or the tiles are so small that the chain would be too large. */
static bool plan_chained(const fy_device *device, const int32_t *knobs, fy_sort_plan *plan) {
    plan->method = FY_SORT_CHAINED;
    plan->counted = key_bytes(plan);
    plan->window = knobs[WINDOW];
    plan->ahead = knobs[AHEAD] - 1;
    plan->count_group = fy_fit_group(device, 1024);
    cut_spans(plan, 2 * units_of(device), LEAST_COUNT, 1024);
    plan->batch = largest_batch(plan);
    return plan->batch > 0 && fit_counters(device, knobs[COPIES], plan);
}

static void plan_spanned(const fy_device *device, const int32_t *knobs, fy_sort_plan *plan) {
    plan->method = FY_SORT_SPANNED;
    plan->counted = 1;
    plan->window = 0;
    plan->ahead = 0;
    plan->count_group = fy_fit_group(device, 256);
    fit_counters(device, knobs[COPIES], plan);

    /* A span of this many keys is more than ten times the size of its counts. */
    int64_t least = INT64_C(11) * FY_SORT_DIGITS * fy_type_bytes(plan->place_type) / 4;
    cut_spans(plan, units_of(device) * knobs[SPANS], least, plan->group * plan->keys);
    plan->batch = largest_batch(plan);
}

void fy_sort_plan_for(const fy_device *device, fy_sort_plan *plan) {
    fy_tuning tuning = fy_tuning_for(device, &fy_sort_family);
    const int32_t *knobs = tuning.values;

    /* A link of the chain has 30 bits for the position, which counts the last tile's filling. */
    plan->place_type = plan->length < (1 << 30) - (1 << 16) ? FERRY_U32 : FERRY_U64;
    plan->group = fy_min(knobs[GROUP], fy_fit_group(device, 1024));
    if (!fit_tile(device, knobs[KEYS], plan)) {
        plan_runs(device, knobs, plan);
        return;
    }
    if (plan_merged(device, plan)) return;

    plan->votes = device->ptx ? knobs[VOTES] - 1 : 0;
    plan->tiles = fy_divide_up(plan->length, plan->group * plan->keys);
    bool may_chain = device->groups_make_progress && knobs[CHAIN] == FY_ON;
    if (!may_chain || !plan_chained(device, knobs, plan)) plan_spanned(device, knobs, plan);
}
