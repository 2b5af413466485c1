/* How both transforms cut slabs into tiles. Sizes are powers of two, kept as their exponents. */
#ifndef FY_OPS_BUTTERFLY_TILING_H
#define FY_OPS_BUTTERFLY_TILING_H

#include "ops/butterfly/transform.h"
#include "ops/core/job.h"
#include "ops/tuning/tuning.h"

enum { FY_GPU_VECTOR_BYTES = 16, FY_CPU_VECTOR_BYTES = 32 };

/* In elements, and cut down to the device. */
typedef struct fy_tiling {
    int usual_bits;
    int most_bits;    /* a larger tile, for where that saves a pass over the array */
    int segment_bits; /* the least neighbours in memory that a tile takes together */
    int vector_bits;  /* the vectors that a work-item holds at once */
} fy_tiling;

extern const fy_op_family fy_haar_family, fy_wht_family;
extern const fy_embedded fy_butterfly_cl;

/* `room` is the most bytes that a tile may have. */
fy_tiling fy_tiling_for(const fy_device *device, const fy_op_family *family, ferry_type type,
                        int64_t room);

/* How many columns a tile takes, if it has room for 2^`free_bits`. */
int fy_tiling_columns(const fy_tiling *tiling, int64_t columns, int free_bits);

/* Whether each of the slabs' rows, or runs of columns, is made of aligned vectors. */
bool fy_slabs_have_vectors(const fy_operand *slabs, int64_t width);

/* Adds the arguments that SLABS() declares. */
void fy_job_slabs(fy_job *job, const fy_operand *slabs);

/* Adds an int. */
void fy_job_bits(fy_job *job, int bits);

#endif
