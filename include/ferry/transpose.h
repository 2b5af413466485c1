/* Transposing data. ferry_view_transpose() moves none. */
#ifndef FERRY_TRANSPOSE_H
#define FERRY_TRANSPOSE_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef struct ferry_transpose_options {
    uint32_t struct_size;
    uint32_t reserved;
    ferry_shape order; /* as for ferry_view_permute(); the axes in reverse by default */
} ferry_transpose_options;

/* Writes `in` with its axes reordered. `out` has its type, which may be any, and shares no
 * byte with it. Host arrays that do not fit on the device go block by block. */
ferry_status ferry_transpose(ferry_queue *queue, ferry_array out, ferry_array in,
                             const ferry_transpose_options *options);

FERRY_END_

#endif
