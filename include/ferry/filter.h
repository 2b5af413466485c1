/* Image filters.
 *
 * An image is height x width, or height x width x 1 to 4 channels, of u8, u16 or f32. Each side may
 * be up to 2^28. Channels are filtered apart. An output has the input's shape. Integer results
 * round to nearest, a tie to even, and saturate; NaN gives 0. They are the same on every device.
 *
 * Pitched images are used as they lie. A host image streams through in bands, with no seams. */
#ifndef FERRY_FILTER_H
#define FERRY_FILTER_H

#include <ferry/random.h>

FERRY_BEGIN_

/* The longest side of a box or a mask. It may be longer than the image's. */
#define FERRY_MAX_MASK_SIDE 65535

/* What lies beyond the row a b c d, and the name of that mode in scipy.ndimage. */
typedef enum ferry_edge {
    FERRY_EDGE_REPEAT = 0,  /* a a | a b c d | d d   "nearest" */
    FERRY_EDGE_MIRROR = 1,  /* c b | a b c d | c b   "mirror" */
    FERRY_EDGE_REFLECT = 2, /* b a | a b c d | d c   "reflect" */
    FERRY_EDGE_WRAP = 3,    /* c d | a b c d | a b   "wrap" */
    FERRY_EDGE_CONSTANT = 4 /* k k | a b c d | k k   "constant" */
} ferry_edge;

typedef struct ferry_filter_options {
    uint32_t struct_size;
    uint32_t edge;   /* a ferry_edge */
    double constant; /* for FERRY_EDGE_CONSTANT; a value that the input's type has */

    /* The rows in a band, which must fit in the device's memory. By default only what has to be
     * moved is cut, into a few MiB. */
    int64_t band_rows;

    /* More queues, on any devices, to share the bands with. All the images must then be in host
     * memory, ordinary or pinned, and the call returns when it is done. */
    ferry_queue *const *other_queues;
    size_t other_queue_count;
} ferry_filter_options;

/* The mean of each `width` x `height` box, as scipy.ndimage.uniform_filter places it: an even side
 * has one more pixel before the centre than after it. `out` has the type of `in`. Integers are
 * summed exactly, and rounded once. */
ferry_status ferry_box_blur(ferry_queue *queue, ferry_array out, ferry_array in, int64_t width,
                            int64_t height, const ferry_filter_options *options);

/* As scipy.ndimage.correlate and convolve. `mask` has two axes and up to 2^24 integers or reals,
 * in any place. It is taken as f32, which the sums are too. A weight of zero ignores its pixel,
 * even a NaN. Here and below, an output may be u8, u16, i16 or f32, whatever the input is. */
ferry_status ferry_correlate(ferry_queue *queue, ferry_array out, ferry_array in, ferry_array mask,
                             const ferry_filter_options *options);
ferry_status ferry_convolve(ferry_queue *queue, ferry_array out, ferry_array in, ferry_array mask,
                            const ferry_filter_options *options);

/* The same for the mask down[j] * across[i], at the cost of its two sides. Each has one axis.
 * Nothing is rounded to the output's type in between. Every weight counts, even a zero. */
ferry_status ferry_correlate_separable(ferry_queue *queue, ferry_array out, ferry_array in,
                                       ferry_array across, ferry_array down,
                                       const ferry_filter_options *options);
ferry_status ferry_convolve_separable(ferry_queue *queue, ferry_array out, ferry_array in,
                                      ferry_array across, ferry_array down,
                                      const ferry_filter_options *options);

/* As scipy.ndimage.gaussian_filter, which reaches 4 deviations each way. They are in pixels, from
 * 0, which leaves that axis alone, to 8191. */
ferry_status ferry_gaussian_blur(ferry_queue *queue, ferry_array out, ferry_array in,
                                 double sigma_x, double sigma_y,
                                 const ferry_filter_options *options);

/* The length of the gradient that Sobel's masks give: hypot(dx, dy), with nothing scaled. */
ferry_status ferry_sobel(ferry_queue *queue, ferry_array magnitude, ferry_array in,
                         const ferry_filter_options *options);

/* The gradients, and their magnitude unless that is NULL, in one pass. `dx` is right less left, and
 * `dy` below less above. They have one type, which is i16 or f32. */
ferry_status ferry_sobel_gradients(ferry_queue *queue, ferry_array dx, ferry_array dy,
                                   const ferry_array *magnitude, ferry_array in,
                                   const ferry_filter_options *options);

/* Adds noise to each value but alpha, which is the last of 2 or 4 channels. It is
 * FERRY_RANDOM_UNIFORM, from -amount to amount, or FERRY_RANDOM_NORMAL, with `amount` as its
 * deviation, in the units of the values. It follows from the seed and the position alone. `out`
 * has the type of `in`, and may be the very same view. */
ferry_status ferry_noise(ferry_queue *queue, ferry_array out, ferry_array in,
                         ferry_distribution distribution, double amount, uint64_t seed,
                         const ferry_filter_options *options);

FERRY_END_

#endif
