/* A context's means for moving host memory: helper threads, and pinned buffers to stage through.
 * Pinning is slow, so buffers are made when first needed and then kept: at most 112 MiB of them. */
#ifndef FY_TRANSFER_DEPOT_H
#define FY_TRANSFER_DEPOT_H

#include "base/checked.h"
#include "base/team.h"
#include "memory/operand.h"

#define FY_BOUNCE_SIZE FY_MIB
#define FY_RING_SIZE (32 * FY_MIB)

typedef enum fy_stage_size { FY_BOUNCE, FY_RING } fy_stage_size;

typedef struct fy_depot fy_depot;

typedef struct fy_stage {
    char *memory;
    struct depot_slot *slot;
} fy_stage;

ferry_status fy_depot_of(fy_context *context, fy_depot **depot);
fy_team *fy_depot_team(const fy_depot *depot);

/* Lends a buffer. If all are out, or pinning fails, it is ordinary memory: slower, and as right. */
ferry_status fy_depot_lend(fy_depot *depot, fy_stage_size size, fy_stage *stage);

/* Part of a stage, as an array with the type, shape, strides and offset of `layout`. Nothing holds
 * or tracks it, so it is only for borrowed queues that are waited for. */
fy_operand fy_stage_operand(fy_stage stage, int64_t at, ferry_array layout);

/* No command may still use it. */
void fy_depot_return(fy_stage stage);

#endif
