/* The filters, by their definitions: each weight adds a shifted picture to a sum. */
#include "filters.h"

#include <float.h>

enum { LONGEST_SIDE_BY_ROWS = 7, BATCH = 256, OUTSIDE = -1 };

#define ROUNDING (FLT_EPSILON / 2.0)

typedef struct sum {
    double exact;  /* for integers; otherwise 2^29 times as precise as a result */
    double size;   /* of the terms' magnitudes */
    float ordered; /* in the kernels' order; until the end, only of the latest batch */
    float earlier; /* batches */
    float lost;    /* from those, by rounding */
} sum;

typedef struct picture {
    int64_t height, width, channels;
    sum *values;
    sum outside;
    int64_t batched; /* terms in the latest batch */
} picture;

typedef struct weights {
    int64_t count;
    double *at;
    int64_t before; /* how many come before the centre */
} weights;

/* Walks away from an end of the axis, turning or jumping at each end that it meets. */
static void walk(int64_t *places, int64_t length, int64_t from, int64_t count, int way,
                 ferry_edge edge) {
    int64_t at = from;
    int step = way;

    for (int64_t done = 1; done <= count; done++) {
        if (at + step >= 0 && at + step < length) {
            at += step;
        } else if (edge == FERRY_EDGE_WRAP) {
            at = length - 1 - at;
        } else if (edge == FERRY_EDGE_REFLECT || edge == FERRY_EDGE_MIRROR) {
            step = -step;
            if (edge == FERRY_EDGE_MIRROR && length > 1) at += step;
        }
        places[from + way * done] = edge == FERRY_EDGE_CONSTANT ? OUTSIDE : at;
    }
}

/* The pixel that lies at each place that a mask covers on an axis, from the first on. */
static int64_t *extend(int64_t length, int64_t side, int64_t before, ferry_edge edge) {
    int64_t *places = trial_memory(length + side, sizeof *places);

    for (int64_t i = 0; i < length; i++)
        places[before + i] = i;
    walk(places + before, length, 0, before, -1, edge);
    walk(places + before, length, length - 1, side - 1 - before, 1, edge);
    return places;
}

static picture blank_like(picture model) {
    model.values = trial_memory(model.height * model.width * model.channels, sizeof(sum));
    model.outside = (sum){0};
    model.batched = 0;
    return model;
}

static sum single(double value) {
    return (sum){.exact = value, .size = fabs(value), .ordered = (float)value};
}

static picture input_of(const filter_trial *trial) {
    const filter_case *given = &trial->given;
    int channels = given->format.channels;
    picture in = blank_like((picture){
        .height = given->height, .width = given->width, .channels = channels ? channels : 1});

    for (int64_t i = 0; i < trial->in->count; i++)
        in.values[i] = single((double)value_of(trial->in->type, trial->in->model, i));
    in.outside = single((float)given->options.constant);
    return in;
}

static void add_term(sum *total, double weight, const sum *term) {
    total->exact += weight * term->exact;
    total->size += fabs(weight) * term->size;
    total->ordered = fmaf((float)weight, term->ordered, total->ordered);
}

static void add_shifted(picture *total, double weight, const picture *from, const int64_t *rows,
                        const int64_t *columns) {
    sum *next = total->values;

    for (int64_t y = 0; y < from->height; y++) {
        for (int64_t x = 0; x < from->width; x++) {
            bool outside = rows[y] == OUTSIDE || columns[x] == OUTSIDE;
            int64_t pixel = (rows[y] * from->width + columns[x]) * from->channels;

            for (int64_t c = 0; c < from->channels; c++)
                add_term(next++, weight, outside ? &from->outside : &from->values[pixel + c]);
        }
    }
    add_term(&total->outside, weight, &from->outside);
}

/* Kahan's step. */
static void add_batch(sum *total, bool is_last) {
    float term = total->ordered + total->lost;
    float all = total->earlier + term;

    total->lost = isfinite(all) ? term - (all - total->earlier) : 0;
    total->earlier = all;
    total->ordered = is_last ? all : 0;
}

static void end_batch(picture *total, bool is_last) {
    for (int64_t i = 0; i < total->height * total->width * total->channels; i++)
        add_batch(&total->values[i], is_last);
    add_batch(&total->outside, is_last);
    total->batched = 0;
}

/* Comes before term `index` of a column or a side. */
static void count_term(picture *total, int64_t index, int64_t length) {
    int64_t piece = length - index < BATCH ? length - index : BATCH;

    if (index % BATCH) return;
    if (total->batched + piece > BATCH) end_batch(total, false);
    total->batched += piece;
}

/* Convolving is correlating with the mask turned about its centre. */
static int64_t before_centre(int64_t side, bool turned) {
    return turned ? side - 1 - side / 2 : side / 2;
}

