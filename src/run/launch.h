/* Running a kernel, for Ferry's own use. */
#ifndef FY_RUN_LAUNCH_H
#define FY_RUN_LAUNCH_H

#include "device/queue.h"

#include <ferry/run.h>

ferry_status fy_check_argument_count(const ferry_signature *signature, size_t count);

/* Unless it `waits`, host arrays may still be in use when it returns, even after a failure. */
ferry_status fy_launch(ferry_queue *queue, ferry_kernel *kernel, const ferry_range *range,
                       const ferry_arg *arguments, size_t count, bool waits);

#endif
