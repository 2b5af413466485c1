/* The checks of what ops are built on. Each moves about `size` bytes, and compares every element
 * with the host's own arithmetic. A wrong result is a failure like any other. */
#ifndef CLI_DOCTOR_BASICS_H
#define CLI_DOCTOR_BASICS_H

#include <ferry/ferry.h>

ferry_status check_transfer(ferry_queue *queue, int64_t size);
ferry_status check_kernel(ferry_queue *queue, int64_t size);
ferry_status check_stream(ferry_queue *queue, int64_t size);

#endif
