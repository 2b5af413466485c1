/* Takes right sides to the device and solutions back: whole members of the batch where they are
 * small, and otherwise panels of columns. */
#include "ops/core/space.h"
#include "ops/trsm/call.h"
#include "ops/trsm/system.h"

/* Each panel goes through the whole chain of diagonal blocks. For fewer columns than this, that
 * costs more than overlap gains, and the sides go in large blocks, one after the other. */
enum { NARROWEST_PANEL = 512, ROUND_WIDTH = 128 };

#define MOST_BLOCK_BYTES (512 * FY_MIB)

/* A sweep's pieces are in C order. A column-major array is swept transposed, so that the host
 * copies runs. */
typedef struct sweep {
    const fy_trsm *call;
    bool turned[FY_SYSTEM_ARRAYS];
} sweep;

static ferry_status solve_matrices(fy_op *op, const fy_matrix *given, void *state) {
    const sweep *run = state;
    fy_matrix matrices[FY_SYSTEM_ARRAYS];

    for (int i = 0; i < FY_SYSTEM_ARRAYS; i++)
        matrices[i] = run->turned[i] ? fy_matrix_transposed(given[i]) : given[i];
    matrices[FY_TRIANGLE].conjugate = run->call->conjugate;
    return fy_system_solve(op, &(fy_system){.x = matrices[FY_SOLUTION],
                                            .a = matrices[FY_TRIANGLE],
                                            .b = matrices[FY_SIDES],
                                            .alpha = run->call->alpha,
                                            .upper = run->call->upper,
                                            .unit_diagonal = run->call->unit_diagonal});
}

static ferry_status solve_piece(fy_op *op, const fy_piece *piece, void *state) {
    return fy_batch_each(op, piece->arrays, FY_SYSTEM_ARRAYS, solve_matrices, state);
}

static ferry_status solve_whole(fy_op *op, const fy_trsm *call) {
    return fy_op_whole(op, call->uses, FY_SYSTEM_ARRAYS, 0, solve_piece, &(sweep){.call = call});
}

static ferry_status sweep_batch(fy_op *op, fy_trsm call) {
    sweep run = {.call = &call};

    for (int i = 0; i < FY_TRIANGLE; i++) {
        fy_operand *operand = &call.uses[i].operand;
        run.turned[i] = fy_matrices_are_column_major(operand);
        if (run.turned[i]) *operand = fy_matrices_transposed(operand);
    }
    return fy_op_sweep(op, call.uses, FY_SYSTEM_ARRAYS, call.uses->operand.array.ndim - 2,
                       solve_piece, &run);
}

static fy_trsm columns_of(const fy_trsm *call, int64_t start, int64_t stop) {
    fy_trsm part = *call;

    fy_space_slice(part.uses, FY_TRIANGLE, 1, start, stop);
    return part;
}

/* The first `count` panels of a lone system, as a batch. */
static fy_trsm panels_of(const fy_trsm *call, int64_t width, int64_t count) {
    fy_trsm batch = columns_of(call, 0, width);

    for (int i = 0; i < FY_SYSTEM_ARRAYS; i++) {
        fy_operand *operand = &batch.uses[i].operand;
        ferry_array array = operand->array;

        array.ndim = 3;
        for (int axis = 0; axis < 2; axis++) {
            array.shape[axis + 1] = operand->array.shape[axis];
            array.strides[axis + 1] = operand->array.strides[axis];
        }
        array.shape[0] = count;
        array.strides[0] = i == FY_TRIANGLE ? 0 : width * call->uses[i].operand.array.strides[1];
        *operand = fy_operand_view(operand, array);
    }
    return batch;
}

static int64_t round_width(int64_t width) {
    return width > ROUND_WIDTH ? width / ROUND_WIDTH * ROUND_WIDTH : fy_max(1, width);
}

static ferry_status solve_columns(fy_op *op, const fy_trsm *call, int64_t piece_bytes) {
    int64_t columns = call->uses->operand.array.shape[1];
    int64_t column_bytes = fy_divide_up(fy_op_bytes_to_copy(op, call->uses, FY_TRIANGLE), columns);
    int64_t width = round_width(piece_bytes / column_bytes);
    int64_t done = 0;
    int64_t room = 0;

    ferry_status status = fy_pool_room(op->queue, &room);
    if (!status && width >= NARROWEST_PANEL) {
        done = columns / width * width;
        if (done) status = sweep_batch(op, panels_of(call, width, columns / width));
    }

    room = fy_min(fy_min(room / 2, MOST_BLOCK_BYTES), (int64_t)op->device->about.max_allocation);
    width = round_width(room / column_bytes);
    for (; done < columns && !status; done += width) {
        fy_trsm block = columns_of(call, done, fy_min(done + width, columns));
        status = solve_whole(op, &block);
    }
    return status;
}

/* The system at a position in C order over the batch. */
static fy_trsm member_of(const fy_trsm *call, int64_t position) {
    fy_trsm member = *call;

    for (int axis = call->uses->operand.array.ndim - 3; axis >= 0; axis--) {
        int64_t length = call->uses->operand.array.shape[axis];
        for (fy_use_of *use = member.uses; use < member.uses + FY_SYSTEM_ARRAYS; use++)
            use->operand = fy_operand_view(
                &use->operand, ferry_view_index(use->operand.array, axis, position % length));
        position /= length;
    }
    return member;
}

ferry_status fy_trsm_sweep(fy_op *op, const fy_trsm *call) {
    const fy_operand *x = &call->uses[FY_SOLUTION].operand;
    int64_t piece_bytes = 0;
    bool small = false;

    ferry_status status = fy_op_is_small(op, call->uses, FY_SYSTEM_ARRAYS, &small);
    if (!status && !small) status = fy_op_piece_bytes(op, &piece_bytes);
    if (status || small) return status ? status : solve_whole(op, call);

    fy_trsm member = member_of(call, 0);
    if (fy_op_bytes_to_copy(op, member.uses, FY_TRIANGLE) <= piece_bytes)
        return sweep_batch(op, *call);

    int64_t members = x->extent.count / member.uses[FY_SOLUTION].operand.extent.count;
    for (int64_t position = 0; position < members && !status; position++) {
        member = member_of(call, position);
        status = solve_columns(op, &member, piece_bytes);
    }
    return status;
}
