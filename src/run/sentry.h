/* A sentry: the guards of the arrays that one launch may write, and what they held after it.
 *
 * The guards are written just before the kernel and copied aside just after it, all in the queue's
 * order. So what is found belongs to that launch alone, whenever the host gets to look at it. */
#ifndef FY_RUN_SENTRY_H
#define FY_RUN_SENTRY_H

#include "run/call.h"

typedef struct fy_sentry fy_sentry;

/* For a call that has its buffers. NULL if none of them has a guard to watch. */
ferry_status fy_sentry_create(const fy_call *call, fy_sentry **result);
void fy_sentry_destroy(fy_sentry *sentry);

/* Queue these on either side of the kernel. */
ferry_status fy_sentry_arm(const fy_sentry *sentry, fy_timeline *timeline);
ferry_status fy_sentry_collect(const fy_sentry *sentry, fy_timeline *timeline);

/* Once that work is done: fails if the kernel changed a guard, and says where. It needs neither the
 * call nor the kernel. */
ferry_status fy_sentry_judge(const fy_sentry *sentry);

#endif
