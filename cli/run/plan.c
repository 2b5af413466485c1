#include "plan.h"

#include <inttypes.h>

/* Over all arrays, where the work-group size rules out the library's own choice of a length. */
enum { CHUNK_BYTES = 4 << 20 };

/* The streamed array after `array`, or the first for NULL. NULL after the last. */
static flow *next_flow(const stream_plan *plan, const flow *array) {
    size_t i = array ? (size_t)(array - plan->flows) + 1 : 0;

    while (i < plan->work->count && !plan->flows[i].value)
        i++;
    return i < plan->work->count ? &plan->flows[i] : NULL;
}

static bool kernel_takes(const stream_plan *plan, value_role role) {
    for (size_t i = 0; i < plan->work->count; i++) {
        if (plan->work->values[i].role == role) return true;
    }
    return false;
}

static cli_result count_rows(stream_plan *plan) {
    const cli_value *first = NULL;

    for (const flow *array = NULL; (array = next_flow(plan, array));) {
        const cli_value *value = array->value;
        int64_t rows = array->shape.lengths[0];
        if (rows < 0) continue;

        if (first && rows != plan->rows)
            return cli_fail("%s=%s has %" PRId64 " rows, and %s=%s has %" PRId64
                            "; write whole: before an array that is not streamed",
                            first->parameter->name, first->text, plan->rows, value->parameter->name,
                            value->text, rows);
        first = value;
        plan->rows = rows;
    }
    if (first) return CLI_OK;
    return cli_misuse("nothing gives the stream its length; stream a file, or zeros:SHAPE with a "
                      "first length other than -1");
}

/* A chunk may end after any row. */
static cli_result check_row(const flow *array) {
    const ferry_parameter *parameter = array->value->parameter;

    if (parameter->type != array->type || array->row_bytes % parameter->size == 0) return CLI_OK;
    return cli_fail("%s=%s: `%s` points to %u bytes, and a row has %" PRId64
                    "; reshape the array so that each row holds a whole number of those",
                    parameter->name, array->value->text, parameter->declaration, parameter->size,
                    array->row_bytes);
}

static cli_result check_halo(const stream_plan *plan) {
    if (!plan->asked->halo) return CLI_OK;

    for (const flow *array = NULL; (array = next_flow(plan, array));) {
        if (array->from_file && array->file)
            return cli_misuse("with --halo, `%s` is an input or an output, not both; write the "
                              "result to another parameter, given as zeros:",
                              array->value->parameter->name);
    }
    if (kernel_takes(plan, VALUE_BEFORE) || kernel_takes(plan, VALUE_POSITION)) return CLI_OK;
    return cli_misuse("with --halo, a parameter must take halo:before: the inputs start that many "
                      "rows before the chunk");
}

/* The first output, or else the first input. NULL if nothing is streamed. */
static const flow *find_model(const stream_plan *plan) {
    for (const flow *array = NULL; (array = next_flow(plan, array));) {
        if (array->file) return array;
    }
    return next_flow(plan, NULL);
}

/* One work-item for each of the model's elements. */
static cli_result choose_range(stream_plan *plan, const flow *model) {
    ferry_shape *range = &plan->row_range;
    bool fits = true;

    for (int64_t axis = model->shape.ndim - 1; axis > 0; axis--) {
        int64_t lanes = axis == model->shape.ndim - 1 ? flow_lanes(model) : 1;
        int64_t length = model->shape.lengths[axis];
        fits &= length % lanes == 0;
        if (lanes == 1 || length != lanes) range->lengths[range->ndim++] = length / lanes;
    }
    range->lengths[range->ndim++] = 1;
    if (fits && range->ndim <= 3) return CLI_OK;
    return cli_misuse("the rows of `%s` do not make a range of up to three dimensions; give "
                      "--global for one row",
                      model->value->parameter->name);
}

/* The range of the whole array, taken for one row, would run far out of bounds. It shows as more
 * work-items than any row has elements, or as a last size that is the stream's length. */