static weights new_weights(int64_t count, bool turned) {
    return (weights){count, trial_memory(count, sizeof(double)), before_centre(count, turned)};
}

static weights weights_of(const specimen *mask, bool turned) {
    weights line = new_weights(mask->count, turned);

    for (int64_t i = 0; i < line.count; i++)
        line.at[turned ? line.count - 1 - i : i] = (float)value_of(mask->type, mask->model, i);
    return line;
}

static weights ones(int64_t count) {
    weights line = new_weights(count, false);

    for (int64_t i = 0; i < count; i++)
        line.at[i] = 1;
    return line;
}

static weights bell(double sigma) {
    int64_t radius = (int64_t)(4 * sigma + 0.5);
    weights line = ones(2 * radius + 1);
    double total = 0;

    for (int64_t i = 0; i < line.count && radius; i++)
        total += line.at[i] = exp(-0.5 * pow((double)(i - radius) / sigma, 2));
    for (int64_t i = 0; i < line.count && radius; i++)
        line.at[i] /= total;
    return line;
}

static picture by_mask(const picture *in, const double *mask, int64_t width, int64_t height,
                       bool turned, ferry_edge edge) {
    const int64_t *rows = extend(in->height, height, before_centre(height, turned), edge);
    const int64_t *columns = extend(in->width, width, before_centre(width, turned), edge);
    bool by_rows = width <= LONGEST_SIDE_BY_ROWS && height <= LONGEST_SIDE_BY_ROWS;
    picture total = blank_like(*in);

    for (int64_t turn = 0; turn < width * height; turn++) {
        int64_t j = by_rows ? turn / width : turn % height;
        int64_t i = by_rows ? turn % width : turn / height;
        double weight = mask[j * width + i];

        if (!by_rows) count_term(&total, j, height);
        if (weight != 0) add_shifted(&total, weight, in, rows + j, columns + i);
    }
    end_batch(&total, true);
    return total;
}

static picture by_lines(const picture *in, weights across, weights down, ferry_edge edge) {
    const int64_t *rows = extend(in->height, down.count, down.before, edge);
    const int64_t *columns = extend(in->width, across.count, across.before, edge);
    picture between = blank_like(*in);
    picture total = blank_like(*in);

    for (int64_t j = 0; j < down.count; j++) {
        count_term(&between, j, down.count);
        add_shifted(&between, down.at[j], in, rows + j, columns + across.before);
    }
    end_batch(&between, true);
    for (int64_t i = 0; i < across.count; i++) {
        count_term(&total, i, across.count);
        add_shifted(&total, across.at[i], &between, rows + down.before, columns + i);
    }
    end_batch(&total, true);
    return total;
}

const double *box_sums_of(const filter_trial *trial) {
    const filter_case *given = &trial->given;
    picture in = input_of(trial);
    picture total = by_lines(&in, ones(given->mask_width), ones(given->mask_height),
                             (ferry_edge)given->options.edge);
    double *sums = trial_memory(trial->in->count, sizeof *sums);

    for (int64_t i = 0; i < trial->in->count; i++)
        sums[i] = total.values[i].exact;
    return sums;
}

/* ---- Comparing ---- */

static double saturated(ferry_type type, double value) {
    double least = type == FERRY_I16 ? INT16_MIN : 0;
    double most = type == FERRY_U8 ? UINT8_MAX : type == FERRY_I16 ? INT16_MAX : UINT16_MAX;

    if (type == FERRY_F32) return value;
    return isnan(value) ? 0 : fmin(fmax(value, least), most);
}

static void expect_within(specimen *out, int64_t i, double wanted, double error) {
    expect_near(out, i, saturated(out->type, wanted),
                (isfinite(wanted) ? error : 0) + (is_integer(out->type) ? 0.5 : 0));
}

static void expect_rounded(specimen *out, int64_t i, double wanted) {
    expect_near(out, i, saturated(out->type, is_integer(out->type) ? rint(wanted) : wanted), 0);
}

/* Higham's bound for so many roundings in a row. */
static double error_of(const sum *total, int64_t roundings) {
    double share = (double)roundings * ROUNDING;
    return total->size * share / (1 - share);
}

/* Adding up the batches is as good as two roundings, and a Gaussian's weights have had one. */
static int64_t roundings_in(int64_t terms) {
    return (terms < BATCH ? terms : BATCH + 2) + 1;
}

static void expect_sums(specimen *out, picture total, int64_t roundings) {
    for (int64_t i = 0; i < out->count; i++) {
        expect_within(out, i, total.values[i].exact, error_of(&total.values[i], roundings));
        expect_rounded(out, i, total.values[i].ordered);
    }
}

static int64_t nearest_quotient(int64_t dividend, int64_t divisor) {
    int64_t quotient = dividend / divisor;
    int64_t twice_left = 2 * (dividend % divisor);

    return quotient + (twice_left > divisor || (twice_left == divisor && quotient % 2));
}

