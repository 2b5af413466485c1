#include "ops/gemm/tuning.h"

static const fy_preset presets[] = {
    {"default", {{256, 48, 256, 8192, 32, 16, 3, FY_ON, FY_ON}}},
    {"vendor nvidia", {{[FY_GEMM_TILE] = 16384, [FY_GEMM_SUMS] = 64}}},
    {0},
};

const fy_op_family fy_gemm_family = {
    "gemm",
    {
        {"panel_depth", {64, 128, 192, 256, 384, 512}},
        {"panel_rows", {6, 12, 24, 48, 96}},
        {"panel_columns", {64, 128, 192, 256, 384, 512, 1024}},
        {"tile", {1024, 4096, 8192, 16384, 32768}},
        {"sums", {16, 32, 64, 128}},
        {"depth", {8, 16, 32}},
        {"stages", {2, 3, 4}},
        {"tensor_cores", {FY_OFF, FY_ON}},
        {"warpgroups", {FY_OFF, FY_ON}},
    },
    presets,
};
