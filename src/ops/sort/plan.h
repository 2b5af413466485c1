/* How one sort is cut up: which kernels run, in what shape, and with how much scratch. */
#ifndef FY_OPS_SORT_PLAN_H
#define FY_OPS_SORT_PLAN_H

#include "ops/core/op.h"
#include "ops/tuning/tuning.h"

extern const fy_op_family fy_sort_family;

enum { FY_SORT_DIGITS = 256, FY_SORT_MAP_BYTES = 16384 /* see sort_buckets.cl */ };

typedef enum fy_sort_method {
    FY_SORT_ROWS,    /* a work-item for some rows: sort_rows.cl */
    FY_SORT_RUNS,    /* a work-item for each span, then each bucket: sort_runs.cl */
    FY_SORT_MERGED,  /* a group for some rows: sort_merge.cl */
    FY_SORT_SPANNED, /* a group for each span of a row: sort_tiles.cl */
    FY_SORT_CHAINED  /* a group for each tile of a row: sort_tiles.cl */
} fy_sort_method;

typedef struct fy_sort_plan {
    /* What is asked for. The array is not empty. */
    ferry_type key_type;
    int64_t value_bytes; /* 0 for keys alone */
    int64_t rows;
    int64_t length;
    bool descending;

    fy_sort_method method;
    int64_t group;
    int64_t keys; /* for each work-item */
    int64_t votes;
    int64_t window;
    int64_t ahead;
    int64_t line;
    int64_t count_group;
    int64_t copies;

    ferry_type place_type; /* of a position in a row */
    int64_t groups;        /* for FY_SORT_ROWS and FY_SORT_MERGED */
    int64_t counted;       /* the passes that one count serves */
    int64_t span;          /* the keys that one group counts */
    int64_t spans;         /* in a row */
    int64_t tiles;         /* in a row */
    int64_t batch;         /* the rows that have scratch at one time */
} fy_sort_plan;

/* Fills in all that follows from what is asked for. */
void fy_sort_plan_for(const fy_device *device, fy_sort_plan *plan);

/* The lengths of the tables for some rows, in positions. */
int64_t fy_sort_counts_length(const fy_sort_plan *plan, int64_t rows);
int64_t fy_sort_chain_length(const fy_sort_plan *plan, int64_t rows);

int64_t fy_sort_maps_bytes(const fy_sort_plan *plan, int64_t rows);
int64_t fy_sort_scratch_bytes(const fy_sort_plan *plan);

#endif
