/* The copy planner. */
#ifndef FY_TRANSFER_COPY_H
#define FY_TRANSFER_COPY_H

#include "memory/operand.h"

/* ferry_copy for operands that match in shape and type and do not overlap. */
ferry_status fy_copy(ferry_queue *queue, const fy_operand *to, const fy_operand *from);

#endif
