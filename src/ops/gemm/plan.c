#include "ops/gemm/plan.h"

#include "ops/core/space.h"

/* Only the first upload and the last download have nothing to hide behind, so more steps than this
 * gain little. A step's commands cost the time of STEP_COST bytes on the bus. */
#define LEAST_STEP_BYTES (2 * FY_MIB)
#define STEP_COST (512 * FY_KIB)
enum { WANTED_STEPS = 32, LEAST_DEPTH = 64 };

/* A compute unit wants a square tile of `c` to itself. It adds about TERMS_PER_BYTE terms, and
 * reads BYTES_PER_BYTE of its own memory, while a byte crosses the bus. */
enum { TILE = 128, TERMS_PER_BYTE = 340, BYTES_PER_BYTE = 64 };

/* The pool rounds each slot up. */
#define SLACK (16 * FY_KIB)

typedef struct planner {
    const fy_device *device;
    int64_t budget;
    bool half_result;
    int64_t bytes[FY_MATRICES]; /* to copy, if each crosses once */
    int64_t element[FY_MATRICES];
    unsigned axes[FY_MATRICES]; /* along which each has different elements */
} planner;

static int64_t product_over(const int64_t *lengths, unsigned axes) {
    int64_t product = 1;

    for (int axis = 0; axis < FY_PRODUCT_AXES; axis++)
        product *= axes >> axis & 1 ? lengths[axis] : 1;
    return product;
}

/* A length that cuts an axis into at most so many parts, in whole tiles or vectors if it is long.
 */
static int64_t step_for(int64_t length, int64_t parts) {
    int64_t step = fy_max(1, fy_divide_up(length, parts));
    int64_t unit = step >= 2 * TILE ? TILE : step >= 32 ? 16 : 1;

    return fy_min(fy_divide_up(step, unit) * unit, fy_max(1, length));
}

/* Gives the plan the fewest slots that let transfers overlap, and as large a group as then fits.
 * Returns the room that is left, which is negative if it does not fit. */
static int64_t furnish(const planner *facts, fy_block_plan *plan) {
    bool deep = fy_plan_parts(plan, FY_DEPTH) > 1;
    int64_t largest = (int64_t)facts->device->about.max_allocation;
    int64_t parts[FY_PRODUCT_AXES];

    for (int axis = 0; axis < FY_PRODUCT_AXES; axis++)
        parts[axis] = fy_plan_parts(plan, axis);
    plan->sum_bytes =
        deep && facts->half_result ? 4 * product_over(plan->steps, facts->axes[FY_C]) : 0;
    if (plan->sum_bytes > largest) return -1;

    int64_t left = facts->budget - plan->sum_bytes;
    for (int role = 0; role < FY_MATRICES; role++) {
        int64_t bytes = facts->element[role] * product_over(plan->steps, facts->axes[role]);
        int64_t wanted = role == (deep ? FY_C : FY_B) ? 1 : 2;

        plan->slot_bytes[role] = bytes;
        plan->slots[role] = bytes ? fy_min(wanted, product_over(parts, facts->axes[role])) : 0;
        if (bytes > largest) return -1;
        left -= plan->slots[role] * bytes;
    }

    int64_t panel = plan->slot_bytes[FY_B];
    plan->group = parts[FY_COLUMNS];
    if (left < 0 || deep || !panel || !(facts->axes[FY_B] >> FY_COLUMNS & 1)) return left;
    plan->group = fy_min(fy_min(plan->group, FY_MOST_PANELS), 1 + left / panel);
    plan->slots[FY_B] = plan->group;
    return left - (plan->group - 1) * panel;
}

/* Spare room lets uploads run further ahead of the arithmetic, and downloads further behind. */
static void add_slots(const planner *facts, fy_block_plan *plan) {
    const int64_t most[] = {[FY_C] = 8, [FY_A] = 4, [FY_B] = fy_max(4, 2 * plan->group)};
    int64_t left = furnish(facts, plan);
    int64_t parts[FY_PRODUCT_AXES];

    for (int axis = 0; axis < FY_PRODUCT_AXES; axis++)
        parts[axis] = fy_plan_parts(plan, axis);
    for (int role = FY_MATRICES - 1; role >= 0 && !fy_is_host(facts->device); role--) {
        if (!plan->slots[role]) continue;
        int64_t slots =
            fy_min(fy_min(most[role], FY_MOST_PANELS), product_over(parts, facts->axes[role]));
        int64_t more = fy_max(0, fy_min(slots - plan->slots[role], left / plan->slot_bytes[role]));
        plan->slots[role] += more;
        left -= more * plan->slot_bytes[role];
    }
}

