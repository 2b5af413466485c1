/* Queues the kernels of a planned sort. */
#ifndef FY_OPS_SORT_LAUNCH_H
#define FY_OPS_SORT_LAUNCH_H

#include "ops/sort/plan.h"

/* Contiguous arrays within the kernels' reach. `values` is unused in a sort of keys alone. */
typedef struct fy_sort_pairs {
    fy_operand keys;
    fy_operand values;
} fy_sort_pairs;

ferry_status fy_sort_launch(fy_op *op, const fy_sort_plan *plan, fy_sort_pairs to,
                            fy_sort_pairs from);

#endif
