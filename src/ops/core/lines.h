/* Sweeps for ops that work along some axes. The elements that differ only on those form a line. */
#ifndef FY_OPS_LINES_H
#define FY_OPS_LINES_H

#include "ops/core/walk.h"

/* Sweeps some of the lines, over the first `depth` axes. With `cuts_lines`, each piece then has a
 * stretch of every line, and there are few enough lines to keep 16 bytes for each, 64 times over.
 * Otherwise each piece has whole lines. */
typedef ferry_status fy_lines_sweep(fy_op *op, const fy_tracks *tracks, int depth, bool cuts_lines,
                                    void *state);

/* Calls `sweep` until each line is covered once. The tracks' axes should be in the order in which
 * they lie in memory, and keep it. `along` is a set of axes. */
ferry_status fy_lines_divide(fy_op *op, const fy_tracks *tracks, unsigned along,
                             fy_lines_sweep *sweep, void *state);

/* The first or second half of two or more lines, in C order. */
void fy_lines_halve(const fy_tracks *tracks, unsigned along, bool second, fy_tracks *half);

/* Whether neighbours in memory, on the last axis that is longer than 1, are on one line. */
bool fy_lines_are_rows(const fy_tracks *tracks, unsigned along);

#endif
