/* Copies between the memory of two contexts. */
#ifndef FY_TRANSFER_BRIDGE_H
#define FY_TRANSFER_BRIDGE_H

#include "transfer/copy.h"

/* One end: a buffer or image, open on an idle queue that is borrowed from its context. */
typedef struct fy_bank {
    ferry_queue queue;
    fy_operand operand;
} fy_bank;

/* A way across. To add a vendor's direct route, put one ahead of the others in bridge.c. */
typedef struct fy_bridge_route {
    /* `copy` is called if it says yes, so it may claim what that needs. */
    bool (*serves)(const fy_bank *to, const fy_bank *from);
    /* It may leave work in the two queues, which the caller waits for. */
    ferry_status (*copy)(fy_bank *to, fy_bank *from);
} fy_bridge_route;

/* Takes the first route that serves. The operands match, are not empty, and do not overlap. */
ferry_status fy_bridge(fy_bank *to, fy_bank *from);

#endif
