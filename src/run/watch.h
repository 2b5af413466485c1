/* A watch: the guards of the arrays that one launch may write, and what they held after it.
 *
 * The guards are written just before the kernel and copied aside just after it, all in the queue's
 * order. So what is found belongs to that launch alone, whenever the host gets to look at it. */
#ifndef FY_RUN_WATCH_H
#define FY_RUN_WATCH_H

#include "run/call.h"

typedef struct fy_watch fy_watch;

/* For a call that has its buffers. NULL if none of them has a guard to watch. */
ferry_status fy_watch_create(const fy_call *call, fy_watch **result);
void fy_watch_destroy(fy_watch *watch);

/* Queue these on either side of the kernel. */
ferry_status fy_watch_arm(const fy_watch *watch, fy_timeline *timeline);
ferry_status fy_watch_collect(const fy_watch *watch, fy_timeline *timeline);

/* Once that work is done: fails if the kernel changed a guard, and says where. It needs neither the
 * call nor the kernel. */
ferry_status fy_watch_judge(const fy_watch *watch);

#endif
