/* The knobs of products. */
#ifndef FY_OPS_GEMM_TUNING_H
#define FY_OPS_GEMM_TUNING_H

#include "ops/tuning/tuning.h"

enum {
    FY_GEMM_PANEL_DEPTH,
    FY_GEMM_PANEL_ROWS,
    FY_GEMM_PANEL_COLUMNS,

    FY_GEMM_TILE,   /* the most sums in a tile, in units of 4 bytes */
    FY_GEMM_SUMS,   /* the same for one work-item, without tensor cores */
    FY_GEMM_DEPTH,  /* the terms in a stage, without tensor cores */
    FY_GEMM_STAGES, /* the most, with asynchronous copies */
    FY_GEMM_TENSOR_CORES,
    FY_GEMM_WARPGROUPS
};

extern const fy_op_family fy_gemm_family;

#endif
