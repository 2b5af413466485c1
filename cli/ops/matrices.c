#include "ops/matrices.h"

#include "ops/promote.h"

cli_result matrices_read(op_task *task, int index, int axes, op_option transposes,
                         ferry_array *array) {
    const char *path = task->words.operands[index];

    cli_result result = task_read(task, path, array);
    if (result) return result;
    if (task_last_input(task)->is_table && array->ndim < axes)
        *array = ferry_view_reshape(*array, FERRY_SHAPE(array->shape[0], 1));
    if (array->ndim < axes)
        return cli_fail("%s has %d %s, and must be a %s", path, array->ndim,
                        array->ndim == 1 ? "axis" : "axes", axes == 2 ? "matrix" : "vector");
    if (!task->words.options[transposes]) return CLI_OK;

    ferry_shape order = {.ndim = array->ndim};
    for (int axis = 0; axis < order.ndim; axis++)
        order.lengths[axis] = axis < order.ndim - 2 ? axis : 2 * order.ndim - 3 - axis;
    *array = ferry_view_permute(*array, order);
    return CLI_OK;
}

cli_result matrices_choose_type(const op_task *task, const char *choices, ferry_type *type) {
    ferry_type wanted = task->words.type;

    if (!wanted) return CLI_OK;
    if (promoted_type(wanted, wanted) != wanted) return cli_misuse("--type takes %s here", choices);
    if (is_complex_type(*type) && !is_complex_type(wanted))
        return cli_fail("the result is complex, so --type must be c64 or c128");
    *type = wanted;
    return CLI_OK;
}

/* A length of the batch, counted from its end. */
static int64_t batch_length(ferry_array array, int own_axes, int64_t back) {
    return back <= array.ndim - own_axes ? array.shape[array.ndim - own_axes - back] : 1;
}

ferry_shape matrices_batch(ferry_array a, ferry_array b, int b_axes) {
    ferry_shape batch = {.ndim = a.ndim - 2 > b.ndim - b_axes ? a.ndim - 2 : b.ndim - b_axes};

    for (int axis = 0; axis < batch.ndim; axis++) {
        int64_t length = batch_length(a, 2, batch.ndim - axis);
        batch.lengths[axis] = length == 1 ? batch_length(b, b_axes, batch.ndim - axis) : length;
    }
    return batch;
}
