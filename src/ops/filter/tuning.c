#include "ops/filter/tuning.h"

#include "ops/core/job.h"
#include "ops/tuning/tuning.h"

static const fy_preset presets[] = {
    {"default", {{256, 256, 128, 8, 8, 512, 32, 16, 10, 100}}},
    {NULL, {{0}}},
};

const fy_op_family fy_filter_family = {
    "filter",
    {
        [FY_FILTER_GROUP] = {"group", {64, 128, 256, 512}},
        [FY_STENCIL_GROUP] = {"stencil_group", {64, 128, 256, 512}},
        [FY_STENCIL_ACROSS] = {"stencil_across", {16, 32, 64, 128, 256}},
        [FY_STENCIL_ROWS] = {"stencil_rows", {2, 4, 6, 8, 12, 16}},
        [FY_SOBEL_ROWS] = {"sobel_rows", {1, 2, 4, 6, 8, 12}},
        [FY_SEPARABLE_SPAN] = {"separable_span", {256, 512, 1024}},
        [FY_BOX_GROUP] = {"box_group", {32, 64, 128, 256}},
        [FY_BOX_BYTES] = {"box_bytes", {16, 32}},
        [FY_BOX_ROWS] = {"box_rows", {4, 6, 10, 16, 24, 32, 48, 64, 96, 128}},
        [FY_BOX_PERCENT] = {"box_percent", {25, 50, 100, 150, 200, 300, 400}},
    },
    presets,
};

int64_t fy_filter_tuning(const fy_device *device, fy_filter_knob knob) {
    return fy_tuning_for(device, &fy_filter_family).values[knob];
}

int64_t fy_filter_group(const fy_device *device) {
    return fy_fit_group(device, fy_filter_tuning(device, FY_FILTER_GROUP));
}
