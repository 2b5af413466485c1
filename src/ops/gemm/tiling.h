/* How a GPU's work-groups share a product. */
#ifndef FY_OPS_GEMM_TILING_H
#define FY_OPS_GEMM_TILING_H

#include "ops/gemm/tuning.h"
#include "ops/matrix/product.h"

/* From the fastest to the one that every device has. */
typedef enum fy_engine {
    FY_WARPGROUPS,   /* gemm_warpgroup.cl */
    FY_TENSOR_CORES, /* gemm_mma.cl */
    FY_ASYNC_COPIES, /* gemm_fma.cl, fed by NVIDIA's asynchronous copies */
    FY_PORTABLE      /* gemm_fma.cl */
} fy_engine;

typedef struct fy_tiling {
    fy_engine engine;
    int rows, columns; /* of a tile */
    int group;
    int split_rows; /* how many work-items, or with tensor cores warps, the group is high */
    int depth, stages;
    int64_t slices, slice_terms;
} fy_tiling;

/* The quickest tiling with this engine whose slices fit in `room` bytes. False if there is none. */
bool fy_tiling_choose(const fy_device *device, const fy_tuning *knobs, const fy_product *product,
                      fy_engine engine, int64_t room, fy_tiling *tiling);

/* Replaces factors by copies that lie better, where that pays and they fit, and updates `*room`. */
ferry_status fy_align_factors(fy_op *op, fy_product *product, bool on_tensor_cores, int64_t *room);

/* Queues the product, unless the compiler refuses the tiling's program, which `*built` tells. */
ferry_status fy_tiling_run(fy_op *op, const fy_product *product, const fy_tiling *tiling,
                           bool *built);

/* Whether the matrix can be read in units of `count` elements along its rows. */
bool fy_has_whole_units(const fy_matrix *matrix, int64_t count);

/* Whether neighbours in memory are in one row, and not in one column. */
static inline bool fy_is_row_major(const fy_matrix *matrix) {
    return !matrix->row_step ||
           (matrix->column_step && fy_abs(matrix->column_step) <= fy_abs(matrix->row_step));
}

static inline fy_matrix fy_in_memory_order(const fy_matrix *matrix) {
    return fy_is_row_major(matrix) ? *matrix : fy_matrix_transposed(*matrix);
}

#endif
