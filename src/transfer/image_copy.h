/* Copies to and from an image of the queue's device. The operands are not empty. */
#ifndef FY_TRANSFER_IMAGE_COPY_H
#define FY_TRANSFER_IMAGE_COPY_H

#include "transfer/copy.h"

/* Whether one command of the driver's does it, which fy_image_copy() then submits. */
bool fy_image_copy_is_direct(const ferry_queue *queue, const fy_operand *to,
                             const fy_operand *from);
fy_route fy_image_copy;

/* Any other such copy. */
fy_route fy_image_copy_via_buffer;

#endif
