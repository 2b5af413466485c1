/* Chooses and launches the kernels that solve a diagonal block. */
#include "ops/trsm/system.h"
#include "ops/tuning/tuning.h"

enum { GROUP, LEAF, STRIP };

const fy_op_family fy_trsm_family = {
    "trsm",
    {
        [GROUP] = {"group", {1, 64, 128, 256, 512}},
        [LEAF] = {"leaf", {32, 64, 128, 256, 512}},
        [STRIP] = {"strip", {8, 16, 32, 64}},
    },
    (const fy_preset[]){
        {"default", {{[GROUP] = 256, [LEAF] = 256, [STRIP] = 32}}},
        {"kind cpu", {{[GROUP] = 1, [LEAF] = 128}}},
        {NULL, {{0}}},
    },
};

extern const fy_embedded fy_trsm_system_cl, fy_trsm_columns_cl, fy_trsm_strips_cl, fy_trsm_lanes_cl;

/* Of trsm_strips.cl: a panel's width, a tile's side, and the most bytes of a panel that a work-item
 * holds. A small triangle gets a smaller program, so that more groups of a batch run at once. */
enum {
    BLOCK = 16,
    TILE = 4,
    MOST_FETCHED = 256,
    LEAST_LEAF = 32,
    SMALL_LEAF = 64,
    SMALL_GROUP = 64
};

/* Of trsm_lanes.cl: the bytes of a strip's row, and about the most of a packed triangle. */
enum { ROW_BYTES = 64, MOST_PACKED = 256 << 10, FEWEST_LANES = 3, RUNS_PER_CORE = 4 };

/* Of trsm_columns.cl: what a work-item should do, where it is a group of its own. */
enum { TERMS_PER_RUN = 1 << 16 };

static int64_t strips_local_bytes(const fy_leaf_plan *plan, int64_t size) {
    return (plan->rows * (plan->strip + TILE + 2) + BLOCK * (plan->rows + TILE)) * size;
}

static bool strips_fit(const fy_device *device, const fy_leaf_plan *plan, int64_t size) {
    return strips_local_bytes(plan, size) <= fy_local_room(device) &&
           plan->rows * BLOCK / plan->group * size <= MOST_FETCHED;
}

/* Whether a triangle is so small, or a batch with few right sides so long, that sharing a column
 * among work-items gains nothing. */
static bool suits_columns(const fy_device *device, const fy_matrix *x) {
    return x->rows <= BLOCK || (x->rows <= LEAST_LEAF && x->columns < TILE &&
                                x->batch >= 32 * (int64_t)device->about.compute_units);
}

static fy_leaf_plan plan_for_groups(const fy_device *device, const fy_matrix *x,
                                    fy_leaf_plan plan) {
    int64_t size = fy_type_bytes(x->type);
    fy_leaf_plan by_columns = {FY_BY_COLUMNS, LEAST_LEAF, plan.group, 1};
    if (plan.group < BLOCK || suits_columns(device, x)) return by_columns;

    if (x->rows <= SMALL_LEAF) {
        plan.rows = fy_min(plan.rows, SMALL_LEAF);
        plan.group = fy_min(plan.group, SMALL_GROUP);
    }
    plan.strip = fy_min(plan.strip, plan.group);
    while (plan.rows > LEAST_LEAF && !strips_fit(device, &plan, size))
        plan.rows /= 2;
    while (plan.strip > TILE && !strips_fit(device, &plan, size))
        plan.strip /= 2;
    return strips_fit(device, &plan, size) ? plan : by_columns;
}

fy_leaf_plan fy_leaf_plan_for(const fy_device *device, const fy_matrix *x) {
    fy_tuning tuning = fy_tuning_for(device, &fy_trsm_family);
    fy_leaf_plan plan = {FY_BY_STRIPS, tuning.values[LEAF],
                         fy_fit_group(device, tuning.values[GROUP]), tuning.values[STRIP]};
    if (plan.group > 1 || !fy_is_host(device)) return plan_for_groups(device, x, plan);

    int64_t size = fy_type_bytes(x->type);
    plan.way = x->columns < FEWEST_LANES ? FY_BY_COLUMNS : FY_BY_LANES;
    plan.strip = ROW_BYTES / size;
    while (plan.rows * plan.rows / 2 * size > MOST_PACKED)
        plan.rows /= 2;
    return plan;
}

