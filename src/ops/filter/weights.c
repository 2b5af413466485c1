#include "ops/filter/weights.h"

#include "base/half.h"
#include "ops/core/job.h"
#include "ops/core/reach.h"
#include "program/argument.h"

#include <ferry/copy.h>
#include <ferry/map.h>
#include <stdlib.h>
#include <string.h>

extern const fy_embedded fy_filter_weights_cl;

/* The weights of one launch. Every device takes 1024 bytes of arguments. */
enum { PARCEL = 232, MOST_PARCELS = 4, GROUP = 64 };

ferry_status fy_weights_allocate(fy_op *op, fy_filter *filter, int64_t count) {
    ferry_array array;

    ferry_status status = ferry_alloc(op->queue, FERRY_F32, FERRY_SHAPE(count), NULL, &array);
    if (!status) status = fy_op_input(op, "weights", array, &filter->weights);
    if (status) ferry_free(&array);
    filter->weights.array = array;
    return status;
}

ferry_status fy_weights_end(fy_filter *filter, ferry_status status) {
    ferry_free(&filter->weights.array);
    return status;
}

ferry_status fy_weights_set(fy_op *op, const fy_filter *filter, int64_t start, const float *values,
                            int64_t count) {
    static const fy_embedded *const files[] = {&fy_filter_weights_cl, NULL};
    ferry_status status = FERRY_OK;
    float parcel[PARCEL] = {0};
    fy_job job;

    fy_job_begin(&job, op, files, fy_is_host(op->device) ? 1 : fy_fit_group(op->device, GROUP));
    fy_job_define(&job, "PARCEL", PARCEL);
    for (int64_t done = 0; done < count && !status; done += PARCEL) {
        int64_t length = fy_min(PARCEL, count - done);
        fy_operand part = fy_rows_of(&filter->weights, start + done, start + done + length);

        memcpy(parcel, values + done, (size_t)length * sizeof *values);
        fy_job_array(&job, &part);
        fy_job_long(&job, length);
        fy_job_bytes(&job, parcel, sizeof parcel);
        status = fy_job_run(&job, "set_weights", 1);
    }
    fy_job_end(&job);
    return status;
}

static ferry_arg number_at(const char *element, ferry_type type) {
    union {
        uint64_t u64;
        uint32_t u32;
        uint16_t u16;
        uint8_t u8;
        float f32;
        double f64;
    } got = {0};
    int64_t size = fy_type_bytes(type);

    memcpy(&got, element, (size_t)size);
    uint64_t bits = size == 1 ? got.u8 : size == 2 ? got.u16 : size == 4 ? got.u32 : got.u64;
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    if (fy_type_family(type) == FY_UNSIGNED) return ferry_arg_uint(bits);
    if (fy_type_family(type) == FY_SIGNED) return ferry_arg_int((int64_t)((bits ^ sign) - sign));
    return ferry_arg_float(size == 2 ? fy_half_value(got.u16) : size == 4 ? got.f32 : got.f64);
}

/* Converting here takes f64 to devices that lack it, and shows an overflow. */
ferry_status fy_weights_read(const fy_operand *mask, bool reversed, float *values) {
    const ferry_array *array = &mask->array;
    int64_t count = mask->extent.count;
    int64_t columns = array->shape[array->ndim - 1];
    ferry_status status = FERRY_OK;

    for (int64_t i = 0; i < count && !status; i++) {
        int64_t offset =
            i / columns * array->strides[0] + i % columns * array->strides[array->ndim - 1];
        ferry_arg number = number_at((const char *)array->data + offset, array->type);
        status = fy_number_convert(&number, FERRY_F32, &values[reversed ? count - 1 - i : i]);
    }
    return fy_within(status, "a weight");
}

static ferry_status take_from_host(fy_op *op, const fy_filter *filter, int64_t start,
                                   const fy_operand *mask, bool reversed) {
    int64_t count = mask->extent.count;
    float *values = malloc((size_t)count * sizeof *values);
    if (!values) return fy_no_host_memory();

    ferry_status status = fy_weights_read(mask, reversed, values);
    if (!status)
        status =
            count <= (int64_t)MOST_PARCELS * PARCEL
                ? fy_weights_set(op, filter, start, values, count)
                : ferry_copy(op->queue, fy_rows_of(&filter->weights, start, start + count).array,
                             FERRY_HOST(values, count));
    free(values);
    return status;
}

ferry_status fy_weights_take(fy_op *op, const fy_filter *filter, int64_t start,
                             const fy_operand *mask, bool reversed) {
    ferry_array view = mask->array;

    if (!mask->block) return take_from_host(op, filter, start, mask, reversed);
    for (int axis = 0; axis < view.ndim && reversed; axis++)
        view = ferry_view_step(view, axis, -1);

    fy_operand room = fy_rows_of(&filter->weights, start, start + mask->extent.count);
    return ferry_map(op->queue, ferry_view_reshape(room.array, ferry_array_shape(view)), "weight",
                     FERRY_INPUTS("weight", view), NULL);
}
