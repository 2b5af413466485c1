#include "bench/ops/image.h"

#include <stdlib.h>

/* The multiplications that a sample may take, besides two for each value of the image. */
#define BUDGET (INT64_C(1) << 26)

#define ROUNDING 0x1p-24

static int64_t channels_of(const ferry_array *image) {
    return image->ndim > 2 ? image->shape[2] : 1;
}

static inline int64_t inside(const ferry_array *image, int64_t position) {
    return fy_max(0, fy_min(position, image->shape[0] - 1));
}

static inline double element(const ferry_array *image, int64_t i) {
    if (image->type == FERRY_U8) return ((const uint8_t *)image->data)[i];
    return ((const float *)image->data)[i];
}

double image_value(const ferry_array *image, spot at) {
    int64_t pixel = inside(image, at.y) * image->shape[1] + inside(image, at.x);
    return element(image, pixel * channels_of(image) + at.channel);
}

estimate image_correlate(const ferry_array *image, const mask *weights, spot at) {
    int side = weights->side;
    double sum = 0, size = 0;

    for (int j = 0; j < side; j++) {
        for (int i = 0; i < side; i++) {
            spot under = {at.y + j - side / 2, at.x + i - side / 2, at.channel};
            double term = weights->weights[j * side + i] * image_value(image, under);
            sum += term;
            size += fabs(term);
        }
    }
    return (estimate){sum, (side * side + 2) * ROUNDING * size};
}

static bool is_near(const ferry_array *out, spot at, estimate wanted) {
    if (out->type == FERRY_U8) {
        wanted.value = wanted.value < 0 ? 0 : wanted.value > UINT8_MAX ? UINT8_MAX : wanted.value;
        wanted.error += 0.5;
    }
    return fabs(image_value(out, at) - wanted.value) <= wanted.error;
}

typedef struct survey {
    const call *job;
    image_oracle oracle;
    int64_t step;
} survey;

static uint64_t run_mistakes(const survey *plan, int64_t y, int64_t start, int64_t stop,
                             int64_t step) {
    const ferry_array *out = plan->job->out;
    uint64_t mistakes = 0;

    for (spot at = {y, start, 0}; at.x < stop; at.x += step) {
        for (at.channel = 0; at.channel < channels_of(out); at.channel++)
            mistakes += !is_near(out, at, plan->oracle.expect(plan->job, plan->oracle.weights, at));
    }
    return mistakes;
}

static uint64_t sample_mistakes(const void *state, part rows) {
    const survey *plan = state;
    int64_t side = plan->job->in[0].shape[0];
    int64_t border = fy_min(plan->oracle.reach + 1, side / 2);
    uint64_t mistakes = 0;

    for (int64_t y = rows.start; y < rows.stop; y++) {
        int64_t step = y < border || y >= side - border ? 1 : plan->step;
        int64_t phase = (int64_t)(scramble((uint64_t)y) % (uint64_t)step);

        mistakes += run_mistakes(plan, y, 0, border, 1);
        mistakes += run_mistakes(plan, y, border + phase, side - border, step);
        mistakes += run_mistakes(plan, y, side - border, side, 1);
    }
    return mistakes;
}

bool image_agrees(const call *job, image_oracle oracle) {
    int64_t step = fy_divide_up(job->elements * oracle.cost, BUDGET + 2 * job->elements);
    return !parts_sum(job->in[0].shape[0], sample_mistakes, &(survey){job, oracle, step | 1});
}

typedef struct box {
    const call *job;
    int64_t side;
} box;

static void add_row(const ferry_array *in, int64_t y, double sign, double *columns) {
    int64_t length = in->shape[1] * channels_of(in);
    int64_t first = inside(in, y) * length;

    for (int64_t i = 0; i < length; i++)
        columns[i] += sign * element(in, first + i);
}

static uint64_t box_row_mistakes(const box *shape, const double *columns, spot at) {
    const ferry_array *out = shape->job->out;
    int64_t channels = channels_of(out), reach = shape->side / 2;
    double area = (double)(shape->side * shape->side);
    double share_lost = out->type == FERRY_F32 ? area * ROUNDING : 0;
    double sum = 0;
    uint64_t mistakes = 0;

    columns += at.channel;
    for (int64_t x = -reach; x < reach; x++)
        sum += columns[inside(out, x) * channels];
    for (at.x = 0; at.x < out->shape[1]; at.x++) {
        sum += columns[inside(out, at.x + reach) * channels];
        double mean = sum / area;
        mistakes += !is_near(out, at, (estimate){mean, mean * share_lost});
        sum -= columns[inside(out, at.x - reach) * channels];
    }
    return mistakes;
}

/* The running sums are exact, since the values are small multiples of 2^-24. */
static uint64_t box_mistakes(const void *state, part rows) {
    const box *shape = state;
    const ferry_array *in = shape->job->in;
    int64_t reach = shape->side / 2;
    double *columns = cli_allocate((size_t)(in->shape[1] * channels_of(in)), sizeof *columns);
    uint64_t mistakes = 0;

    for (int64_t y = rows.start - reach; y < rows.start + reach; y++)
        add_row(in, y, 1, columns);
    for (int64_t y = rows.start; y < rows.stop; y++) {
        add_row(in, y + reach, 1, columns);
        for (int64_t channel = 0; channel < channels_of(in); channel++)
            mistakes += box_row_mistakes(shape, columns, (spot){y, 0, channel});
        add_row(in, y - reach, -1, columns);
    }
    free(columns);
    return mistakes;
}

bool image_is_box_mean(const call *job, int box_side) {
    return !parts_sum(job->in[0].shape[0], box_mistakes, &(box){job, box_side});
}
