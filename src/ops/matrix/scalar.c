#include "ops/matrix/scalar.h"

#include "ops/core/check.h"
#include "program/argument.h"

static ferry_status read_part(ferry_arg number, ferry_type precision, double *part) {
    float narrow = 0;

    if (precision == FERRY_F64) return fy_number_convert(&number, FERRY_F64, part);
    ferry_status status = fy_number_convert(&number, FERRY_F32, &narrow);
    *part = narrow;
    return status;
}

static bool is_pair(const ferry_arg *argument) {
    ferry_type part = fy_type_component(argument->type);

    return argument->kind == FY_ARG_VALUE && (part == FERRY_F32 || part == FERRY_F64) &&
           argument->size == 2 * ferry_type_size(part);
}

static ferry_arg part_of(const ferry_arg *pair, size_t index) {
    size_t size = pair->size / 2;

    return fy_arg_unwrap_scalar(ferry_arg_value((const char *)pair->as.bytes + index * size, size,
                                                fy_type_component(pair->type)));
}

static ferry_status convert(ferry_arg argument, ferry_type type, fy_scalar *scalar) {
    ferry_type precision = fy_type_component(fy_computed_as(type));
    bool is_complex = fy_type_family(type) == FY_COMPLEX;

    if (fy_arg_is_number(&argument)) return read_part(argument, precision, &scalar->real);
    if (!is_complex || !is_pair(&argument))
        return fy_invalid("it is %s, and for arrays of %s it must be %s",
                          fy_arg_phrase(&argument).text, ferry_type_name(type),
                          is_complex ? "a number, or a FERRY_VALUE of two floats or doubles"
                                     : "a real number");

    ferry_status status = read_part(part_of(&argument, 0), precision, &scalar->real);
    return status ? status : read_part(part_of(&argument, 1), precision, &scalar->imaginary);
}

ferry_status fy_scalar_read(const char *name, ferry_arg argument, ferry_type type,
                            fy_scalar *scalar) {
    *scalar = (fy_scalar){0};

    ferry_status status = fy_arg_check(&argument);
    if (!status) status = convert(fy_arg_unwrap_scalar(argument), type, scalar);
    if (status) fy_prefix_message("`%s`", name);
    return status;
}
