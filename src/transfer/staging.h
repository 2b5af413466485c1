/* Large crossings of ordinary memory, at the rate of pinned memory. */
#ifndef FY_TRANSFER_STAGING_H
#define FY_TRANSFER_STAGING_H

#include "transfer/crossing.h"

/* Returns when the crossing is done. */
ferry_status fy_stage_through(const fy_crossing *crossing, fy_depot *depot);

#endif
