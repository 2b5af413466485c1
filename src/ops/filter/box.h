/* The ways to take the means of boxes. Each box is a fy_mask, which has no weights. */
#ifndef FY_OPS_FILTER_BOX_H
#define FY_OPS_FILTER_BOX_H

#include "ops/filter/masks.h"

/* One pass, for integers. It queues nothing, and clears `*fits`, if the box is too large for that.
 */
ferry_status fy_box_in_strips(fy_op *op, const fy_band *band, const fy_mask *box, bool *fits);

/* Any box, one axis after the other. */
ferry_status fy_box_in_passes(fy_op *op, const fy_band *band, const fy_mask *box);

#endif
