/* Mirrors: arrays with a host side and a device side.
 *
 * Ask for a side, and say what you will do with it. Data moves only if the other side was written
 * since this one was up to date, and never on a CPU device, where both are the same memory.
 *
 *   FERRY_READ_ONLY    the other side stays up to date.
 *   FERRY_READ_WRITE   the other side goes stale.
 *   FERRY_WRITE_ONLY   so does this, and nothing is fetched: write every element.
 *
 * The array that you get is borrowed. It is good until the other side is asked
 * for, and refused after that. Pass any queue of the mirror's device. */
#ifndef FERRY_MIRROR_H
#define FERRY_MIRROR_H

#include <ferry/memory.h>

FERRY_BEGIN_

typedef struct ferry_mirror ferry_mirror;

/* The options are for the device side, which may be pitched or an image; an image is copied on a
 * CPU device too. The host side is C-contiguous. The contents start unspecified. */
ferry_status ferry_mirror_create(ferry_queue *queue, ferry_type type, ferry_shape shape,
                                 const ferry_alloc_options *options, ferry_mirror **mirror);

/* Waits for the queue's work, and for any other that uses the device side. It returns when
 * `array->data` can be used. */
ferry_status ferry_mirror_host(ferry_queue *queue, ferry_mirror *mirror, ferry_access access,
                               ferry_array *array);

/* Gives the device array, for the queue's later work. An upload is only submitted. */
ferry_status ferry_mirror_device(ferry_queue *queue, ferry_mirror *mirror, ferry_access access,
                                 ferry_array *array);

/* Queued work keeps the memory alive. */
void ferry_mirror_release(ferry_mirror *mirror);

FERRY_END_

#endif
