#include "ops/promote.h"

#include "host.h"

/* The bytes of the real type that holds its values. */
static size_t precision_of(ferry_type type) {
    return ferry_type_size(part_of(type)) * (is_integer_type(type) ? 2 : 1);
}

ferry_type promoted_type(ferry_type a, ferry_type b) {
    size_t precision = precision_of(a) > precision_of(b) ? precision_of(a) : precision_of(b);

    if (is_complex_type(a) || is_complex_type(b)) return precision > 4 ? FERRY_C128 : FERRY_C64;
    if (precision > 4 || (is_integer_type(a) && is_integer_type(b))) return FERRY_F64;
    return precision == 4 ? FERRY_F32 : FERRY_F16;
}

cli_result task_copy_as(op_task *task, ferry_type type, ferry_array *array) {
    ferry_array given = *array;

    if (is_opaque_type(given.type)) return cli_fail("an input holds records, not numbers");
    cli_result result = task_allocate(task, type, ferry_array_shape(given), array);
    if (!result) host_convert(*array, given, false, NULL);
    return result;
}

cli_result task_promote(op_task *task, ferry_type type, ferry_array *array) {
    return array->type == type ? CLI_OK : task_copy_as(task, type, array);
}
