/* A transform over one to three axes, as one task for each. */
#ifndef FY_OPS_FFT_AXES_H
#define FY_OPS_FFT_AXES_H

#include "ops/fft/shape.h"

#include "ops/core/op.h"

typedef struct fy_fft_call {
    fy_fft_limits limits;
    unsigned axes;
    int last_axis; /* the one of them along which an array may be real */
    bool is_inverse;
    uint32_t norm;
} fy_fft_call;

/* The arrays are checked, within kernels' reach and not empty. */
ferry_status fy_fft_over_axes(fy_op *op, const fy_fft_call *call, const fy_operand *out,
                              const fy_operand *in);

#endif