static void expect_box(const filter_trial *trial, const picture *in, ferry_edge edge) {
    int64_t width = trial->given.mask_width;
    int64_t height = trial->given.mask_height;
    int64_t area = width * height;
    picture total = by_lines(in, ones(width), ones(height), edge);
    specimen *out = trial->out[0];

    for (int64_t i = 0; i < out->count; i++) {
        const sum *box = &total.values[i];

        if (is_integer(out->type))
            expect_rounded(out, i, (double)nearest_quotient((int64_t)box->exact, area));
        else
            expect_within(out, i, box->exact / (double)area,
                          error_of(box, roundings_in(width) + roundings_in(height)) / (double)area);
    }
}

/* A gradient in the kernels' order: three differences, and then 1, 2 and 1 times those. */
static const sum *ordered_gradient(const picture *in, bool is_dx, ferry_edge edge) {
    static const double difference[] = {-1, 0, 1};
    static const int order[] = {0, 2, 1};
    const int64_t *rows = extend(in->height, 3, 1, edge);
    const int64_t *columns = extend(in->width, 3, 1, edge);
    picture steps = blank_like(*in);
    picture total = blank_like(*in);

    for (int i = 0; i < 3; i += 2)
        add_shifted(&steps, difference[i], in, rows + (is_dx ? 1 : i), columns + (is_dx ? i : 1));
    for (int turn = 0; turn < 3; turn++) {
        int i = order[turn];
        add_shifted(&total, 1 + i % 2, &steps, rows + (is_dx ? i : 1), columns + (is_dx ? 1 : i));
    }
    return total.values;
}

/* A square root may be three units in the last place out, which are six roundings, and the squares
 * add two. An integer is the nearest to the true root of the rounded square. */
static void expect_magnitudes(specimen *out, const sum *dx, const sum *dy, int roundings) {
    for (int64_t i = 0; i < out->count; i++) {
        double length = hypot(dx[i].exact, dy[i].exact);
        double error = error_of(&dx[i], roundings) + error_of(&dy[i], roundings);
        float square = fmaf(dx[i].ordered, dx[i].ordered, dy[i].ordered * dy[i].ordered);

        expect_within(out, i, length, error + 8 * ROUNDING * length);
        if (is_integer(out->type) && !isinf(length)) expect_rounded(out, i, sqrt((double)square));
    }
}

/* A pixel meets three roundings on its way into a gradient, and none if it is an integer. */
static void expect_sobel(const filter_trial *trial, const picture *in, ferry_edge edge) {
    static const double masks[2][9] = {{-1, 0, 1, -2, 0, 2, -1, 0, 1},
                                       {-1, -2, -1, 0, 0, 0, 1, 2, 1}};
    int roundings = is_integer(trial->in->type) ? 0 : 3;
    picture gradients[2];

    for (int axis = 0; axis < 2; axis++) {
        const sum *ordered = ordered_gradient(in, axis == 0, edge);

        gradients[axis] = by_mask(in, masks[axis], 3, 3, false, edge);
        for (int64_t i = 0; i < trial->in->count; i++)
            gradients[axis].values[i].ordered = ordered[i].ordered;
        if (trial->given.kind != SOBEL) expect_sums(trial->out[axis], gradients[axis], roundings);
    }
    if (trial->given.kind != GRADIENTS)
        expect_magnitudes(trial->out[trial->results - 1], gradients[0].values, gradients[1].values,
                          roundings);
}

static void expect_separable(specimen *out, const picture *in, weights across, weights down,
                             ferry_edge edge) {
    expect_sums(out, by_lines(in, across, down, edge),
                roundings_in(across.count) + roundings_in(down.count));
}

void expect_filtered(const filter_trial *trial) {
    const filter_case *given = &trial->given;
    ferry_edge edge = (ferry_edge)given->options.edge;
    bool turned = given->kind == CONVOLVE || given->kind == CONVOLVE_SEPARABLE;
    specimen *out = trial->out[0];

    if (!trial->in->count) return;
    picture in = input_of(trial);
    switch (given->kind) {
    case BOX: expect_box(trial, &in, edge); break;
    case CORRELATE:
    case CONVOLVE:
        expect_sums(out,
                    by_mask(&in, weights_of(trial->mask, turned).at, given->mask_width,
                            given->mask_height, turned, edge),
                    roundings_in(trial->mask->count));
        break;
    case CORRELATE_SEPARABLE:
    case CONVOLVE_SEPARABLE:
        expect_separable(out, &in, weights_of(trial->mask, turned), weights_of(trial->down, turned),
                         edge);
        break;
    case GAUSSIAN:
        expect_separable(out, &in, bell(given->sigma_x), bell(given->sigma_y), edge);
        break;
    default: expect_sobel(trial, &in, edge);
    }
}
