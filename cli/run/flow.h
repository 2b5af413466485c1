/* A streamed array: where its rows come from, and where they go. */
#ifndef CLI_RUN_FLOW_H
#define CLI_RUN_FLOW_H

#include "formats/row_reader.h"
#include "formats/save.h"
#include "value.h"

/* All zeros is a flow that was never opened; finishing and closing it do nothing. */
typedef struct flow {
    const cli_value *value;
    ferry_queue *queue;
    bool from_file; /* or else it starts as zeros */
    row_reader reader;
    destination *to; /* NULL if it is not saved */

    ferry_type type;
    ferry_shape shape; /* its first length is -1 for "as the others", until flow_set_rows() */
    int64_t row_bytes;
    ferry_array hollow; /* with no elements: either no rows, or all the rows if those are empty */

    ferry_source source;
    ferry_sink sink;
    int64_t rows_read;
    bool has_header;
    ferry_array collected; /* the rows of a picture or a table, which is written at the end */
    size_t bytes_collected;
    void *memory;
    bool failed; /* and has said why */
} flow;

/* Reads a file's header. Close the flow whatever the result. */
cli_result flow_open(flow *array, const cli_value *value, ferry_queue *queue, destination *to);
cli_result flow_set_rows(flow *array, int64_t rows);

/* How many of what the parameter points to a row holds. */
int64_t flow_row_items(const flow *array);

/* It points into the flow. */
ferry_arg flow_argument(const flow *array);

/* Writes what has been collected, or gives an output that got no rows its header. */
cli_result flow_finish(flow *array);
void flow_close(flow *array);

#endif
