/* A launch under FERRY_CHECK.
 *
 * A whole device array has guards of its own. Whatever else the kernel may write is isolated: the
 * kernel gets a copy, which has them. The launch then waits for its kernel, and fails if a guard
 * changed. Where that wait might never end, an errand looks instead, and fails the queue. */
#ifndef FY_RUN_INSPECT_H
#define FY_RUN_INSPECT_H

#include "run/call.h"

/* Carries a planned call's arrays in, runs it, and carries them out, even after a stray write. */
ferry_status fy_call_run_inspected(fy_call *call, const fy_grid *grid);

#endif
