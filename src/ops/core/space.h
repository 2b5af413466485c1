/* Rearranges the axes of several arrays of one shape together, so that an op has the fewest and
 * plainest to walk. Each array keeps its elements, and they still correspond. The arrays are not
 * empty. Each function works on the axes from `from` up to and not including `to`. */
#ifndef FY_OPS_SPACE_H
#define FY_OPS_SPACE_H

#include "ops/core/reach.h"

/* Axis i becomes what axis order[i] was. */
void fy_space_permute(fy_use_of *uses, int count, const int *order);

/* Puts the axes in the order and direction in which array `lead` lies in memory. */
void fy_space_follow(fy_use_of *uses, int count, int lead, int from, int to);

/* Its two halves. In a set of axes, bit n stands for axis n. The second gives the places that the
 * `marked` axes have moved to. */
void fy_space_face(fy_use_of *uses, int count, int lead, unsigned axes);
unsigned fy_space_order(fy_use_of *uses, int count, int lead, int from, int to, unsigned marked);

/* Drops axes of length 1, and joins those that continue each other in every array. C order is
 * kept. Returns how many of the axes are left, which may be none. */
int fy_space_merge(fy_use_of *uses, int count, int from, int to);

/* Takes the positions from `start` up to `stop` of one axis. */
void fy_space_slice(fy_use_of *uses, int count, int axis, int64_t start, int64_t stop);

/* The array with the most bytes, not counting those that a broadcast repeats. */
int fy_space_lead(const fy_use_of *uses, int count);

/* An array with no memory, whose `offset` and strides count positions in C order over a set of the
 * shape's axes. */
fy_use_of fy_space_positions(ferry_shape shape, unsigned axes);

#endif
