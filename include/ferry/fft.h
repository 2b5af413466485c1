/* The discrete Fourier transform. */
#ifndef FERRY_FFT_H
#define FERRY_FFT_H

#include <ferry/op.h>

FERRY_BEGIN_

/* NumPy's `norm`: which direction is divided by the number of points. */
enum {
    FERRY_NORM_BACKWARD = 0,
    FERRY_NORM_ORTHO = 1, /* both, by its square root */
    FERRY_NORM_FORWARD = 2
};

typedef struct ferry_fft_options {
    uint32_t struct_size;
    uint32_t inverse;
    uint32_t axes; /* up to three to transform, as FERRY_AXIS(0); the last by default */
    uint32_t norm;
} ferry_fft_options;

/* Transforms of any length, over all the other axes as a batch. The types pick NumPy's function,
 * and are f32 and c64, or f64 and c128:
 *
 *     in       out      forward  inverse
 *     complex  complex  fftn     ifftn     `out` may be the very same view
 *     real     complex  rfftn
 *     complex  real              irfftn
 *
 * Where the real array's last transformed axis has n elements, the complex one's has n / 2 + 1.
 * Plans are made on first use, and kept. */
ferry_status ferry_fft(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_fft_options *options);

FERRY_END_

#endif
