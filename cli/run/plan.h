/* How a stream is cut into chunks, and the checks that its kernel can work that way. */
#ifndef CLI_RUN_PLAN_H
#define CLI_RUN_PLAN_H

#include "flow.h"
#include "job.h"

typedef struct stream_plan {
    const request *asked;
    const job *work;
    flow *flows; /* one for each parameter, open for the streamed ones */

    int64_t rows;
    ferry_shape row_range;
    int64_t chunk_length; /* 0 leaves it to the library */
} stream_plan;

/* Fills in the last three fields, and gives each flow its rows. */
cli_result plan_settle(stream_plan *plan);

/* The range for a chunk of that many rows. */
ferry_range plan_range(const stream_plan *plan, int64_t length);

#endif
