/* Copies within one device. */
#ifndef FY_TRANSFER_DEVICE_COPY_H
#define FY_TRANSFER_DEVICE_COPY_H

#include "memory/operand.h"

/* Submits a copy between two arrays of the queue's device that are not empty and do not overlap. */
ferry_status fy_device_copy(ferry_queue *queue, const fy_operand *to, const fy_operand *from);

#endif
