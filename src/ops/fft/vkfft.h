/* VkFFT, as a writer of kernels. It is asked for one thing only: the forward, complex transform of
 * a few lines that one work-group holds in its local memory. It never reaches the driver. */
#ifndef FY_OPS_FFT_VKFFT_H
#define FY_OPS_FFT_VKFFT_H

#include "base/text.h"

/* The kernel finds point k of a line at `line * FY_VKFFT_PITCH + k` if its lines are rows, and at
 * `k * columns + line` otherwise. */
enum { FY_VKFFT_PITCH = 1 << 15 };

typedef struct fy_vkfft_request {
    int32_t length;  /* from 2 to FY_VKFFT_PITCH, with no prime factor above 13 */
    int32_t columns; /* a power of two from 2 on; or 0 for rows, as many as VkFFT sees fit */
    int32_t is_double;
    int32_t has_table; /* twiddle factors are read, not computed */
    int32_t aimed_items;
    int32_t most_items;
    int32_t local_bytes;
} fy_vkfft_request;

typedef struct fy_vkfft_kernel {
    fy_text source;
    fy_text table;
    int64_t lines;
    int64_t items[2]; /* the work-group's shape */
} fy_vkfft_kernel;

/* Free both texts, even after a failure. */
ferry_status fy_vkfft_write(const fy_vkfft_request *request, fy_vkfft_kernel *kernel);

/* Appends a kernel's source, reworded to run inside fft_pass.cl. Refuses text that would compile
 * there and mean something else. */
ferry_status fy_vkfft_reword(fy_text *text, const char *source);

/* How many work-items share a line of such a length, if `most_items` leaves VkFFT the choice. */
int64_t fy_vkfft_items(int64_t length);

#endif
