/* The discrete Fourier transform in long double, and the check of ferry_fft against it. */
#ifndef TESTS_FOURIER_H
#define TESTS_FOURIER_H

#include "harness.h"

/* Holds `out`, which ferry_fft wrote from `in` with these options, against the oracle. They may be
 * one specimen. */
void expect_fourier(specimen *out, const specimen *in, ferry_fft_options options);

#endif
