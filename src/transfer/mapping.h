/* The driver's mapping of a buffer, for memory that the host reaches where it lies. */
#ifndef FY_TRANSFER_MAPPING_H
#define FY_TRANSFER_MAPPING_H

#include "memory/operand.h"

/* False where copying is cheaper.
 *
 * Drivers know a mapping by its address alone, and PoCL ends the wrong one of two that share it. So
 * a block has one at a time, and whoever fails to claim that must copy. */
bool fy_claim_mapping(fy_block *block);

/* Submits a mapping that was claimed. `view` has the operand's strides, and can be used after a
 * wait. A failure ends the claim. */
ferry_status fy_map(fy_timeline *timeline, const fy_operand *operand, ferry_access access,
                    ferry_array *view);

/* Ends the claim, even if it fails. */
ferry_status fy_unmap(fy_timeline *timeline, const fy_operand *operand, const ferry_array *view);

/* An array of Ferry's own, as ordinary host memory. */
ferry_array fy_host_view(const ferry_array *array, void *data, ferry_access access);

#endif
