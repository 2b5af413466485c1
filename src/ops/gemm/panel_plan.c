/* Costs are rough counts of one core's cycles. */
#include "ops/gemm/panel.h"

#include "ops/core/check.h"
#include "ops/gemm/tuning.h"

#include <float.h>

#define MOST_ROOM FY_MIB

#define COPY_CYCLES_PER_BYTE 0.15
#define TURN_CYCLES 0.5   /* more, for an element that is packed across its lines */
#define SINGLE_CYCLES 2.0 /* for an element that is moved by itself */
#define WAKE_CYCLES 2e4   /* the least that is worth another core */
#define LAUNCH_CYCLES 5e4

#ifdef __aarch64__
enum { NARROW_REGISTERS = 32 };
#else
enum { NARROW_REGISTERS = 16 };
#endif

/* The largest patch of `c` that a work-item has room for. */
typedef struct limits {
    int64_t rows, columns;
} limits;

static int64_t round_up(int64_t count, int64_t unit) {
    return fy_divide_up(count, unit) * unit;
}

static int64_t round_down(int64_t count, int64_t unit) {
    return fy_max(1, count / unit) * unit;
}

/* The sums take three quarters of the registers. AVX-512 and ARM have 32 of those. */
static fy_panel_tile tile_for(const fy_device *device, ferry_type type) {
    int64_t parts = fy_type_family(type) == FY_COMPLEX ? 2 : 1;
    int64_t sum_bytes = fy_type_bytes(fy_computed_as(type));
    int64_t bytes = device->vector_bytes >= 64 ? 64 : device->vector_bytes >= 32 ? 32 : 16;
    int64_t vectors = (bytes == 64 ? 32 : NARROW_REGISTERS) / 8;

    if (device->quirks.fragile_vectors) bytes = sum_bytes;
    return (fy_panel_tile){
        .lanes = bytes / sum_bytes * parts,
        .vectors = vectors,
        .rows = FY_PANEL_REAL_ROWS / parts,
        .columns = bytes / sum_bytes * vectors,
        .sum_bytes = sum_bytes,
        .room = fy_min(MOST_ROOM, fy_local_room(device) / 16 * 15),
    };
}

/* One step of the depth. A lone vector's sums wait for each other, so it costs more than its share.
 */
static double step_cost(const fy_panel_tile *tile, int64_t rows, int64_t columns) {
    int64_t vectors = fy_divide_up(columns * tile->vectors, tile->columns);
    int64_t lone = vectors % tile->vectors;

    return (double)fy_divide_up(rows, tile->rows) * (double)(3 * vectors + lone);
}

static double pack_cost(const fy_panel_tile *tile, const fy_matrix *factor) {
    double copy = COPY_CYCLES_PER_BYTE * (double)tile->sum_bytes;

    if (factor->column_step == 1) return copy;
    return copy + (factor->row_step == 1 ? TURN_CYCLES : SINGLE_CYCLES);
}

static double patch_cost(const fy_panel_tile *tile, const fy_product *product, int64_t rows,
                         int64_t columns, int64_t depth) {
    double step = step_cost(tile, rows, columns) + (double)rows * pack_cost(tile, &product->a) +
                  (double)columns * pack_cost(tile, &product->b);
    double singles = product->c.column_step == 1 ? 0 : (double)rows * (double)columns;

    return step * (double)depth + SINGLE_CYCLES * singles * (double)fy_divide_up(depth, 256);
}

static double whole_cost(const fy_panel_tile *tile, const fy_product *product) {
    return patch_cost(tile, product, product->c.rows, product->c.columns, product->a.columns);
}

static fy_product oriented(const fy_panel_tile *tile, fy_product product) {
    if (product.lower) {
        product.c.columns = product.b.columns = fy_min(product.c.columns, product.c.rows);
        return product;
    }
    fy_product turned = fy_product_transposed(product);
    return whole_cost(tile, &turned) < whole_cost(tile, &product) ? turned : product;
}

