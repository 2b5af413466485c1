/* Picks a tile, and a number of slices, by an estimate of the cycles that each choice takes. The
 * constants are an H100's, and only their proportions matter. */
#include "ops/gemm/tiling.h"

#include "ops/core/check.h"

#include <math.h>

enum {
    STRIP_BYTES = 128,
    MOST_SUM_REGISTERS = 128,
    MOST_WAVES = 4,
    LONGEST_SLICE = 1 << 30,

    /* For one compute unit. */
    BUSY_ITEMS = 128,
    READ_BYTES_A_CYCLE = 48,
    WRITTEN_BYTES_A_CYCLE = 20,
    TILE_CYCLES = 150,
    STAGE_CYCLES = 320,
    LAUNCH_CYCLES = 10000
};

typedef struct shape {
    int rows, columns, group, split_rows;
} shape;

/* Of two that are estimated alike, the first is taken. */
static const shape plain_shapes[] = {{128, 256, 256, 16},
                                     {64, 256, 256, 8},
                                     {128, 128, 256, 16},
                                     {64, 128, 128, 8},
                                     {64, 128, 256, 8},
                                     {64, 64, 128, 8},
                                     {64, 64, 256, 16},
                                     {32, 64, 128, 8},
                                     {32, 32, 64, 8},
                                     {16, 128, 128, 4},
                                     {128, 16, 128, 32},
                                     {16, 16, 64, 8},
                                     {0}};
static const shape tensor_shapes[] = {
    {128, 256, 256, 2}, {128, 128, 128, 2}, {128, 128, 256, 2}, {64, 128, 128, 2}, {64, 64, 128, 2},
    {32, 32, 128, 2},   {16, 64, 128, 1},   {64, 16, 128, 4},   {16, 16, 32, 1},   {0}};
static const shape warpgroup_shapes[] = {
    {128, 256, 256, 8}, {128, 128, 256, 8}, {64, 128, 128, 4}, {0}};

typedef struct problem {
    const fy_device *device;
    const int32_t *knobs;
    const fy_product *product;
    int64_t room;
    int factor_bytes, sum_bytes;
} problem;

static double multiplications_a_cycle(fy_engine engine, ferry_type type) {
    bool plain = engine > FY_TENSOR_CORES;

    switch (type) {
    case FERRY_F16: return plain ? 107 : engine == FY_WARPGROUPS ? 3000 : 1600;
    case FERRY_F32: return plain ? 107 : 600;
    case FERRY_F64: return plain ? 55 : 128;
    case FERRY_C64: return 26;
    default: return plain ? 14 : 32;
    }
}

/* A smaller group keeps each work-item's share, and so has a smaller tile. */
static void shrink_group(fy_tiling *tiling, int64_t limit) {
    for (; tiling->group > limit; tiling->group /= 2) {
        if (tiling->split_rows * tiling->split_rows < tiling->group) {
            tiling->columns /= 2;
        } else {
            tiling->rows /= 2;
            tiling->split_rows /= 2;
        }
    }
}

static bool fit_plain(const problem *task, fy_tiling *tiling) {
    int registers = tiling->rows * tiling->columns / tiling->group * task->sum_bytes / 4;
    bool portable = tiling->engine == FY_PORTABLE;

    if (tiling->rows * tiling->columns > task->knobs[FY_GEMM_TILE] ||
        registers > task->knobs[FY_GEMM_SUMS])
        return false;
    shrink_group(tiling, fy_fit_group(task->device, tiling->group));
    tiling->depth = (int)fy_max(8, task->knobs[FY_GEMM_DEPTH] * 4 / task->sum_bytes);

    int64_t bytes = tiling->depth * ((tiling->rows + tiling->columns) * task->sum_bytes + 32L);
    int64_t fitting = (int64_t)task->device->about.local_memory / bytes;
    tiling->stages = (int)fy_min(fitting, portable ? 2 : task->knobs[FY_GEMM_STAGES]);
    return tiling->stages >= 2;
}

static bool fit_tensor(const problem *task, fy_tiling *tiling) {
    int registers = tiling->rows * tiling->columns / tiling->group * task->sum_bytes / 4;
    bool warpgroups = tiling->engine == FY_WARPGROUPS;

    if (registers > MOST_SUM_REGISTERS || fy_fit_group(task->device, tiling->group) < tiling->group)
        return false;
    tiling->depth = STRIP_BYTES / task->factor_bytes;

    int64_t strips = fy_max(tiling->rows, tiling->depth) + fy_max(tiling->columns, tiling->depth);
    int64_t wanted = warpgroups && tiling->group > 128 ? 6 : 4;
    tiling->stages = (int)fy_min(wanted, fy_local_room(task->device) / (strips * STRIP_BYTES));
    return tiling->stages >= (warpgroups ? 3 : 2);
}

