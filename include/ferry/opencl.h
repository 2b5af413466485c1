/* Ferry beside other OpenCL code. This header is not part of ferry.h, and needs OpenCL's own.
 *
 * What Ferry adopts, it retains, so the program may release its own reference at any time. What it
 * hands out is borrowed: retain it to keep it longer than the Ferry object that it came from.
 *
 * Ferry's waits cover a program's own commands on a queue that was adopted or handed out. */
#ifndef FERRY_OPENCL_H
#define FERRY_OPENCL_H

#include <ferry/ferry.h>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

FERRY_BEGIN_

/* Opens a new queue on one device of a context. Queues in the same context on the same device share
 * their arrays; to all others, those are another device's. */
ferry_status ferry_cl_adopt_context(cl_context context, cl_device_id device, ferry_queue **queue);

/* Makes Ferry's work go to an existing queue, which must run in order. */
ferry_status ferry_cl_adopt_queue(cl_command_queue handle, ferry_queue **queue);

/* Describes a buffer of the queue's context as a device array, from `offset` bytes on. `strides`
 * are in bytes, or NULL for C order. ferry_free() gives up Ferry's reference. */
ferry_status ferry_cl_adopt_buffer(ferry_queue *queue, cl_mem buffer, ferry_type type,
                                   ferry_shape shape, const int64_t *strides, int64_t offset,
                                   ferry_array *array);

/* The same for a 1-, 2- or 3-D image, which knows its type and shape. It has an axis for channels
 * if there are several. */
ferry_status ferry_cl_adopt_image(ferry_queue *queue, cl_mem image, ferry_array *array);

/* An event of any context, for the host or any of Ferry's queues to wait for. */
ferry_status ferry_cl_adopt_event(cl_event handle, ferry_event **event);

/* These four give NULL for NULL. */
cl_device_id ferry_cl_device(const ferry_queue *queue);
cl_context ferry_cl_context(const ferry_queue *queue);
cl_command_queue ferry_cl_queue(ferry_queue *queue);
cl_event ferry_cl_event(const ferry_event *event);

/* The buffer or image that holds a device array or image; NULL if that is empty. A view starts
 * `array.offset` bytes into it. Once handed out, it never returns to the pool. */
ferry_status ferry_cl_memory(ferry_array array, cl_mem *memory);

FERRY_END_

#endif
