/* Builds and launches an op's kernels.
 *
 * A program is the device's defines, blocks/common.cl, the job's prologue, and its files. Each
 * different program is built once for a context. Keep what varies from call to call in arguments,
 * not in the prologue.
 *
 * If the compiler refuses a program, a run builds it again with PTX and FAST_PATHS as 0, no limit
 * on registers, and every other define unchanged. So a program must be right that way too, or else
 * its plan must ask fy_job_try before it queues anything.
 *
 *     fy_job job;
 *     fy_job_begin(&job, op, files, group);
 *     fy_job_type(&job, "key", FERRY_U32);
 *     fy_job_array(&job, &keys);
 *     fy_job_long(&job, count);
 *     status = fy_job_run(&job, "count_digits", groups);
 *     fy_job_end(&job); */
#ifndef FY_OPS_JOB_H
#define FY_OPS_JOB_H

#include "ops/core/op.h"
#include "program/builtin.h"
#include "program/room.h"

enum { FY_MOST_ARGUMENTS = 48 };

/* A CPU's output of this size is written with STREAM(). */
#define FY_SMALLEST_STREAMED (16 * FY_MIB)

/* The shared blocks. */
extern const fy_embedded fy_warp_cl, fy_group_cl, fy_walk_cl, fy_chain_cl;

typedef struct fy_job {
    fy_op *op;
    const fy_embedded *const *files;
    int64_t group;
    fy_text prologue;
    size_t portable_at; /* where the defines of the fast paths end */
    size_t common_at;
    bool has_formula;

    /* For each work-item on a device with PTX; 0 leaves it to the compiler. It has no effect on a
     * kernel with reqd_work_group_size, which KERNEL gives. Only the FFT sets it. */
    int most_registers;

    fy_builtin *tried;
    int count;
    fy_setting settings[FY_MOST_ARGUMENTS];
    int64_t numbers[FY_MOST_ARGUMENTS][2];
} fy_job;

/* `files` ends with NULL. `group` is the work-group size, which the source knows as GROUP. */
void fy_job_begin(fy_job *job, fy_op *op, const fy_embedded *const *files, int64_t group);
void fy_job_end(fy_job *job);

/* #define NAME value. A name has at most 64 characters. */
void fy_job_define(fy_job *job, const char *name, int64_t value);

/* #define NAME_t as the type that kernels compute such elements in. */
void fy_job_type(fy_job *job, const char *name, ferry_type type);

/* The next arguments. An array, which may be NULL, is the two that ARRAY() declares. Bytes are
 * borrowed until the run. */
void fy_job_array(fy_job *job, const fy_operand *operand);
void fy_job_buffer(fy_job *job, const fy_operand *operand);           /* the first of the two */
void fy_job_block(fy_job *job, const fy_block *block, int64_t bytes); /* the same */
void fy_job_long(fy_job *job, int64_t number);
void fy_job_value(fy_job *job, const void *bytes, size_t size); /* a copy of up to 16 */
void fy_job_bytes(fy_job *job, const void *bytes, size_t size);

/* Builds the program exactly as it is defined. A refusal by the compiler is no error, and the
 * context remembers it. The next run takes what was built, so define nothing in between. */
ferry_status fy_job_try(fy_job *job, bool *built);

/* Holds the program that a run would take, which is without its fast paths if the compiler refuses
 * those. With `may_refuse`, a second refusal gives NULL and is no error. */
ferry_status fy_job_take(fy_job *job, bool may_refuse, fy_builtin **program);

/* Queues a kernel over some work-groups, and forgets the arguments. */
ferry_status fy_job_run(fy_job *job, const char *kernel, int64_t groups);

/* The OpenCL C type that kernels compute elements in: "float" for f16, "float2" for c64, and
 * "long2" for what is opaque and of 16 bytes. */
const char *fy_c_type(ferry_type type);

/* The unsigned type of 1, 2, 4 or 8 bytes. */
static inline ferry_type fy_bits_type(int64_t size) {
    return (ferry_type)(size << 8 | FY_UNSIGNED);
}

/* The largest power of two up to `wanted` that the device takes as a work-group's size. */
int64_t fy_fit_group(const fy_device *device, int64_t wanted);

/* How many tiles each work-group should take: `wanted`, or fewer if the device would have too few
 * groups to keep it busy. */
int64_t fy_share_rounds(const fy_device *device, int64_t tiles, int64_t wanted);

/* Whether an array's first element lies at a multiple of `bytes`, which is at most 128. */
static inline bool fy_is_aligned(const fy_operand *operand, int64_t bytes) {
    return operand->array.offset % bytes == 0;
}

#endif
