/* Whether arrays share bytes. Answers are exact, so interleaved views count as apart, except that a
 * layout too tangled to decide quickly counts as overlapping. The arrays must be valid. */
#ifndef FY_MEMORY_OVERLAP_H
#define FY_MEMORY_OVERLAP_H

#include <ferry/array.h>

bool fy_arrays_overlap(const ferry_array *a, const ferry_array *b);

/* Whether two elements of one array share a byte, as in a broadcast. */
bool fy_array_overlaps_itself(const ferry_array *array);

/* Whether both are the same elements in the same order. */
bool fy_same_view(const ferry_array *a, const ferry_array *b);

#endif
