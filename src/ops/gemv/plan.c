#include "ops/gemv/plan.h"

#include "ops/core/check.h"
#include "ops/tuning/tuning.h"

enum { GROUP, LOADS, ROUNDS, WIDTH, GROUPS_PER_UNIT };

const fy_op_family fy_gemv_family = {
    "gemv",
    {
        /* On a CPU, 1 takes the kernels that are made for it. */
        [GROUP] = {"group", {1, 64, 128, 256, 512, 1024}},
        /* The loads from the matrix that a work-item has under way. */
        [LOADS] = {"loads", {4, 8, 16}},
        /* The fewest rounds of those that are worth a work-item. */
        [ROUNDS] = {"rounds", {1, 2, 4, 8, 16}},
        /* The work-items that stand side by side along a column. */
        [WIDTH] = {"width", {8, 16, 32, 64, 128, 256}},
        /* The work-groups for each compute unit, where sums are split to make more. */
        [GROUPS_PER_UNIT] = {"groups_per_unit", {4, 8, 16, 32, 64, 128}},
    },
    (const fy_preset[]){
        {"default", {{256, 8, 2, 32, 32}}},
        {"kind cpu", {{[GROUP] = 1, [LOADS] = 4, [GROUPS_PER_UNIT] = 4}}},
        {"vendor nvidia", {{[LOADS] = 16}}},
        {NULL, {{0}}},
    },
};

enum {
    BAND_ROWS = 4,
    FEWEST_LANES = 4,          /* along a row, so that a team's load uses whole sectors */
    LONGEST_SERIAL = 4096,     /* additions to one sum, for accuracy */
    BAND_BYTES = 16384,        /* of a CPU's sums */
    LEAST_RUN_BYTES = 1 << 18, /* that are worth a CPU's work-item */
    LINE_BYTES = 64,
    SPAN_MULTIPLE = 64,
    MOST_SEGMENTS = 1 << 24
};

bool fy_gemv_goes_across(const fy_matrix *a) {
    if (a->rows == 1 || a->columns == 1) return a->rows > 1;
    return !a->column_step || (a->row_step && fy_abs(a->row_step) < fy_abs(a->column_step));
}

/* Whether a matrix's every row may be read in packs. */
static bool rows_are_packs(const fy_matrix *matrix) {
    int64_t steps =
        (matrix->rows > 1 ? matrix->row_step : 0) | (matrix->batch > 1 ? matrix->batch_step : 0);

    return matrix->column_step == 1 && matrix->offset % FY_GEMV_PACK_BYTES == 0 &&
           steps * fy_type_bytes(matrix->type) % FY_GEMV_PACK_BYTES == 0;
}

/* Cuts the sums into about `wanted` segments, whose lengths are multiples of `multiple`. */
static void cut_sums(const fy_product *product, int64_t wanted, int64_t multiple, int64_t room,
                     fy_gemv_plan *plan) {
    const fy_matrix *a = &product->a;
    int64_t most = room / fy_type_bytes(fy_computed_as(a->type)) / a->batch / a->rows;
    int64_t segments = fy_max(1, fy_min(wanted, fy_min(most, MOST_SEGMENTS)));

    plan->span = fy_divide_up(a->columns, segments * multiple) * multiple;
    plan->segments = fy_divide_up(a->columns, plan->span);
}

static void choose_loads(const fy_device *device, const fy_product *product, int64_t loads,
                         fy_gemv_plan *plan) {
    const fy_matrix *a = &product->a;
    fy_matrix turned = fy_matrix_transposed(*a);
    fy_matrix x = fy_matrix_transposed(product->b);
    int64_t pack = FY_GEMV_PACK_BYTES / fy_type_bytes(a->type);
    bool packs = pack > 1 && !device->quirks.fragile_vectors;
    bool packs_terms =
        packs && !plan->across && a->columns >= pack && rows_are_packs(a) && rows_are_packs(&x);

    plan->packs_rows = packs && plan->across && a->rows % pack == 0 && rows_are_packs(&turned);
    plan->rows = plan->packs_rows ? pack : BAND_ROWS;
    plan->terms = packs_terms ? pack : 1;
    plan->steps = plan->packs_rows ? loads : loads / BAND_ROWS;

    /* Small loads take few registers, and it needs more of them to keep memory busy. */
    if (!plan->packs_rows && !packs_terms && pack > 2) plan->steps *= 2;
}

