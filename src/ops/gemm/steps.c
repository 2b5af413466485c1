/* The steps of a plan, and their order. */
#include "ops/gemm/plan.h"

int fy_product_axis(int role, int ndim, int axis) {
    static const int own[FY_MATRICES][2] = {[FY_C] = {FY_ROWS, FY_COLUMNS},
                                            [FY_A] = {FY_ROWS, FY_DEPTH},
                                            [FY_B] = {FY_DEPTH, FY_COLUMNS}};
    return axis < ndim - 2 ? axis : own[role][axis - (ndim - 2)];
}

double fy_plan_steps(const fy_block_plan *plan) {
    double steps = 1;

    for (int axis = 0; axis < FY_PRODUCT_AXES; axis++)
        steps *= (double)fy_plan_parts(plan, axis);
    return steps;
}

/* Moves one step along an axis, or back to `start` if that would reach `stop`. */
static bool moves_on(const fy_block_plan *plan, int64_t *at, int axis, int64_t start,
                     int64_t stop) {
    at[axis] += plan->steps[axis];
    if (at[axis] < fy_min(stop, plan->lengths[axis])) return true;
    at[axis] = start;
    return false;
}

bool fy_plan_advance(const fy_block_plan *plan, int64_t *at) {
    int64_t width = plan->group * plan->steps[FY_COLUMNS];
    int64_t left = at[FY_COLUMNS] / width * width;

    if (moves_on(plan, at, FY_DEPTH, 0, INT64_MAX) ||
        moves_on(plan, at, FY_COLUMNS, left, left + width) ||
        moves_on(plan, at, FY_ROWS, 0, INT64_MAX))
        return true;

    at[FY_COLUMNS] = left + width;
    if (left + width < plan->lengths[FY_COLUMNS]) return true;
    at[FY_COLUMNS] = 0;
    for (int axis = FY_ROWS - 1; axis >= 0; axis--) {
        if (moves_on(plan, at, axis, 0, INT64_MAX)) return true;
    }
    return false;
}
