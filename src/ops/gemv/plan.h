/* How a matrix times a vector is cut up for a device. */
#ifndef FY_OPS_GEMV_PLAN_H
#define FY_OPS_GEMV_PLAN_H

#include "ops/matrix/matrix.h"
#include "ops/matrix/teams.h"

typedef struct fy_gemv_plan {
    const char *kernel;
    bool by_runs; /* the program for CPUs, and not gemv_teams.cl */
    bool across;  /* a column's elements are closer together than a row's */
    int64_t group;
    int64_t bands;
    int64_t segments;
    int64_t span; /* the terms of a segment */

    /* gemv_teams.cl */
    bool packs_rows;
    int64_t rows;
    int64_t terms;
    int64_t steps;
    fy_teams teams;

    /* gemv_runs.cl and gemv_short.cl */
    int64_t streams;
    int64_t height;
    int64_t run;
} fy_gemv_plan;

enum { FY_GEMV_PACK_BYTES = 16, FY_GEMV_MOST_SHORT = 15 };

bool fy_gemv_goes_across(const fy_matrix *a);

/* The segments' sums take at most `room` bytes. */
fy_gemv_plan fy_gemv_plan_for(const fy_device *device, const fy_product *product, int64_t room);

#endif
