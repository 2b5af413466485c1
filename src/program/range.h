/* Turns a caller's range into one that the driver takes, or says why it does not fit. */
#ifndef FY_PROGRAM_RANGE_H
#define FY_PROGRAM_RANGE_H

#include "program/instance.h"

#include <ferry/run.h>

ferry_status fy_range_resolve(const ferry_range *range, const fy_instance *instance, fy_grid *grid);

static inline bool fy_grid_is_empty(const fy_grid *grid) {
    return !grid->global[0] || !grid->global[1] || !grid->global[2];
}

#endif
