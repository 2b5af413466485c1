/* Random numbers. They are for simulation and testing, and not for secrets. */
#ifndef FERRY_RANDOM_H
#define FERRY_RANDOM_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef enum ferry_distribution {
    FERRY_RANDOM_BITS = 1,    /* integers of any size */
    FERRY_RANDOM_UNIFORM = 2, /* f32 or f64, from 0 up to and not including 1 */
    FERRY_RANDOM_NORMAL = 3   /* f32 or f64, with mean 0 and deviation 1 */
} ferry_distribution;

typedef enum ferry_generator { FERRY_PHILOX = 0, FERRY_MT19937 = 1 } ferry_generator;

typedef struct ferry_random_options {
    uint32_t struct_size;
    uint32_t generator; /* a ferry_generator */

    /* For MT19937: a u32 array with one seed for each position of the first axis of `out`, each of
     * which is then a stream of its own. `seed` must be 0. One stream is serial work, so a device
     * needs many to be fast. */
    const ferry_array *seeds;

    /* Starts this many elements into the stream. An array that is filled in parts then equals one
     * that is filled at once. */
    uint64_t position;

    /* For Philox: picks one of the seed's independent streams. */
    uint64_t stream;
} ferry_random_options;

/* Fills `out` in C order. Bits and uniform numbers are the same on every device, and normal ones
 * agree to rounding. docs/ops.md says how they follow from the generator's words. */
ferry_status ferry_random(ferry_queue *queue, ferry_array out, ferry_distribution distribution,
                          uint64_t seed, const ferry_random_options *options);

FERRY_END_

#endif
