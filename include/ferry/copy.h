/* Copying and filling.
 *
 * A call that names ordinary host memory returns when it is done. Other work is only
 * submitted, and a pinned array that it uses is off limits until a wait. */
#ifndef FERRY_COPY_H
#define FERRY_COPY_H

#include <ferry/argument.h>
#include <ferry/queue.h>

FERRY_BEGIN_

/* Copies between any two arrays of the same shape and type, by the fastest route. They may overlap:
 * the result is as if the source had been read first. An array of another device is taken as it is
 * when `queue` gets there, so order that device's work with an event or a signal.
 *
 * An image is written in boxes of whole pixels. Writing any other view of one, such as a single
 * channel, reads and rewrites the pixels around it, so no other queue may be using those. */
ferry_status ferry_copy(ferry_queue *queue, ferry_array destination, ferry_array source);

/* Sets every element to a number, converted as for a kernel's parameter, or to a FERRY_VALUE of one
 * element. A number in a complex array is the real part. */
ferry_status ferry_fill_with(ferry_queue *queue, ferry_array array, ferry_arg value);

/* Sets every byte of every element to zero. */
ferry_status ferry_zero(ferry_queue *queue, ferry_array array);

FERRY_END_

#ifndef __cplusplus
#define ferry_fill(queue, array, value) ferry_fill_with((queue), (array), FERRY_ARG(value))
#endif

#endif
