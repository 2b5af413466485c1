/* Mapping device memory for the host.
 *
 * While any part of an array is locked, kernels, copies and fills refuse all of it. Several parts
 * may be locked at once, if they share no element or are all for reading.
 *
 * Work on another queue is let through while a signal holds either it or the lock back. Order the
 * two with that signal: ferry_unlock() fails if it finds that such work was let go too early. */
#ifndef FERRY_LOCK_H
#define FERRY_LOCK_H

#include <ferry/array.h>
#include <ferry/queue.h>

FERRY_BEGIN_

/* Maps any view of a device array or image, after the queue's earlier work. `host` gets the same
 * type and shape in host memory; go by its `data` and `strides`.
 *
 *   FERRY_READ_ONLY    nothing is written back.
 *   FERRY_READ_WRITE   the contents are fetched, and written back by ferry_unlock().
 *   FERRY_WRITE_ONLY   overwrite: nothing is fetched, so write every element.
 *
 * With `ready` NULL, the call returns when the memory can be used. Otherwise it returns at once,
 * with an event for the caller to wait for and release. */
ferry_status ferry_lock(ferry_queue *queue, ferry_array array, ferry_access access,
                        ferry_event **ready, ferry_array *host);

/* Ends the lock that gave `host`, on any queue of the array's device. It is only submitted, and
 * the queue's later work sees what the host wrote. `host` and its views are refused from now on, by
 * this call too.
 *
 * An array may be freed while it is locked. The lock then keeps its memory alive until this call.
 */
ferry_status ferry_unlock(ferry_queue *queue, ferry_array host);

FERRY_END_

#endif
