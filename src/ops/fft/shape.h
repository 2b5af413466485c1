/* What a work-group can hold: how a length is split into passes, and what VkFFT is asked for. */
#ifndef FY_OPS_FFT_SHAPE_H
#define FY_OPS_FFT_SHAPE_H

#include "ops/fft/vkfft.h"
#include "ops/tuning/tuning.h"

enum { FY_FFT_MOST_PASSES = 64 };

/* The knobs, cut down to the device. */
typedef struct fy_fft_limits {
    bool is_double;
    bool has_table;
    int64_t point_bytes;
    int64_t aimed_items;
    int64_t usual_items;
    int64_t most_items;
    int64_t local_bytes;
    int64_t coalesced_bytes;
    int64_t slice_bytes;
    int32_t registers;
} fy_fft_limits;

fy_fft_limits fy_fft_limits_for(const fy_device *device, bool is_double);

/* Keeps to the local memory that the device reports. */
fy_fft_limits fy_fft_modest_limits(const fy_device *device, fy_fft_limits limits);

/* Whether it has no prime factor above 13, as VkFFT's butterflies require. */
bool fy_fft_is_smooth(int64_t length);

/* Whether one work-group can transform so many lines of a smooth length. */
bool fy_fft_fits(const fy_fft_limits *limits, int64_t length, int64_t lines);

/* Factors a smooth length into the fewest and most even passes over columns. Gives their number, or
 * 0 if the device cannot hold some prime factor. */
int fy_fft_split(const fy_fft_limits *limits, int64_t length, int64_t *factors);

fy_vkfft_request fy_fft_rows(const fy_fft_limits *limits, int64_t length);

/* A pass that `transposes` writes each column as a row, so wider tiles would write shorter runs. */
fy_vkfft_request fy_fft_columns(const fy_fft_limits *limits, int64_t length, bool transposes);

#endif