static int64_t count_tiles(const fy_matrix *c, const fy_tiling *tiling) {
    return c->batch * fy_divide_up(c->rows, tiling->rows) *
           fy_divide_up(c->columns, tiling->columns);
}

/* Infinite if it cannot be done. */
static double estimate(const problem *task, const fy_tiling *tiling, int64_t busy_tiles) {
    const fy_matrix *c = &task->product->c;
    int64_t units = fy_max(1, task->device->about.compute_units);
    double area = (double)tiling->rows * tiling->columns;
    double sliced_bytes =
        (double)(c->batch * c->rows * c->columns) * (double)(tiling->slices * task->sum_bytes);

    if (tiling->slice_terms > LONGEST_SLICE ||
        count_tiles(c, tiling) > INT32_MAX / tiling->slices ||
        (tiling->slices > 1 && sliced_bytes > (double)task->room))
        return INFINITY;

    double term =
        area / multiplications_a_cycle(tiling->engine, task->product->a.type) +
        (double)(tiling->rows + tiling->columns) * task->factor_bytes / READ_BYTES_A_CYCLE;
    double tile = term * (double)tiling->slice_terms +
                  area * task->sum_bytes / WRITTEN_BYTES_A_CYCLE + TILE_CYCLES;
    int64_t turns =
        fy_max(fy_divide_up(busy_tiles * tiling->slices, units), BUSY_ITEMS / tiling->group);
    double waiting = (double)tiling->slice_terms / tiling->depth * STAGE_CYCLES;
    double joining = LAUNCH_CYCLES + sliced_bytes / (double)(units * READ_BYTES_A_CYCLE);
    return (double)turns * tile + waiting + (tiling->slices > 1 ? joining : 0);
}

/* Tries the terms whole, and in as many slices as give each compute unit 1 to MOST_WAVES groups. */
static void try_slices(const problem *task, fy_tiling tiling, fy_tiling *best, double *least) {
    const fy_product *product = task->product;
    int64_t terms = product->a.columns;
    int64_t tiles = count_tiles(&product->c, &tiling);

    if (product->lower)
        tiles = fy_min(tiles, (tiles + product->c.batch * fy_divide_up(product->c.rows, 64)) / 2);
    for (int64_t waves = 0; waves <= MOST_WAVES; waves++) {
        int64_t slices = waves * task->device->about.compute_units / tiles;
        if (waves && slices < 2) continue;

        slices = fy_max(1, fy_max(slices, fy_divide_up(terms, LONGEST_SLICE)));
        tiling.slice_terms = fy_divide_up(terms, slices * tiling.depth) * tiling.depth;
        tiling.slices = fy_divide_up(terms, tiling.slice_terms);

        double cycles = estimate(task, &tiling, tiles);
        if (cycles >= *least) continue;
        *least = cycles;
        *best = tiling;
    }
}

/* A warpgroup's tile is mostly empty in such a product, and one of the warps' is not. */
static bool is_narrow(const fy_matrix *c) {
    return c->rows <= 32 || c->columns <= 64;
}

bool fy_tiling_choose(const fy_device *device, const fy_tuning *knobs, const fy_product *product,
                      fy_engine engine, int64_t room, fy_tiling *tiling) {
    ferry_type type = product->a.type;
    problem task = {device,
                    knobs->values,
                    product,
                    room,
                    (int)fy_type_bytes(type),
                    (int)fy_type_bytes(fy_computed_as(type))};
    bool plain = engine > FY_TENSOR_CORES;
    const shape *tile = plain                     ? plain_shapes
                        : engine == FY_WARPGROUPS ? warpgroup_shapes
                                                  : tensor_shapes;
    double least = INFINITY;

    if (engine == FY_WARPGROUPS && is_narrow(&product->c)) return false;
    for (; tile->rows; tile++) {
        fy_tiling candidate = {.engine = engine,
                               .rows = tile->rows,
                               .columns = tile->columns,
                               .group = tile->group,
                               .split_rows = tile->split_rows};
        if (plain ? fit_plain(&task, &candidate) : fit_tensor(&task, &candidate))
            try_slices(&task, candidate, tiling, &least);
    }
    return least < INFINITY;
}
