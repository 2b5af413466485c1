/* The host's side of tiles.cl, which scan and select share. */
#ifndef FY_OPS_TILES_H
#define FY_OPS_TILES_H

#include "ops/core/walk.h"

extern const fy_embedded fy_tiles_cl;

/* The sums that lines start from and end with, one for each in C order. Either may be NULL, and
 * they are different arrays. */
typedef struct fy_carry {
    const fy_operand *in;
    const fy_operand *out;
} fy_carry;

typedef struct fy_tiling {
    fy_walk walk;
    ferry_type link; /* of the sums across spans */
    bool chained;
    int64_t rounds;
    int64_t spans; /* of each line */
} fy_tiling;

/* Begins a job over the lines of a planned walk. `staged` is the local memory that the kernel takes
 * for each element of a tile. */
void fy_tiles_begin(fy_job *job, fy_op *op, const fy_embedded *const *files, fy_tiling *tiling,
                    int64_t staged);

/* Queues what has to run before the job's last kernel, and adds that one's WALK and SPANS. */
ferry_status fy_tiles_prepare(fy_job *job, const fy_tiling *tiling, fy_carry carry);

/* Scans an input into an output, which are within reach, along a set of axes in C order. */
ferry_status fy_scan_lines(fy_op *op, const fy_tracks *tracks, unsigned along, bool exclusive,
                           fy_carry carry);

/* Turns totals, which have two axes, into the sums before each along one of those. */
ferry_status fy_scan_totals(fy_op *op, const fy_operand *totals, int axis);

/* The type that a scan into `out` adds in. */
ferry_type fy_scan_total(ferry_type out);

/* Two arrays that take turns to carry sums from one piece to the next. */
typedef struct fy_carriers {
    fy_operand arrays[2];
    int64_t pieces;
} fy_carriers;

ferry_status fy_carriers_open(fy_op *op, ferry_type type, int64_t lines, fy_carriers *carriers);
fy_carry fy_carriers_next(fy_carriers *carriers);

#endif
