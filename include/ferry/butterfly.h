/* Transforms made of sums and differences: the Haar wavelet, and Walsh-Hadamard.
 *
 * Each runs along one axis, over all the others as a batch. `out` has the shape and type of `in`,
 * which is f32 or f64, and may be the very same view. */
#ifndef FERRY_BUTTERFLY_H
#define FERRY_BUTTERFLY_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef struct ferry_haar_options {
    uint32_t struct_size;
    uint32_t inverse;
    uint32_t axes;   /* one axis, as FERRY_AXIS(0); the last by default */
    uint32_t levels; /* all by default */
} ferry_haar_options;

/* The coefficients of PyWavelets' wavedec, laid end to end: the approximation, then the details
 * from the coarsest to the finest. The length is a multiple of 2^levels, or for all levels a power
 * of two. */
ferry_status ferry_haar(ferry_queue *queue, ferry_array out, ferry_array in,
                        const ferry_haar_options *options);

typedef struct ferry_wht_options {
    uint32_t struct_size;
    uint32_t inverse; /* 1: the same product, divided by the length */
    uint32_t axes;    /* one axis; the last by default */
    uint32_t reserved;
} ferry_wht_options;

/* The product with scipy.linalg.hadamard: in natural order, and unscaled. The length is a power of
 * two. */
ferry_status ferry_wht(ferry_queue *queue, ferry_array out, ferry_array in,
                       const ferry_wht_options *options);

FERRY_END_

#endif