/* The outermost axis of the batch that can still be cut, or FY_ROWS. */
static int batch_axis(const fy_block_plan *plan) {
    int axis = 0;

    while (axis < FY_ROWS && plan->steps[axis] == 1)
        axis++;
    return axis;
}

/* With a small `c`, cutting the depth starts the arithmetic soonest, and can follow `a`'s order. */
static bool prefers_depth(const planner *facts, const fy_gemm *call, const int64_t *lengths) {
    const ferry_array *a = &call->uses[FY_A].operand.array;
    int64_t rows = lengths[FY_ROWS];
    int64_t columns = lengths[FY_COLUMNS];
    int64_t depth = lengths[FY_DEPTH];

    if (!facts->bytes[FY_A] || depth < 8 * LEAST_DEPTH || depth / 4 < fy_min(rows, columns))
        return false;
    return fy_abs(a->strides[a->ndim - 1]) > fy_abs(a->strides[a->ndim - 2]) ||
           facts->bytes[FY_B] >= facts->bytes[FY_A] / 8 || depth / 16 >= rows;
}

/* Halves blocks while they keep the device busy. The less arithmetic there is for each byte, the
 * more of the device may idle behind the bus. */
static void cut_for_overlap(const planner *facts, bool by_depth, fy_block_plan *plan) {
    int64_t bytes = facts->bytes[FY_C] + facts->bytes[FY_A] + facts->bytes[FY_B];
    int64_t most_steps = fy_min(WANTED_STEPS, bytes / LEAST_STEP_BYTES);
    double terms =
        (double)product_over(plan->lengths, facts->axes[FY_C]) * (double)plan->lengths[FY_DEPTH];
    double share = terms / (double)bytes / TERMS_PER_BYTE;
    double least = 0.9 * facts->device->about.compute_units * TILE * TILE * (share < 1 ? share : 1);

    /* With n steps, bytes / n cross with nothing beside them, and the commands cost n * STEP_COST.
     */
    while (most_steps * most_steps * STEP_COST > bytes)
        most_steps--;
    while (2 * fy_plan_steps(plan) <= (double)most_steps) {
        fy_block_plan finer = *plan;
        int axis = batch_axis(plan);

        if (axis == FY_ROWS && by_depth) axis = FY_DEPTH;
        else if (axis == FY_ROWS && plan->steps[FY_COLUMNS] > plan->steps[FY_ROWS])
            axis = FY_COLUMNS;
        finer.steps[axis] = step_for(plan->steps[axis], 2);
        if (finer.steps[axis] == plan->steps[axis]) return;
        if (axis == FY_DEPTH ? finer.steps[axis] < LEAST_DEPTH
                             : (double)product_over(finer.steps, facts->axes[FY_C]) < least)
            return;
        *plan = finer;
    }
}

static int64_t least_cost(const planner *facts) {
    return fy_min(STEP_COST, facts->budget / 256);
}

/* In bytes across the bus, or what takes as long. */
static double cost_of(const planner *facts, const fy_block_plan *plan) {
    bool deep = fy_plan_parts(plan, FY_DEPTH) > 1;
    int64_t row_parts = fy_plan_parts(plan, FY_ROWS);
    int64_t panels = fy_plan_parts(plan, FY_COLUMNS);
    int64_t passes = deep ? panels : row_parts > 1 ? fy_divide_up(panels, plan->group) : 1;
    int64_t exposed = plan->slot_bytes[FY_C] + plan->slot_bytes[FY_A] + plan->slot_bytes[FY_B];
    int64_t per_step = least_cost(facts) + exposed / BYTES_PER_BYTE;

    /* One block of each array crosses with no arithmetic beside it. */
    return (double)exposed + (double)facts->bytes[FY_A] * (double)passes +
           (double)facts->bytes[FY_B] * (double)(deep ? row_parts : 1) +
           fy_plan_steps(plan) * (double)per_step;
}

static int64_t more_parts(int64_t parts) {
    return parts + fy_max(1, parts / 4);
}

/* Finds the longest step in depth that fits. */
static bool fit_depth(const planner *facts, fy_block_plan *plan) {
    for (int64_t parts = 1;; parts = more_parts(parts)) {
        plan->steps[FY_DEPTH] = step_for(plan->lengths[FY_DEPTH], parts);
        if (furnish(facts, plan) >= 0) return true;
        if (plan->steps[FY_DEPTH] == 1) return false;
    }
}

