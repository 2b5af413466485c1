/* Products of matrices that are within the kernels' reach. */
#ifndef FY_OPS_PRODUCT_H
#define FY_OPS_PRODUCT_H

#include "ops/matrix/matrix.h"

/* Queues a product of any size, by the way that suits its shape and the device. With alpha = 0,
 * the factors are not read. Its scratch is let go before it returns, and is at most
 * fy_product_room(). */
ferry_status fy_product_run(fy_op *op, const fy_product *product);

/* The most scratch that a product may take now: what the pool has left, and no more than 512 MiB.
 * Each way works with less, down to none, at some cost in speed. */
ferry_status fy_product_room(const fy_op *op, int64_t *bytes);

/* The ways. Only the first takes a product that is empty, or has no terms to add. */

/* A work-item for each element: for tiny matrices. */
ferry_status fy_product_by_elements(fy_op *op, const fy_product *product);

/* For a `c` with one column. */
ferry_status fy_product_by_vector(fy_op *op, const fy_product *product);

/* For a CPU: packed panels, and vectors. */
ferry_status fy_product_by_panels(fy_op *op, const fy_product *product);

/* For a GPU: tiles in local memory and registers. */
ferry_status fy_product_by_tiles(fy_op *op, const fy_product *product);

#endif