/* Follows the layout of multiply_patch(). A's rows get at most a quarter of the room. */
static limits choose_blocks(fy_panel_plan *plan, const fy_tuning *tuning) {
    const fy_panel_tile *tile = &plan->tile;
    const fy_product *product = &plan->product;
    int64_t room = tile->room / tile->sum_bytes;
    int64_t depth = tuning->values[FY_GEMM_PANEL_DEPTH];
    int64_t area = depth * tuning->values[FY_GEMM_PANEL_COLUMNS] * 4 / tile->sum_bytes;

    depth = round_down(fy_min(depth, room / (4 * fy_max(tile->columns, 2 * tile->rows))),
                       tile->columns);
    depth = fy_divide_up(product->a.columns, fy_divide_up(product->a.columns, depth));
    plan->block_depth = depth = round_up(depth, tile->columns);

    int64_t pitch = depth + tile->columns;
    plan->block_rows =
        round_down(fy_min(tuning->values[FY_GEMM_PANEL_ROWS], room / 4 / pitch), tile->rows);
    room -= plan->block_rows * pitch;

    bool keeps_sums = product->c.type == FERRY_F16 && product->a.columns > depth;
    int64_t columns = fy_min(area / depth, (keeps_sums ? room / 2 : room) / (depth + 1));
    columns =
        fy_min(round_down(columns, tile->columns), round_up(product->c.columns, tile->columns));
    if (!keeps_sums) return (limits){product->c.rows, columns};
    return (limits){round_down(room / columns - (depth + 1), tile->rows), columns};
}

/* The time until the last core is done. */
static double parts_cost(const fy_panel_plan *plan, fy_panel_parts parts, int64_t cores) {
    const fy_product *product = &plan->product;
    const fy_matrix *c = &product->c;
    int64_t bands = product->lower ? parts.columns / 2 : parts.columns;
    int64_t height = product->lower ? 2 * c->rows - c->columns : c->rows;
    int64_t rounds = fy_divide_up(parts.batch * parts.rows * bands * parts.depth, cores);
    double cost = patch_cost(&plan->tile, product, fy_divide_up(height, parts.rows),
                             round_up(fy_divide_up(c->columns, parts.columns), plan->tile.columns),
                             fy_divide_up(product->a.columns, parts.depth));

    cost *= (double)rounds * (double)fy_divide_up(c->batch, parts.batch);
    if (parts.depth == 1) return cost;
    return cost + LAUNCH_CYCLES +
           SINGLE_CYCLES * (double)(c->batch * c->rows * c->columns * parts.depth) / (double)cores;
}

/* Tries some numbers of bands of columns, each with the rows cut so as to fill a whole number of
 * rounds of the cores. Keeps what is cheaper than `*best`. */
static void try_patches(fy_panel_plan *plan, limits most, int64_t cores, int64_t slices,
                        double *best) {
    const fy_matrix *c = &plan->product.c;
    int64_t fold = plan->product.lower ? 2 : 1;
    int64_t fewest_rows = fy_divide_up(c->rows, most.rows);
    int64_t most_rows = fy_divide_up(c->rows, plan->tile.rows);
    int64_t fewest = fy_divide_up(c->columns, most.columns * fold);
    int64_t last = fy_min(fewest + cores, fy_divide_up(c->columns, plan->tile.columns * fold));
    fy_panel_parts parts = {.batch = fy_min(c->batch, 8 * cores), .depth = slices};

    for (int64_t bands = fewest; bands <= last; bands += 1 + (bands - fewest) / 4) {
        int64_t others = parts.batch * bands * slices;
        int64_t least = fy_divide_up(others * fewest_rows, cores);

        for (int64_t rounds = least; rounds < least + 3; rounds++) {
            parts.columns = bands * fold;
            parts.rows = fy_min(rounds * cores / others, most_rows);

            double cost = parts_cost(plan, parts, cores);
            if (cost >= *best) continue;
            *best = cost;
            plan->parts = parts;
        }
    }
}

fy_panel_plan fy_panel_plan_for(const fy_device *device, const fy_product *product,
                                int64_t scratch) {
    fy_tuning tuning = fy_tuning_for(device, &fy_gemm_family);
    fy_panel_plan plan = {.tile = tile_for(device, product->a.type)};

    plan.product = oriented(&plan.tile, *product);
    const fy_matrix *c = &plan.product.c;
    limits most = choose_blocks(&plan, &tuning);
    double worth = 1 + whole_cost(&plan.tile, &plan.product) * (double)c->batch / WAKE_CYCLES;
    int64_t cores = fy_max(1, device->about.compute_units);
    if (worth < (double)cores) cores = (int64_t)worth;

    int64_t copies = scratch / plan.tile.sum_bytes / (c->batch * c->rows * c->columns);
    int64_t slices = fy_min(cores, fy_min(copies, product->a.columns / plan.block_depth));
    double best = DBL_MAX;

    try_patches(&plan, most, cores, 1, &best);
    for (; slices > 1; slices /= 2)
        try_patches(&plan, most, cores, slices, &best);
    return plan;
}
