/* Checks a covariance's arguments, and cuts the table into pieces whose scratch is bounded. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/core/reach.h"
#include "ops/cov/moments.h"

#include <ferry/covariance.h>

/* Enough for 4096 rows of 16384 f32, so that merging costs little beside the product. */
#define MOST_PIECE_SCRATCH (320 * FY_MIB)

enum {
    PIECES_IN_ROOM = 4,   /* a sweep takes half of the room, and the pool rounds sizes up */
    FEWEST_STREAMED = 256 /* rows in a sweep's piece that are worth a merge */
};

typedef struct gathering {
    fy_moments moments;
    int64_t most_rows;
} gathering;

static ferry_status add_rows(fy_op *op, const fy_piece *piece, void *state) {
    gathering *gather = state;
    fy_matrix table = fy_matrix_of(&piece->arrays[0]);
    ferry_status status = FERRY_OK;

    (void)op;
    for (int64_t row = 0; row < table.rows && !status; row += gather->most_rows) {
        fy_matrix part = fy_matrix_part(table, row, fy_min(gather->most_rows, table.rows - row), 0,
                                        table.columns);
        status = fy_moments_add(&gather->moments, &part);
    }
    return status;
}

/* How the table goes through the device. */
typedef struct route {
    bool streams;
    bool several_pieces;
    int64_t most_rows;
} route;

static int64_t rows_within(const fy_op *op, const ferry_array *table, int64_t bytes) {
    bytes = fy_min(bytes, fy_min(MOST_PIECE_SCRATCH, (int64_t)op->device->about.max_allocation));
    return fy_cov_rows_within(op->device, table->type, table->shape[0], table->shape[1], bytes);
}

/* `out_copy` is the bytes that `out` will take on the device, and does not yet. */
static ferry_status choose_route(const fy_op *op, const fy_use_of *table, int64_t out_bytes,
                                 int64_t out_copy, route *way) {
    const ferry_array *array = &table->operand.array;
    int64_t rows = array->shape[0];
    int64_t row_bytes = array->shape[1] * fy_type_bytes(array->type);
    int64_t copy = fy_op_bytes_to_copy(op, table, 1);
    int64_t piece_bytes = 0;
    int64_t room = 0;
    bool small = false;

    ferry_status status = fy_pool_room(op->queue, &room);
    if (!status) status = fy_op_piece_bytes(op, &piece_bytes);
    if (!status) status = fy_op_is_small(op, table, 1, &small);
    if (status) return status;

    room -= out_copy;
    way->streams = !small && (row_bytes <= piece_bytes / FEWEST_STREAMED || copy > room / 4 ||
                              (uint64_t)copy > op->device->about.max_allocation);
    way->several_pieces = way->streams || rows_within(op, array, (room - copy) / 2) < rows;
    way->most_rows =
        way->several_pieces ? rows_within(op, array, (room - out_bytes) / PIECES_IN_ROOM) : rows;

    int64_t least = out_copy + (way->several_pieces ? out_bytes : 0) + (way->streams ? 0 : copy) +
                    (FY_COV_NOTES + fy_min(rows, FY_COV_FEWEST_ROWS)) * row_bytes;
    return fy_op_check_room(op, least, "the matrix of co-moments");
}

static ferry_status compute(fy_op *op, const fy_use_of *out, const fy_use_of *table,
                            const ferry_cov_options *options) {
    fy_operand reached;
    gathering gather;
    route way;

    ferry_status status =
        choose_route(op, table, out->operand.extent.bytes, fy_op_bytes_to_copy(op, out, 1), &way);
    if (!status) status = fy_op_bring(op, out, 1, &reached);
    if (status) return status;

    /* The result is symmetric, so it may be written either way round. */
    fy_matrix matrix = fy_matrix_of(&reached);
    if (fy_abs(matrix.row_step) < fy_abs(matrix.column_step)) matrix = fy_matrix_transposed(matrix);

    gather.most_rows = way.most_rows;
    status = fy_moments_begin(&gather.moments, op, matrix, way.several_pieces);
    if (!status) status = fy_op_sweep(op, table, 1, way.streams, add_rows, &gather);
    if (!status)
        status = fy_moments_finish(&gather.moments, options->correlation,
                                   gather.moments.rows - !options->biased);
    fy_moments_end(&gather.moments);
    return status ? status : fy_op_deliver(op, out, 1, &reached);
}

static ferry_status check(const fy_op *op, const fy_operand *out, const fy_operand *table,
                          bool biased) {
    const ferry_array *array = &table->array;
    int64_t columns = array->shape[1];

    ferry_status status = fy_check_that(array->type == FERRY_F32 || array->type == FERRY_F64,
                                        "table", table, "f32 or f64");
    if (!status) status = fy_check_device_type(op, "table", array->type);
    if (!status)
        status = fy_check_that(array->ndim == 2, "table", table,
                               "a matrix, with a row for each observation");
    if (!status && out->array.type != array->type)
        status =
            fy_check_that(false, "out", out,
                          fy_phrase_of("%s, as `table` is", ferry_type_name(array->type)).text);
    if (!status) status = fy_check_shape("out", out, FERRY_SHAPE(columns, columns));
    if (!status) status = fy_check_apart("out", out, "table", table, false);
    if (status || !columns || array->shape[0] > !biased) return status;
    return fy_invalid("`table` is %s, and must have at least %s", fy_array_phrase(array).text,
                      biased ? "one row"
                             : "two rows, as the divisor is one less than their number");
}

static ferry_status cov(fy_op *op, ferry_array out_array, ferry_array table_array,
                        const ferry_cov_options *given) {
    fy_use_of out = {.use = FY_WRITES};
    fy_use_of table = {.use = FY_READS};
    ferry_cov_options options;

    ferry_status status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_option_switch("biased", options.biased);
    if (!status) status = fy_option_switch("correlation", options.correlation);
    if (!status) status = fy_check_reserved(options.reserved);
    if (!status) status = fy_op_output(op, "out", out_array, &out.operand);
    if (!status) status = fy_op_input(op, "table", table_array, &table.operand);
    if (!status) status = check(op, &out.operand, &table.operand, options.biased);
    if (status || !out.operand.extent.count) return status;
    return compute(op, &out, &table, &options);
}

ferry_status ferry_cov(ferry_queue *queue, ferry_array out, ferry_array table,
                       const ferry_cov_options *options) {
    FY_TRACE_CALL();
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = cov(&op, out, table, options);
    return fy_op_end(&op, status, __func__);
}
