#include "ops/matrix/matrix.h"

#include "ops/core/check.h"

fy_matrix fy_matrix_of(const fy_operand *operand) {
    const ferry_array *array = &operand->array;
    int64_t size = fy_type_bytes(array->type);
    int row = array->ndim - 2;

    return (fy_matrix){
        .block = operand->block,
        .type = array->type,
        .offset = array->offset,
        .batch = row ? array->shape[0] : 1,
        .rows = array->shape[row],
        .columns = array->shape[row + 1],
        .batch_step = row ? array->strides[0] / size : 0,
        .row_step = array->strides[row] / size,
        .column_step = array->strides[row + 1] / size,
    };
}

fy_matrix fy_matrix_transposed(fy_matrix matrix) {
    fy_matrix turned = matrix;

    turned.rows = matrix.columns;
    turned.columns = matrix.rows;
    turned.row_step = matrix.column_step;
    turned.column_step = matrix.row_step;
    return turned;
}

fy_matrix fy_matrix_part(fy_matrix matrix, int64_t row, int64_t rows, int64_t column,
                         int64_t columns) {
    matrix.offset +=
        (row * matrix.row_step + column * matrix.column_step) * fy_type_bytes(matrix.type);
    matrix.padded = false;
    matrix.rows = rows;
    matrix.columns = columns;
    return matrix;
}

fy_product fy_product_transposed(fy_product product) {
    fy_product turned = product;

    turned.c = fy_matrix_transposed(product.c);
    turned.a = fy_matrix_transposed(product.b);
    turned.b = fy_matrix_transposed(product.a);
    return turned;
}

void fy_job_matrix(fy_job *job, const fy_matrix *matrix) {
    int64_t count = (matrix->batch_step ? matrix->batch : 1) * matrix->rows * matrix->columns;

    fy_job_block(job, matrix->block, count * fy_type_bytes(matrix->type));
    fy_job_long(job, matrix->offset);
    fy_job_long(job, matrix->batch_step);
    fy_job_long(job, matrix->row_step);
    fy_job_long(job, matrix->column_step);
}

static bool is_wide(ferry_type type) {
    return type == FERRY_F64 || type == FERRY_C128;
}

void fy_job_matrix_types(fy_job *job, ferry_type factors, ferry_type result) {
    fy_job_type(job, "sum", factors);
    fy_job_type(job, "real", is_wide(factors) ? FERRY_F64 : FERRY_F32);
    fy_job_define(job, "COMPLEX", factors == FERRY_C64 || factors == FERRY_C128);
    fy_job_define(job, "HALF_FACTORS", factors == FERRY_F16);
    fy_job_define(job, "HALF_RESULT", result == FERRY_F16);
    fy_job_define(job, "FACTOR_BYTES", fy_type_bytes(factors));
}

void fy_job_scalar(fy_job *job, ferry_type factors, fy_scalar scalar) {
    float narrow[] = {(float)scalar.real, (float)scalar.imaginary};
    double wide[] = {scalar.real, scalar.imaginary};

    fy_job_value(job, is_wide(factors) ? (void *)wide : (void *)narrow,
                 (size_t)fy_type_bytes(fy_computed_as(factors)));
}
