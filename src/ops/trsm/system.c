/* Halves a triangle until its diagonal blocks are small enough for substitution. What lies between
 * two halves is a product, and those are nearly all of the arithmetic. */
#include "ops/trsm/system.h"

#include "ops/matrix/product.h"

typedef struct solver {
    fy_op *op;
    fy_leaf_plan plan;
    fy_system system;
} solver;

/* Some rows of the system. */
typedef struct stretch {
    int64_t start, count;
} stretch;

static fy_matrix rows_of(fy_matrix matrix, stretch rows) {
    return fy_matrix_part(matrix, rows.start, rows.count, 0, matrix.columns);
}

static fy_matrix block_of(fy_matrix matrix, stretch rows, stretch columns) {
    return fy_matrix_part(matrix, rows.start, rows.count, columns.start, columns.count);
}

static bool is_in_place(const fy_system *system) {
    return system->x.block == system->b.block && system->x.offset == system->b.offset;
}

/* The first block also copies the other rows, so everything after it works in place. */
static ferry_status solve_leaf(solver *run, stretch rows, fy_scalar alpha) {
    fy_system leaf = run->system;

    leaf.a = block_of(leaf.a, rows, rows);
    leaf.alpha = alpha;
    if (is_in_place(&leaf)) leaf.x = leaf.b = rows_of(leaf.x, rows);
    run->system.b = run->system.x;
    return fy_leaf_solve(run->op, &run->plan, &leaf);
}

/* `alpha` has yet to be applied to these rows. Halves meet at a multiple of the leaf from the first
 * row, so that the products' operands are as well aligned as the whole.
 * NOLINTNEXTLINE(misc-no-recursion): each level halves the rows */
static ferry_status solve_rows(solver *run, stretch rows, fy_scalar alpha) {
    const fy_system *system = &run->system;
    int64_t leaf = run->plan.rows;
    if (rows.count <= leaf) return solve_leaf(run, rows, alpha);

    stretch top = {rows.start, fy_divide_up(rows.count, leaf) / 2 * leaf};
    stretch bottom = {rows.start + top.count, rows.count - top.count};
    stretch first = system->upper ? bottom : top;
    stretch second = system->upper ? top : bottom;
    fy_product update = {.c = rows_of(system->x, second),
                         .a = block_of(system->a, second, first),
                         .b = rows_of(system->x, first),
                         .alpha = {.real = -1},
                         .beta = alpha};

    ferry_status status = solve_rows(run, first, alpha);
    if (!status) status = fy_product_run(run->op, &update);
    return status ? status : solve_rows(run, second, (fy_scalar){.real = 1});
}

ferry_status fy_system_solve(fy_op *op, const fy_system *system) {
    solver run = {op, fy_leaf_plan_for(op->device, &system->x), *system};

    return solve_rows(&run, (stretch){0, system->x.rows}, system->alpha);
}
