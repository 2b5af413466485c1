/* Work is stalled while it is behind a promise that the program has yet to keep, or a user event
 * that it has yet to set. Ferry must not wait for such work unasked, since the thread that it would
 * block may be the one to release it. */
#ifndef FY_DEVICE_STALL_H
#define FY_DEVICE_STALL_H

#include "device/ledger.h"

/* Whether the work behind the timeline's first `count` waits is stalled. */
bool fy_ledger_stalls(fy_timeline *timeline, uint64_t count);

/* Whether the timeline is stalled by a promise, and if so how far its work will get regardless. */
bool fy_ledger_awaits_promise(fy_timeline *timeline, uint64_t *ticket);

/* Whether the timeline is stalled by this one. */
bool fy_ledger_depends_on(fy_timeline *timeline, const ferry_event *promise);

/* Whether a promise of Ferry's own is open that will be kept without the program's help. */
bool fy_ledger_expects_errand(void);

/* The program may hold work back in a way that Ferry cannot see, once it has a driver's queue of
 * Ferry's or has handed in an event of its own. Through waits and the pool, that can reach any
 * queue.
 */
void fy_note_foreign_work(void);
bool fy_has_foreign_work(void);

/* False if the timeline is stalled. Otherwise it queues a marker, or leaves NULL if that fails. */
bool fy_ledger_mark(fy_timeline *timeline, cl_event *marker);

#endif