static void plan_teams(const fy_device *device, const fy_product *product, const int32_t *knobs,
                       int64_t room, fy_gemv_plan *plan) {
    const fy_matrix *a = &product->a;

    plan->kernel = "multiply_by_teams";
    choose_loads(device, product, knobs[LOADS], plan);
    plan->group = fy_teams_fit_group(device, knobs[GROUP],
                                     plan->rows * fy_type_bytes(fy_computed_as(a->type)));
    plan->bands = fy_divide_up(a->rows, plan->rows);

    int64_t count = a->batch * plan->bands;
    int64_t steps = fy_divide_up(a->columns, plan->terms);
    int64_t shares = fy_divide_up(steps, plan->steps * knobs[ROUNDS]);
    if (plan->across)
        plan->teams =
            fy_teams_across(plan->group, count, shares, fy_min(plan->bands, knobs[WIDTH]));
    else
        plan->teams =
            fy_teams_along(plan->group, count, fy_max(shares, fy_min(steps / 2, FEWEST_LANES)));

    /* Fewer than four segments do not pay for the second launch. */
    int64_t lanes = plan->teams.lanes;
    int64_t groups = (int64_t)device->about.compute_units * knobs[GROUPS_PER_UNIT];
    int64_t wanted = fy_min(groups / fy_teams_groups(&plan->teams), shares / lanes);
    cut_sums(product, fy_max(wanted < 4 ? 1 : wanted, a->columns / (lanes * LONGEST_SERIAL)),
             lanes * plan->terms * plan->steps, room, plan);
    plan->teams.count *= plan->segments;
}

static void plan_runs(const fy_device *device, const fy_product *product, const int32_t *knobs,
                      int64_t room, fy_gemv_plan *plan) {
    const fy_matrix *a = &product->a;
    int64_t size = fy_type_bytes(a->type);
    int64_t sum_size = fy_type_bytes(fy_computed_as(a->type));
    int64_t groups = (int64_t)device->about.compute_units * knobs[GROUPS_PER_UNIT];

    plan->group = 1;
    plan->streams = knobs[LOADS];
    plan->height = BAND_BYTES / sum_size;

    /* Columns go by lines only if they have one. */
    bool by_columns = plan->across && a->rows >= LINE_BYTES / sum_size;
    bool is_short = !by_columns && a->columns <= FY_GEMV_MOST_SHORT;
    int64_t band_rows = is_short ? 1 : fy_min(a->rows, by_columns ? plan->height : plan->streams);
    plan->kernel = by_columns ? "multiply_columns" : is_short ? "multiply_short" : "multiply_rows";
    plan->bands = fy_divide_up(a->rows, band_rows);

    /* Short segments also keep their part of x in the cache, from one band to the next. */
    int64_t count = a->batch * plan->bands;
    int64_t wanted =
        fy_min(groups / count, a->columns / fy_divide_up(LEAST_RUN_BYTES, band_rows * size));
    cut_sums(product, fy_max(wanted, a->columns / (4 * (int64_t)LONGEST_SERIAL)), SPAN_MULTIPLE,
             room, plan);

    int64_t unit_bytes = band_rows * fy_min(plan->span, a->columns) * size;
    plan->run = fy_max(fy_divide_up(LEAST_RUN_BYTES, unit_bytes),
                       count * plan->segments / fy_max(1, 4 * groups));
}

fy_gemv_plan fy_gemv_plan_for(const fy_device *device, const fy_product *product, int64_t room) {
    fy_tuning tuning = fy_tuning_for(device, &fy_gemv_family);
    fy_gemv_plan plan = {.by_runs = tuning.values[GROUP] == 1 && fy_is_host(device) &&
                                    !device->quirks.fragile_vectors,
                         .across = fy_gemv_goes_across(&product->a)};

    if (plan.by_runs) plan_runs(device, product, tuning.values, room, &plan);
    else plan_teams(device, product, tuning.values, room, &plan);
    return plan;
}
