/* Running a kernel, for Ferry's own use. */
#ifndef FY_RUN_LAUNCH_H
#define FY_RUN_LAUNCH_H

#include "device/queue.h"

#include <ferry/stream.h>

ferry_status fy_check_argument_count(const ferry_signature *signature, size_t count);

/* Unless it `waits`, host arrays may still be in use when it returns, even after a failure. */
ferry_status fy_launch(ferry_queue *queue, ferry_kernel *kernel, const ferry_range *range,
                       const ferry_arg *arguments, size_t count, bool waits);

/* Queues what obliges the driver to bring wrapped host memory up to date, which is a mapping. */
ferry_status fy_publish_bytes(fy_timeline *timeline, cl_mem buffer, size_t offset, size_t size);

/* ferry_for_chunks() without its name in messages. */
ferry_status fy_for_chunks(ferry_queue *queue, ferry_chunk_function *function, void *state,
                           const ferry_stream_options *options, const ferry_arg *arguments,
                           size_t count);

#endif
