/* Checks a sort's arguments, and brings them within reach. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/core/reach.h"
#include "ops/sort/launch.h"

#include <ferry/sort.h>

enum { OUT_KEYS, IN_KEYS, OUT_VALUES, IN_VALUES };

/* The keys or the values. */
typedef struct column {
    const char *out_name;
    const char *in_name;
    ferry_array given_out;
    ferry_array given_in;
    fy_operand out;
    fy_operand in;
} column;

typedef struct request {
    column columns[2];
    int count;
} request;

static ferry_status check_keys(const fy_op *op, const column *keys) {
    ferry_type type = keys->in.array.type;
    bool is_key = (fy_is_integer(type) || fy_is_real(type)) && fy_type_bytes(type) >= 4;

    ferry_status status =
        fy_check_that(is_key, keys->in_name, &keys->in, "of 32- or 64-bit integers or reals");
    if (!status)
        status = fy_check_that(keys->in.array.ndim > 0, keys->in_name, &keys->in,
                               "an array with an axis to sort along");
    if (!status) status = fy_check_device_type(op, keys->in_name, type);
    return status;
}

static ferry_status check_values(const column *values, const column *keys) {
    int64_t size = fy_type_bytes(values->in.array.type);

    ferry_status status = fy_check_that(size <= 16 && (size & (size - 1)) == 0, values->in_name,
                                        &values->in, "of a type of 1, 2, 4, 8 or 16 bytes");
    if (!status)
        status = fy_check_shape(values->in_name, &values->in, ferry_array_shape(keys->in.array));
    if (!status)
        status = fy_check_apart(keys->out_name, &keys->out, values->in_name, &values->in, false);
    if (!status)
        status = fy_check_apart(values->out_name, &values->out, keys->in_name, &keys->in, false);
    if (!status)
        status = fy_check_apart(values->out_name, &values->out, keys->out_name, &keys->out, false);
    return status;
}

static ferry_status check_output(const column *each) {
    ferry_status status =
        fy_check_same_type(each->out_name, &each->out, each->in_name, each->in.array.type);
    if (!status)
        status = fy_check_shape(each->out_name, &each->out, ferry_array_shape(each->in.array));
    if (!status)
        status = fy_check_apart(each->out_name, &each->out, each->in_name, &each->in, true);
    return status;
}

static ferry_status open_columns(fy_op *op, request *asked) {
    column *columns = asked->columns;
    ferry_status status = FERRY_OK;

    for (column *each = columns; each < columns + asked->count && !status; each++) {
        status = fy_op_output(op, each->out_name, each->given_out, &each->out);
        if (!status) status = fy_op_input(op, each->in_name, each->given_in, &each->in);
    }
    if (!status) status = check_keys(op, &columns[0]);
    if (!status && asked->count == 2) status = check_values(&columns[1], &columns[0]);
    for (int i = 0; i < asked->count && !status; i++)
        status = check_output(&columns[i]);
    return status;
}

static ferry_status sort_whole(fy_op *op, const fy_piece *piece, void *plan) {
    const fy_operand *arrays = piece->arrays;
    fy_sort_pairs to = {.keys = arrays[OUT_KEYS]};
    fy_sort_pairs from = {.keys = arrays[IN_KEYS]};

    if (((const fy_sort_plan *)plan)->value_bytes) {
        to.values = arrays[OUT_VALUES];
        from.values = arrays[IN_VALUES];
    }
    return fy_sort_launch(op, plan, to, from);
}

static ferry_status sort_columns(fy_op *op, request *asked, const ferry_sort_options *given) {
    const fy_operand *keys = &asked->columns[0].in;
    ferry_sort_options options;

    ferry_status status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_option_switch("descending", options.descending);
    if (!status) status = open_columns(op, asked);
    if (status || keys->extent.count == 0) return status;

    int64_t length = keys->array.shape[keys->array.ndim - 1];
    fy_sort_plan plan = {
        .key_type = keys->array.type,
        .value_bytes = asked->count == 2 ? fy_type_bytes(asked->columns[1].in.array.type) : 0,
        .rows = keys->extent.count / length,
        .length = length,
        .descending = options.descending,
    };
    fy_sort_plan_for(op->device, &plan);

    const fy_use_of uses[] = {
        [OUT_KEYS] = {asked->columns[0].out, FY_WRITES | FY_PACKED},
        [IN_KEYS] = {asked->columns[0].in, FY_READS | FY_PACKED},
        [OUT_VALUES] = {asked->columns[1].out, FY_WRITES | FY_PACKED},
        [IN_VALUES] = {asked->columns[1].in, FY_READS | FY_PACKED},
    };
    return fy_op_whole(op, uses, 2 * asked->count, fy_sort_scratch_bytes(&plan), sort_whole, &plan);
}

static column column_of(const char *out_name, ferry_array out, const char *in_name,
                        ferry_array in) {
    return (column){.out_name = out_name, .in_name = in_name, .given_out = out, .given_in = in};
}

ferry_status ferry_sort(ferry_queue *queue, ferry_array out, ferry_array in,
                        const ferry_sort_options *options) {
    FY_TRACE_CALL();
    request asked = {.columns = {column_of("out", out, "in", in)}, .count = 1};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = sort_columns(&op, &asked, options);
    return fy_op_end(&op, status, __func__);
}

ferry_status ferry_sort_pairs(ferry_queue *queue, ferry_array out_keys, ferry_array out_values,
                              ferry_array keys, ferry_array values,
                              const ferry_sort_options *options) {
    FY_TRACE_CALL();
    request asked = {
        .columns = {column_of("out_keys", out_keys, "keys", keys),
                    column_of("out_values", out_values, "values", values)},
        .count = 2,
    };
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = sort_columns(&op, &asked, options);
    return fy_op_end(&op, status, __func__);
}
