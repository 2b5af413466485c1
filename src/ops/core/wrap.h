/* Lets a CPU device's kernels work on host memory where it lies. */
#ifndef FY_OPS_WRAP_H
#define FY_OPS_WRAP_H

#include "ops/core/reach.h"

bool fy_can_wrap(const fy_device *device, const fy_operand *host);

/* Turns those of `reached` that are still in host memory into device arrays of the same bytes. */
ferry_status fy_wrap_host(fy_op *op, const fy_use_of *uses, int count, fy_operand *reached);

/* Obliges the driver to bring the host's memory up to date with such an array. */
ferry_status fy_publish(fy_op *op, const fy_operand *wrapped);

#endif
