/* The knobs of products. */
#ifndef FY_OPS_GEMM_TUNING_H
#define FY_OPS_GEMM_TUNING_H

#include "ops/tuning/tuning.h"

enum {
    FY_GEMM_PANEL_DEPTH,   /* the terms that a CPU packs at once */
    FY_GEMM_PANEL_ROWS,    /* the same for rows of A */
    FY_GEMM_PANEL_COLUMNS, /* the same for columns of B at that depth, in units of 4 bytes */

    FY_GEMM_TILE,   /* the most elements in a tile, without tensor cores */
    FY_GEMM_SUMS,   /* the most 4-byte words of sums in one of its work-items */
    FY_GEMM_DEPTH,  /* the words of each line in one of its stages */
    FY_GEMM_STAGES, /* the most of those, with asynchronous copies */
    FY_GEMM_TENSOR_CORES,
    FY_GEMM_WARPGROUPS
};

extern const fy_op_family fy_gemm_family;

#endif