static cli_result take_range(stream_plan *plan) {
    const ferry_shape *range = &plan->asked->global;
    int64_t last = range->lengths[range->ndim - 1];
    double items = 1;
    bool fits_one = false;
    bool matches_all = true;

    plan->row_range = *range;
    for (int64_t i = 0; i < range->ndim; i++)
        items *= (double)range->lengths[i];
    for (const flow *array = NULL; (array = next_flow(plan, array));) {
        fits_one |= items <= (double)flow_row_items(array);
        matches_all &= items == (double)flow_row_items(array);
    }
    if (last == 1 || matches_all || (last && fits_one && last != plan->rows)) return CLI_OK;
    return cli_misuse("with --stream, --global is the range for one row, and each chunk multiplies "
                      "its last size by its length; leave it out, or end it in 1, not %" PRId64,
                      last);
}

/* The work-group's size along the stream; 0 if nothing fixes it. */
static int64_t group_length(const stream_plan *plan) {
    int64_t last = plan->row_range.ndim - 1;

    if (plan->asked->local.ndim) return plan->asked->local.lengths[last];
    return (int64_t)plan->work->signature->required_local_size[last];
}

/* The fewest rows that fill a whole number of work-groups. */
static int64_t rows_per_unit(const stream_plan *plan) {
    int64_t group = group_length(plan);
    int64_t divisor = group;

    if (!group) return 1;
    for (int64_t rest = plan->row_range.lengths[plan->row_range.ndim - 1]; rest;) {
        int64_t remainder = divisor % rest;
        divisor = rest;
        rest = remainder;
    }
    return group / divisor;
}

static cli_result check_groups(const stream_plan *plan, int64_t unit) {
    const request *asked = plan->asked;

    if (asked->round_up) {
        if (kernel_takes(plan, VALUE_LENGTH) || (group_length(plan) && unit == 1)) return CLI_OK;
        return cli_misuse("--round-up pads each chunk, so a parameter must take chunk:length, for "
                          "the kernel to ignore the rows past it");
    }
    bool by_chunk = asked->chunk < plan->rows && asked->chunk % unit;
    if (!by_chunk && plan->rows % unit == 0) return CLI_OK;
    return cli_fail("the work-groups need a multiple of %" PRId64 " rows, and %s has %" PRId64
                    "; --round-up pads it",
                    unit, by_chunk ? "a chunk" : "the stream",
                    by_chunk ? asked->chunk : plan->rows);
}

static int64_t choose_length(const stream_plan *plan, int64_t unit) {
    double bytes = 0;

    if (plan->asked->chunk || unit == 1) return plan->asked->chunk;
    for (const flow *array = NULL; (array = next_flow(plan, array));)
        bytes += (double)array->row_bytes;
    int64_t units = bytes > 0 ? (int64_t)(CHUNK_BYTES / bytes) / unit : 0;
    return units ? units * unit : unit;
}

cli_result plan_settle(stream_plan *plan) {
    const flow *model = find_model(plan);
    if (!model)
        return cli_misuse("there is nothing to stream; give a file or zeros:SHAPE without whole:");

    cli_result result = count_rows(plan);
    for (flow *array = NULL; !result && (array = next_flow(plan, array));) {
        result = flow_set_rows(array, plan->rows);
        if (!result) result = check_row(array);
    }
    if (!result) result = check_halo(plan);
    if (!result) result = plan->asked->global.ndim ? take_range(plan) : choose_range(plan, model);
    if (result) return result;

    int64_t dimensions = plan->asked->local.ndim;
    if (dimensions && dimensions != plan->row_range.ndim)
        return cli_misuse("--local needs a size for each of the range's dimensions, of which there "
                          "are %" PRId64,
                          plan->row_range.ndim);
    int64_t unit = rows_per_unit(plan);
    plan->chunk_length = choose_length(plan, unit);
    return check_groups(plan, unit);
}

ferry_range plan_range(const stream_plan *plan, int64_t length) {
    ferry_shape sizes = plan->row_range;

    sizes.lengths[sizes.ndim - 1] *= length;
    return request_range(plan->asked, sizes);
}
