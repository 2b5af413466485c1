/* Takes the fastest engine that the device has and its compiler builds. */
#include "ops/gemm/tiling.h"

enum { AMPERE = 80, HOPPER = 90, TINY_AREA = 64, TINY_TERMS = 64 };

static bool has_engine(const fy_device *device, const int32_t *knobs, const fy_product *product,
                       fy_engine engine) {
    ferry_type type = product->a.type;
    bool tensor_cores = device->ptx >= AMPERE && knobs[FY_GEMM_TENSOR_CORES] == FY_ON;

    switch (engine) {
    case FY_WARPGROUPS:
        return tensor_cores && device->ptx == HOPPER && type == FERRY_F16 &&
               knobs[FY_GEMM_WARPGROUPS] == FY_ON;
    case FY_TENSOR_CORES:
        return tensor_cores && type != FERRY_C64 && (type != FERRY_F32 || product->tf32);
    case FY_ASYNC_COPIES: return device->ptx >= AMPERE && type != FERRY_F16;
    default: return true;
    }
}

/* An asynchronous copy cannot take a single f16. */
static bool lies_in_units(const fy_matrix *matrix) {
    fy_matrix stored = fy_in_memory_order(matrix);
    return fy_has_whole_units(&stored, 8);
}

static bool is_tiny(const fy_product *product) {
    return product->c.rows * product->c.columns <= TINY_AREA && product->a.columns <= TINY_TERMS;
}

static ferry_status run_within(fy_op *op, fy_product product, int64_t room) {
    fy_tuning knobs = fy_tuning_for(op->device, &fy_gemm_family);
    bool on_tensor_cores = has_engine(op->device, knobs.values, &product, FY_TENSOR_CORES);
    ferry_status status = FERRY_OK;
    bool done = false;

    if (on_tensor_cores || has_engine(op->device, knobs.values, &product, FY_ASYNC_COPIES))
        status = fy_align_factors(op, &product, on_tensor_cores, &room);

    bool has_choice =
        product.a.type != FERRY_F16 || (lies_in_units(&product.a) && lies_in_units(&product.b));
    for (fy_engine engine = has_choice ? FY_WARPGROUPS : FY_PORTABLE;
         !status && !done && engine <= FY_PORTABLE; engine++) {
        int mark = op->held_count;
        fy_tiling tiling;

        if (has_engine(op->device, knobs.values, &product, engine) &&
            fy_tiling_choose(op->device, &knobs, &product, engine, room, &tiling))
            status = fy_tiling_run(op, &product, &tiling, &done);
        fy_op_rewind(op, mark);
    }
    return status || done ? status : fy_product_by_elements(op, &product);
}

/* The pool's count does not show what others have taken of the device. Scratch only adds speed, and
 * is taken before `c` is written, so a shortage is a reason to go without. */
ferry_status fy_product_by_tiles(fy_op *op, const fy_product *product) {
    if (is_tiny(product)) return fy_product_by_elements(op, product);

    fy_product by_rows =
        product->lower || fy_is_row_major(&product->c) ? *product : fy_product_transposed(*product);
    int64_t room = 0;

    ferry_status status = fy_product_room(op, &room);
    if (!status) status = run_within(op, by_rows, room);
    return status == FERRY_ERROR_MEMORY ? run_within(op, by_rows, 0) : status;
}