/* Tries every shape of block, in a geometric series on each axis. */
static bool cut_for_room(const planner *facts, fy_block_plan *plan) {
    fy_block_plan trial = *plan;
    double least = 0;
    bool found = false;

    for (int64_t down = 1; down / 2 < plan->lengths[FY_ROWS]; down = more_parts(down)) {
        for (int64_t across = 1; across / 2 < plan->lengths[FY_COLUMNS];
             across = more_parts(across)) {
            trial.steps[FY_ROWS] = step_for(plan->lengths[FY_ROWS], down);
            trial.steps[FY_COLUMNS] = step_for(plan->lengths[FY_COLUMNS], across);
            trial.steps[FY_DEPTH] = fy_max(1, plan->lengths[FY_DEPTH]);
            if (found && fy_plan_steps(&trial) * (double)least_cost(facts) > least) break;
            if (!fit_depth(facts, &trial) || (found && cost_of(facts, &trial) >= least)) continue;
            least = cost_of(facts, &trial);
            found = true;
            *plan = trial;
        }
    }
    return found;
}

/* Whether each byte crosses once. */
static bool fits_well(const planner *facts, fy_block_plan *plan) {
    return furnish(facts, plan) >= 0 && plan->group == fy_plan_parts(plan, FY_COLUMNS);
}

static void transpose(fy_gemm *call) {
    int order[FERRY_MAX_DIMS];
    int ndim = call->uses->operand.array.ndim;
    fy_gemm given = *call;

    call->uses[FY_A] = given.uses[FY_B];
    call->uses[FY_B] = given.uses[FY_A];
    call->conjugate_a = given.conjugate_b;
    call->conjugate_b = given.conjugate_a;
    for (int axis = 0; axis < ndim; axis++)
        order[axis] = axis < ndim - 2 ? axis : 2 * ndim - 3 - axis;
    fy_space_permute(call->uses, FY_MATRICES, order);
}

static void survey(const fy_op *op, const fy_gemm *call, planner *facts, fy_block_plan *plan) {
    for (int axis = 0; axis < FY_PRODUCT_AXES; axis++)
        plan->lengths[axis] = plan->steps[axis] = 1;
    for (int role = 0; role < FY_MATRICES; role++) {
        const ferry_array *array = &call->uses[role].operand.array;

        facts->bytes[role] = fy_op_bytes_to_copy(op, &call->uses[role], 1);
        facts->element[role] = facts->bytes[role] ? fy_type_bytes(array->type) : 0;
        for (int own = 0; own < array->ndim; own++) {
            int axis = fy_product_axis(role, array->ndim, own);
            plan->lengths[axis] = array->shape[own];
            plan->steps[axis] = fy_max(1, array->shape[own]);
            if (array->strides[own]) facts->axes[role] |= 1U << axis;
        }
    }
    facts->half_result = call->uses[FY_C].operand.array.type == FERRY_F16;
}

ferry_status fy_plan_blocks(const fy_op *op, fy_gemm *call, fy_block_plan *plan) {
    planner facts = {.device = op->device};
    int64_t room = 0;

    ferry_status status = fy_pool_room(op->queue, &room);
    if (status) return status;

    /* The rest is for the kernels' scratch, and for copies that need some. */
    facts.budget = room - room / 8 - SLACK;
    if (fy_op_bytes_to_copy(op, &call->uses[FY_A], 1) <
        fy_op_bytes_to_copy(op, &call->uses[FY_B], 1))
        transpose(call);
    survey(op, call, &facts, plan);
    if (room < 2 * SLACK && fy_op_bytes_to_copy(op, call->uses, FY_MATRICES) <= room / 2)
        return FERRY_OK;
    if (!fy_is_host(op->device))
        cut_for_overlap(&facts, prefers_depth(&facts, call, plan->lengths), plan);

    for (int axis = batch_axis(plan); axis < FY_ROWS && !fits_well(&facts, plan);
         axis = batch_axis(plan))
        plan->steps[axis] = step_for(plan->steps[axis], 2);
    if (!fits_well(&facts, plan) && !cut_for_room(&facts, plan))
        return fy_fail(FERRY_ERROR_MEMORY,
                       "it needs %s of device memory beside the arrays that are there, and %s is "
                       "left on %s. Free arrays, or raise FERRY_MEMORY_LIMIT if it is set",
                       fy_bytes(2 * SLACK).text, fy_bytes((uint64_t)room).text,
                       op->device->about.name);
    add_slots(&facts, plan);
    return FERRY_OK;
}
