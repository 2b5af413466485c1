/* The short way for the commonest launch, whose arguments are all numbers or whole device arrays.
 * Those need no measuring, planning or carrying, which would add a tenth to the driver's own cost.
 */
#ifndef FY_RUN_PLAIN_H
#define FY_RUN_PLAIN_H

#include "device/queue.h"
#include "program/instance.h"

#include <ferry/argument.h>

/* Takes one argument for each parameter. False, with nothing queued, if the call is not plain or
 * anything is wrong with it: the full way then runs it, or words the error. */
bool fy_launch_plain(ferry_queue *queue, fy_instance *instance, const fy_grid *grid,
                     const ferry_arg *arguments, ferry_status *status);

#endif
