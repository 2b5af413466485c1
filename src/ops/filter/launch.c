#include "ops/filter/launch.h"

/* As in filter_band.cl. */
typedef struct band_sizes {
    int32_t width;
    int32_t height;
    int32_t first;
    int32_t rows;
} band_sizes;

typedef struct edge_rule {
    int32_t edge;
    float outside;
} edge_rule;

void fy_band_job(fy_job *job, fy_op *op, const fy_embedded *const *files, int64_t group,
                 const fy_band *band) {
    const fy_operand *in = &band->in;
    const fy_operand *out = band->out;
    band_sizes sizes = {(int32_t)fy_width(in), (int32_t)fy_height(in), (int32_t)band->first,
                        (int32_t)fy_height(out)};
    edge_rule rule = {(int32_t)band->edge, (float)band->constant};

    fy_job_begin(job, op, files, group);
    fy_job_define(job, "CHANNELS", fy_channels(in));
    fy_job_type(job, "in", in->array.type);
    fy_job_define(job, "IN_SIZE", fy_type_bytes(in->array.type));
    fy_job_define(job, "IN_IS_REAL", fy_is_real(in->array.type));
    fy_job_type(job, "out", out->array.type);

    fy_job_array(job, out);
    fy_job_long(job, out->array.strides[0]);
    fy_job_array(job, in);
    fy_job_long(job, in->array.strides[0]);
    fy_job_value(job, &sizes, sizeof sizes);
    fy_job_value(job, &rule, sizeof rule);
}

void fy_sobel_job(fy_job *job, const fy_band *band) {
    const fy_operand *second = &band->out[band->results > 1];
    const fy_operand *last = &band->out[band->results - 1];

    fy_job_define(job, "RESULTS", band->results);
    fy_job_type(job, "magnitude", last->array.type);
    fy_job_define(job, "MAGNITUDE_IS_REAL", fy_is_real(last->array.type));
    fy_job_array(job, second);
    fy_job_long(job, second->array.strides[0]);
    fy_job_array(job, last);
    fy_job_long(job, last->array.strides[0]);
}

ferry_status fy_band_launch(fy_job *job, const char *kernel, int64_t groups) {
    ferry_status status = fy_job_run(job, kernel, groups);

    fy_job_end(job);
    return status;
}

static bool has_aligned_rows(const fy_operand *image, int64_t elements) {
    int64_t bytes = elements * fy_type_bytes(image->array.type);
    return fy_is_aligned(image, bytes) &&
           (fy_height(image) == 1 || image->array.strides[0] % bytes == 0);
}

bool fy_band_is_aligned(const fy_op *op, const fy_band *band, int64_t elements) {
    bool aligned = !op->device->quirks.fragile_vectors && has_aligned_rows(&band->in, elements);

    for (int i = 0; i < band->results; i++)
        aligned &= has_aligned_rows(&band->out[i], elements);
    return aligned;
}