static ferry_status run_columns(fy_job *job, const fy_system *system) {
    const fy_matrix *x = &system->x;
    int64_t count = x->batch * x->columns;
    int64_t run = fy_divide_up(count, job->group << 30);

    if (job->group == 1) run = fy_max(run, TERMS_PER_RUN / (x->rows * system->a.rows));
    fy_job_long(job, run);
    return fy_job_run(job, "solve_columns", fy_divide_up(count, job->group * run));
}

/* Strips are narrowed for as long as that leaves out no column, or gives idle units work. */
static ferry_status run_strips(fy_job *job, const fy_leaf_plan *plan, const fy_system *system) {
    const fy_matrix *x = &system->x;
    int64_t units = job->op->device->about.compute_units;
    int64_t blocks = 1 + fy_divide_up(x->rows - system->a.rows, plan->rows);
    int64_t shift = 2;

    while (1 << shift < fy_min(plan->strip, x->columns) &&
           x->batch * fy_divide_up(x->columns, 1 << shift) > units)
        shift++;
    int64_t strips = fy_divide_up(x->columns, 1 << shift);

    fy_job_define(job, "LEAF", plan->rows);
    fy_job_define(job, "STRIP", plan->strip);
    fy_job_long(job, strips);
    fy_job_long(job, shift);
    return fy_job_run(job, "solve_strips", blocks * x->batch * strips);
}

static ferry_status run_lanes(fy_job *job, const fy_leaf_plan *plan, const fy_system *system) {
    int64_t units = fy_max(1, job->op->device->about.compute_units);
    int64_t strips = fy_divide_up(system->x.columns, plan->strip);
    int64_t count = system->x.batch * strips;

    /* Each run packs its triangle anew, which costs as much as a few strips. */
    int64_t run =
        fy_max(fy_divide_up(count, units * RUNS_PER_CORE), fy_min(fy_divide_up(count, units), 32));

    fy_job_define(job, "LEAF", plan->rows);
    fy_job_define(job, "LANES", plan->strip);
    fy_job_long(job, strips);
    fy_job_long(job, run);
    return fy_job_run(job, "solve_lanes", fy_divide_up(count, run));
}

static fy_matrix upside_down(fy_matrix matrix) {
    matrix = fy_matrix_part(matrix, matrix.rows - 1, matrix.rows, 0, matrix.columns);
    matrix.row_step = -matrix.row_step;
    return matrix;
}

/* With rows and unknowns counted from the last, an upper triangle is a lower one. */
static fy_system as_lower(fy_system system) {
    if (!system.upper) return system;

    system.x = upside_down(system.x);
    system.b = upside_down(system.b);
    system.a = fy_matrix_transposed(upside_down(fy_matrix_transposed(upside_down(system.a))));
    system.upper = false;
    return system;
}

ferry_status fy_leaf_solve(fy_op *op, const fy_leaf_plan *plan, const fy_system *system) {
    static const fy_embedded *const files[][4] = {
        [FY_BY_COLUMNS] = {&fy_matrix_cl, &fy_trsm_system_cl, &fy_trsm_columns_cl, NULL},
        [FY_BY_STRIPS] = {&fy_matrix_cl, &fy_trsm_system_cl, &fy_trsm_strips_cl, NULL},
        [FY_BY_LANES] = {&fy_matrix_cl, &fy_trsm_system_cl, &fy_trsm_lanes_cl, NULL},
    };
    fy_system lower = as_lower(*system);
    fy_job job;

    fy_job_begin(&job, op, files[plan->way], plan->group);
    fy_job_matrix_types(&job, lower.x.type, lower.x.type);
    fy_job_matrix(&job, &lower.x);
    fy_job_matrix(&job, &lower.a);
    fy_job_matrix(&job, &lower.b);
    fy_job_long(&job, lower.x.batch);
    fy_job_long(&job, lower.a.rows);
    fy_job_long(&job, lower.x.rows);
    fy_job_long(&job, lower.x.columns);
    fy_job_long(&job, lower.unit_diagonal);
    fy_job_long(&job, lower.a.conjugate);
    fy_job_scalar(&job, lower.x.type, lower.alpha);

    ferry_status status = plan->way == FY_BY_STRIPS  ? run_strips(&job, plan, &lower)
                          : plan->way == FY_BY_LANES ? run_lanes(&job, plan, &lower)
                                                     : run_columns(&job, &lower);
    fy_job_end(&job);
    return status;
}
