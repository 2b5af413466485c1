/* The numbers that scale matrices. */
#ifndef FY_OPS_SCALAR_H
#define FY_OPS_SCALAR_H

#include "ops/matrix/matrix.h"

/* Reads an argument such as `alpha`, for arrays of `type`. It is rounded as the kernels will get
 * it, so that host and device agree on what is zero. */
ferry_status fy_scalar_read(const char *name, ferry_arg argument, ferry_type type,
                            fy_scalar *scalar);

#endif
