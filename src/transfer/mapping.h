/* The driver's mapping of a buffer, for memory that the host reaches where it lies. */
#ifndef FY_TRANSFER_MAPPING_H
#define FY_TRANSFER_MAPPING_H

#include "memory/operand.h"

/* Whether mapping the operand is cheaper than copying it. */
bool fy_maps_in_place(const fy_operand *operand);

/* Submits a mapping. `view` has the operand's strides, and can be used after a wait. */
ferry_status fy_map(ferry_queue *queue, const fy_operand *operand, ferry_access access,
                    ferry_array *view);

ferry_status fy_unmap(ferry_queue *queue, const fy_operand *operand, const ferry_array *view);

/* An array of Ferry's own, as ordinary host memory. */
ferry_array fy_host_view(const ferry_array *array, void *data, ferry_access access);

#endif
