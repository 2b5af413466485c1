#include "bench/ops/linear.h"

#include "element.h"

#include <float.h>
#include <stdlib.h>

#define DEVIATIONS 7

typedef struct application {
    const char *data;
    ferry_type type;
    int64_t rows, columns;
    int64_t matrix_stride, row_stride, column_stride;
    bool lower;
    const double complex *x;
    vectors y;
} application;

static bool is_double(ferry_type type) {
    return type == FERRY_F64 || type == FERRY_C128;
}

static inline double complex term(const application *job, const void *at, double complex x) {
    switch (job->type) {
    case FERRY_F16: return half_value(*(const uint16_t *)at) * x;
    case FERRY_F32: return (double)*(const float *)at * x;
    case FERRY_F64: return *(const double *)at * x;
    case FERRY_C64: return (double complex) * (const float complex *)at * x;
    default: return *(const double complex *)at * x;
    }
}

/* Some rows of one matrix, read in the order of memory. */
static void apply_rows(const application *job, int64_t matrix, int64_t first, int64_t end) {
    const char *data = job->data + matrix * job->matrix_stride;
    const double complex *x = job->x + matrix * job->columns;
    vectors y = job->y + matrix * job->rows;

    if (job->row_stride < job->column_stride) {
        for (int64_t j = 0; j < job->columns; j++) {
            for (int64_t i = job->lower ? fy_max(first, j) : first; i < end; i++)
                y[i] += term(job, data + i * job->row_stride + j * job->column_stride, x[j]);
        }
        return;
    }
    for (int64_t i = first; i < end; i++) {
        double complex sum = 0;
        for (int64_t j = 0; j < (job->lower ? i + 1 : job->columns); j++)
            sum += term(job, data + i * job->row_stride + j * job->column_stride, x[j]);
        y[i] = sum;
    }
}

static uint64_t apply_part(const void *state, part range) {
    const application *job = state;

    for (int64_t matrix = range.start / job->rows; matrix * job->rows < range.stop; matrix++) {
        int64_t before = matrix * job->rows;
        apply_rows(job, matrix, fy_max(range.start - before, 0),
                   fy_min(range.stop - before, job->rows));
    }
    return 0;
}

static int64_t batch_of(ferry_array matrix) {
    return matrix.ndim == 3 ? matrix.shape[0] : 1;
}

static vectors apply(ferry_array matrix, bool lower, const double complex *x) {
    int last = matrix.ndim - 1;
    int64_t count = batch_of(matrix) * matrix.shape[last - 1];
    application job = {.data = matrix.data,
                       .type = matrix.type,
                       .rows = matrix.shape[last - 1],
                       .columns = matrix.shape[last],
                       .matrix_stride = matrix.strides[0],
                       .row_stride = matrix.strides[last - 1],
                       .column_stride = matrix.strides[last],
                       .lower = lower,
                       .x = x,
                       .y = cli_allocate((size_t)count, sizeof *x)};

    parts_sum(count, apply_part, &job);
    return job.y;
}

vectors linear_apply(ferry_array matrix, const double complex *x) {
    return apply(matrix, false, x);
}

vectors linear_apply_lower(ferry_array matrix, const double complex *x) {
    return apply(matrix, true, x);
}

vectors linear_signs(int64_t count) {
    vectors signs = cli_allocate((size_t)count, sizeof *signs);

    for (int64_t i = 0; i < count; i++)
        signs[i] = scramble(~(uint64_t)i) & 1 ? 1 : -1;
    return signs;
}

/* A few more roundings stand for scaling, and for the check's own. */
double linear_rounding(ferry_type type, int64_t terms) {
    return (double)(terms + 8) * (is_double(type) ? DBL_EPSILON : FLT_EPSILON) / 2;
}

bool linear_agree(const double complex *x, const double complex *y, int64_t count,
                  double row_error) {
    for (int64_t i = 0; i < count; i++) {
        if (!(cabs(x[i] - y[i]) <= DEVIATIONS * row_error)) return false;
    }
    return true;
}

bool linear_is_product(ferry_array c, ferry_array a, ferry_array b, double coarseness) {
    int64_t rows = c.shape[c.ndim - 2], columns = c.shape[c.ndim - 1], terms = a.shape[a.ndim - 1];
    /* Each real of the factors has a mean square of 1/3. */
    double element_size = sqrt((double)terms) / 3 * (is_complex_type(c.type) ? 2 : 1);
    double error = (linear_rounding(c.type, terms) + coarseness) * element_size;

    vectors signs = linear_signs(batch_of(c) * columns);
    vectors inner = linear_apply(b, signs);
    vectors expected = linear_apply(a, inner), found = linear_apply(c, signs);
    bool right = linear_agree(expected, found, batch_of(c) * rows, error * sqrt((double)columns));
    free(signs);
    free(inner);
    free(expected);
    free(found);
    return right;
}

content linear_content(ferry_type type) {
    if (type == FERRY_F16) return CONTENT_SIGNED_F16;
    return is_double(type) ? CONTENT_SIGNED_F64 : CONTENT_SIGNED_F32;
}
