/* Copies that the queue's device cannot make by itself: those that need the host's hands, or
 * another device. They take their turn in the queue, and run on borrowed ones. */
#ifndef FY_TRANSFER_ASIDE_H
#define FY_TRANSFER_ASIDE_H

#include "transfer/copy.h"

/* Takes `route` on a queue of the operands' own device, or a bridge between two. Unless an operand
 * is ordinary host memory, it is only submitted. */
ferry_status fy_copy_aside(ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                           fy_route *route);

/* The same from one element in ordinary memory. That is saved, so this is only submitted too. */
ferry_status fy_fill_aside(ferry_queue *queue, const fy_operand *to, const fy_operand *element,
                           fy_route *route);

#endif
