#include "flow.h"

#include "host.h"

#include <stdlib.h>
#include <string.h>

static ferry_status outcome(flow *array, cli_result result) {
    array->failed = result != CLI_OK;
    return result ? FERRY_ERROR_FILE : FERRY_OK;
}

static ferry_status read_rows(void *state, void *buffer, size_t size, size_t *got) {
    flow *array = state;
    int64_t left = array->shape.lengths[0] - array->rows_read;
    int64_t count = (int64_t)size / array->row_bytes;
    ferry_status status = FERRY_OK;

    if (count > left) count = left;
    if (!array->from_file || !count) memset(buffer, 0, (size_t)(count * array->row_bytes));
    else if (!row_reader_ready(&array->reader)) return FERRY_ERROR_TIMEOUT;
    else status = outcome(array, row_reader_read(&array->reader, array->queue, buffer, &count));

    array->rows_read += count;
    *got = (size_t)(count * array->row_bytes);
    return status;
}

/* The header waits for the first rows, so that a call that is refused writes nothing to a pipe. */
static cli_result start_output(flow *array) {
    if (array->has_header) return CLI_OK;
    array->has_header = true;
    return npy_write_header(&array->to->file, array->type, array->shape);
}

static ferry_status write_rows(void *state, const void *buffer, size_t size) {
    flow *array = state;

    if (array->memory) {
        memcpy((char *)array->collected.data + array->bytes_collected, buffer, size);
        array->bytes_collected += size;
        return FERRY_OK;
    }
    cli_result result = start_output(array);
    return outcome(array, result ? result : output_write(&array->to->file, buffer, size));
}

cli_result flow_open(flow *array, const cli_value *value, ferry_queue *queue, destination *to) {
    *array = (flow){
        .value = value,
        .queue = queue,
        .from_file = !value_is_zeros(value),
        .to = value->output_path ? to : NULL,
        .type = value->parameter->type,
    };
    if (!array->from_file) return value_zeros_shape(value, &array->shape);

    cli_result result = row_reader_open(value->text, array->type, &array->reader);
    if (result) return result;
    array->type = array->reader.layout.array.type;
    array->shape = ferry_array_shape(array->reader.layout.array);
    if (array->shape.ndim) return CLI_OK;
    return cli_fail("%s has no axis to stream along; give it as %s=whole:%s",
                    array->reader.whole.file.name, value->parameter->name, value->text);
}

static ferry_array unplaced(const flow *array, int64_t rows) {
    ferry_shape shape = array->shape;

    shape.lengths[0] = rows;
    return ferry_wrap(array, array->type, shape, NULL, FERRY_READ_WRITE);
}

cli_result flow_set_rows(flow *array, int64_t rows) {
    const ferry_parameter *parameter = array->value->parameter;
    ferry_shape row = {.ndim = array->shape.ndim - 1};

    if (ferry_array_check(unplaced(array, rows ? rows : 1)))
        return cli_fail("%s=%s: %s", parameter->name, array->value->text, ferry_last_error());
    array->shape.lengths[0] = rows;
    array->row_bytes =
        ferry_array_elements(unplaced(array, 1)) * (int64_t)ferry_type_size(array->type);
    array->hollow = ferry_view_access(unplaced(array, array->row_bytes ? 0 : rows),
                                      array->to ? FERRY_WRITE_ONLY : FERRY_READ_ONLY);

    memcpy(row.lengths, array->shape.lengths + 1, (size_t)row.ndim * sizeof *row.lengths);
    array->source = FERRY_INIT(ferry_source, .type = array->type, .row = row, .rows = rows,
                               .read = read_rows, .state = array);
    array->sink = FERRY_INIT(ferry_sink, .type = array->type, .row = row, .rows = rows,
                             .write = write_rows, .state = array, .zeroed = 1);
    if (!array->to || array->to->format == FORMAT_NPY) return CLI_OK;

    if (save_check(array->to, array->type, array->shape)) return CLI_FAILED;
    return host_allocate(array->to->file.name, array->type, array->shape, &array->memory,
                         &array->collected);
}

int64_t flow_row_items(const flow *array) {
    int64_t item = (int64_t)ferry_type_size(array->type);
    int64_t pointee = array->value->parameter->size;
    return array->row_bytes / (pointee > item ? pointee : item);
}

/* A source or sink cannot say that it has no rows, or empty ones, so an array stands in. */
ferry_arg flow_argument(const flow *array) {
    ferry_arg argument = FERRY_SOURCE(&array->source);

    if (!array->row_bytes || !array->shape.lengths[0]) argument = ferry_arg_array(&array->hollow);
    else if (array->to && array->from_file) argument = FERRY_UPDATE(&array->source, &array->sink);
    else if (array->to) argument = FERRY_SINK(&array->sink);
    return array->value->parameter->type ? argument : ferry_arg_unchecked(argument);
}

cli_result flow_finish(flow *array) {
    if (array->memory) return save_array(array->to, array->collected);
    return array->to ? start_output(array) : CLI_OK;
}

void flow_close(flow *array) {
    row_reader_close(&array->reader);
    free(array->memory);
}
