/* The knobs of the filters' kernels. */
#ifndef FY_OPS_FILTER_TUNING_H
#define FY_OPS_FILTER_TUNING_H

#include "device/device.h"

typedef enum fy_filter_knob {
    FY_FILTER_GROUP,   /* for large masks, separable ones, and boxes in several passes */
    FY_STENCIL_GROUP,  /* for small masks, and Sobel */
    FY_STENCIL_ACROSS, /* work-items side by side in a group */
    FY_STENCIL_ROWS,   /* that each work-item makes */
    FY_SOBEL_ROWS,     /* the same for Sobel */
    FY_SEPARABLE_SPAN, /* the least elements in a tile's row, with its halo */
    FY_BOX_GROUP,      /* the least; wide boxes take more */
    FY_BOX_BYTES,      /* of a row, for each work-item */
    FY_BOX_ROWS,       /* the least in a group's strip */
    FY_BOX_PERCENT     /* the same, as a share of the box's height */
} fy_filter_knob;

int64_t fy_filter_tuning(const fy_device *device, fy_filter_knob knob);

/* FY_FILTER_GROUP, cut down to the device. */
int64_t fy_filter_group(const fy_device *device);

#endif
