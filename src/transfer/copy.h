/* The copy planner. */
#ifndef FY_TRANSFER_COPY_H
#define FY_TRANSFER_COPY_H

#include "memory/operand.h"

/* A way to copy between operands that match in shape and type. */
typedef ferry_status fy_route(ferry_queue *queue, const fy_operand *to, const fy_operand *from);

/* Makes a copy the thread's subject, for the trace and the summary. Its route names itself. */
void fy_introduce_copy(const fy_operand *to, const fy_operand *from, fy_subject *subject);

/* ferry_copy for operands that match and do not overlap. */
ferry_status fy_copy(ferry_queue *queue, const fy_operand *to, const fy_operand *from);

#endif
