/* How a product is laid out for a CPU's registers, caches and cores. */
#ifndef FY_OPS_GEMM_PANEL_H
#define FY_OPS_GEMM_PANEL_H

#include "ops/matrix/product.h"

/* The rows of reals in a tile. A complex row counts as two. */
enum { FY_PANEL_REAL_ROWS = 6 };

/* The local memory that the smallest blocks need. OpenCL's full profile promises as much. */
#define FY_PANEL_LEAST_ROOM (32 * FY_KIB)

/* What a program is built for. It follows from the device and the type alone. */
typedef struct fy_panel_tile {
    int64_t lanes;   /* reals in a vector */
    int64_t vectors; /* in a row */
    int64_t rows, columns;
    int64_t sum_bytes;
    int64_t room; /* bytes of local memory */
} fy_panel_tile;

/* How many parts each axis is cut into. A work-item takes one of each. */
typedef struct fy_panel_parts {
    int64_t batch, rows, columns, depth;
} fy_panel_parts;

typedef struct fy_panel_plan {
    fy_product product; /* the one asked for, or its transpose */
    fy_panel_tile tile;
    int64_t block_rows;   /* a multiple of the tile's rows */
    int64_t block_depth;  /* a multiple of the tile's columns */
    fy_panel_parts parts; /* for a lower triangle, the columns' are even */
} fy_panel_plan;

/* Each part of the depth, if there are several, takes a copy of `c` out of `scratch` bytes. */
fy_panel_plan fy_panel_plan_for(const fy_device *device, const fy_product *product,
                                int64_t scratch);

#endif
