/* Checks a sort's arguments, and brings them within reach. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/core/reach.h"
#include "ops/sort/launch.h"

#include <ferry/sort.h>

/* The keys or the values. */
typedef struct column {
    const char *out_name;
    const char *in_name;
    ferry_array given_out;
    ferry_array given_in;
    fy_operand out;
    fy_operand in;
    int out_use; /* indexes among the uses */
    int in_use;
} column;

typedef struct request {
    column columns[2];
    int count;
    fy_sort_plan plan;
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
    ferry_type type = each->in.array.type;
    fy_phrase wanted = fy_phrase_of("%s, as `%s` is", fy_type_phrase(type).text, each->in_name);

    ferry_status status =
        fy_check_that(each->out.array.type == type, each->out_name, &each->out, wanted.text);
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

/* An output that overlaps its input is the same view by now, and needs only one copy. Passes read
 * the output back, which a buffer that is only for writing does not allow. */
static int add_uses(column *each, fy_use_of *uses, int count) {
    bool in_place = fy_operands_overlap(&each->out, &each->in);
    bool unreadable = each->out.block && fy_buffer_has_flag(&each->out, CL_MEM_WRITE_ONLY);
    unsigned reads = in_place || unreadable ? FY_READS : 0;

    each->out_use = count;
    uses[count++] = (fy_use_of){each->out, reads | FY_WRITES | FY_PACKED};
    if (!in_place) uses[count++] = (fy_use_of){each->in, FY_READS | FY_PACKED};
    each->in_use = count - 1;
    return count;
}

static ferry_status sort_whole(fy_op *op, const fy_piece *piece, void *state) {
    const request *asked = state;
    const column *keys = &asked->columns[0];
    const column *values = &asked->columns[asked->count - 1];
    fy_sort_pairs to = {piece->arrays[keys->out_use], piece->arrays[values->out_use]};
    fy_sort_pairs from = {piece->arrays[keys->in_use], piece->arrays[values->in_use]};

    return fy_sort_launch(op, &asked->plan, to, from);
}

static ferry_status sort_columns(fy_op *op, request *asked, const ferry_sort_options *given) {
    const fy_operand *keys = &asked->columns[0].in;
    ferry_sort_options options;

    ferry_status status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_option_switch("descending", options.descending);
    if (!status) status = open_columns(op, asked);
    if (status || keys->extent.count == 0) return status;

    int64_t length = keys->array.shape[keys->array.ndim - 1];
    asked->plan = (fy_sort_plan){
        .key_type = keys->array.type,
        .value_bytes = asked->count == 2 ? fy_type_bytes(asked->columns[1].in.array.type) : 0,
        .rows = keys->extent.count / length,
        .length = length,
        .descending = options.descending,
    };
    fy_sort_plan_for(op->device, &asked->plan);

    fy_use_of uses[4];
    int count = 0;
    for (int i = 0; i < asked->count; i++)
        count = add_uses(&asked->columns[i], uses, count);
    return fy_op_whole(op, uses, count, fy_sort_scratch_bytes(&asked->plan), sort_whole, asked);
}

static column column_of(const char *out_name, ferry_array out, const char *in_name,
                        ferry_array in) {
    return (column){.out_name = out_name, .in_name = in_name, .given_out = out, .given_in = in};
}

ferry_status ferry_sort(ferry_queue *queue, ferry_array out, ferry_array in,
                        const ferry_sort_options *options) {
    request asked = {.columns = {column_of("out", out, "in", in)}, .count = 1};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = sort_columns(&op, &asked, options);
    return fy_op_end(&op, status, __func__);
}

ferry_status ferry_sort_pairs(ferry_queue *queue, ferry_array out_keys, ferry_array out_values,
                              ferry_array keys, ferry_array values,
                              const ferry_sort_options *options) {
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
