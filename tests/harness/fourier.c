#include "fourier.h"

#include <complex.h>

typedef long double complex point;

enum { LARGEST_SUMMED_PRIME = 200 };

static point root(int64_t part, int64_t whole) {
    long double angle = -2 * M_PIl * (long double)(part % whole) / (long double)whole;
    return cosl(angle) + sinl(angle) * I;
}

static point *roots_of(int64_t whole) {
    point *roots = trial_memory(whole, sizeof *roots);

    for (int64_t i = 0; i < whole; i++)
        roots[i] = root(i, whole);
    return roots;
}

static int64_t smallest_factor(int64_t number) {
    for (int64_t factor = 2; factor * factor <= number; factor++) {
        if (number % factor == 0) return factor;
    }
    return number;
}

/* Decimation in time, over the smallest prime. `roots` is `step` times too fine.
 * NOLINTNEXTLINE(misc-no-recursion) */
static void decimate(point *out, const point *in, int64_t length, int64_t step,
                     const point *roots) {
    int64_t prime = smallest_factor(length);
    int64_t rest = length / prime;
    point terms[LARGEST_SUMMED_PRIME];

    for (int64_t r = 0; r < prime; r++) {
        if (rest == 1) out[r] = in[r * step];
        else decimate(out + r * rest, in + r * step, rest, step * prime, roots);
    }
    for (int64_t k = 0; k < rest; k++) {
        for (int64_t r = 0; r < prime; r++)
            terms[r] = out[r * rest + k];
        for (int64_t i = k; i < length; i += rest) {
            point sum = terms[0];
            for (int64_t r = 1; r < prime; r++)
                sum += terms[r] * roots[r * i % length * step];
            out[i] = sum;
        }
    }
}

typedef struct transformer {
    int64_t length;
    int64_t padded; /* the length, or a power of two if a prime factor is too large to sum over */
    point *roots, *chirp, *filter, *line, *spectrum;
} transformer;

static transformer new_transformer(int64_t length) {
    transformer tool = {.length = length, .padded = length};
    int64_t rest = length;

    while (rest > 1 && smallest_factor(rest) <= LARGEST_SUMMED_PRIME)
        rest /= smallest_factor(rest);
    for (int64_t power = 1; rest > 1 && tool.padded < 2 * length; power *= 2)
        tool.padded = power;
    tool.roots = roots_of(tool.padded);
    tool.line = trial_memory(tool.padded, sizeof(point));
    tool.spectrum = trial_memory(tool.padded, sizeof(point));
    if (rest == 1) return tool;

    tool.chirp = trial_memory(length, sizeof(point));
    tool.filter = trial_memory(tool.padded, sizeof(point));
    for (int64_t j = 0; j < length; j++) {
        tool.chirp[j] = root(j * j, 2 * length);
        tool.line[j] = tool.line[(tool.padded - j) % tool.padded] = conjl(tool.chirp[j]);
    }
    decimate(tool.filter, tool.line, tool.padded, 1, tool.roots);
    return tool;
}

static void transform_line(const transformer *tool, point *first, int64_t stride, bool inverse) {
    for (int64_t j = 0; j < tool->padded; j++)
        tool->line[j] =
            j < tool->length ? first[j * stride] * (tool->chirp ? tool->chirp[j] : 1) : 0;
    decimate(tool->spectrum, tool->line, tool->padded, 1, tool->roots);
    if (tool->chirp) {
        for (int64_t j = 0; j < tool->padded; j++)
            tool->line[j] = conjl(tool->spectrum[j] * tool->filter[j]) / (long double)tool->padded;
        decimate(tool->spectrum, tool->line, tool->padded, 1, tool->roots);
        for (int64_t j = 0; j < tool->length; j++)
            tool->spectrum[j] = conjl(tool->spectrum[j]) * tool->chirp[j];
    }
    for (int64_t k = 0; k < tool->length; k++)
        first[k * stride] = tool->spectrum[inverse && k ? tool->length - k : k];
}

static int64_t stride_of(ferry_shape shape, int axis) {
    int64_t stride = 1;

    for (int later = axis + 1; later < (int)shape.ndim; later++)
        stride *= shape.lengths[later];
    return stride;
}

/* `mirrors` first completes each line from its first half, whose ends count as real. */
static void transform_axis(point *points, ferry_shape shape, int axis, bool inverse, bool mirrors) {
    int64_t length = shape.lengths[axis];
    int64_t stride = stride_of(shape, axis);
    transformer tool = new_transformer(length);

    for (int64_t line = 0; line < elements_in(shape) / length; line++) {
        point *first = points + line / stride * stride * length + line % stride;
        for (int64_t k = 0; mirrors && 2 * k <= length; k++) {
            if (!k || 2 * k == length) first[k * stride] = creall(first[k * stride]);
            else first[(length - k) * stride] = conjl(first[k * stride]);
        }
        transform_line(&tool, first, stride, inverse);
    }
}

/* Where element i of a specimen lies in an array that may be longer on one axis. */
static int64_t position_in(ferry_shape whole, int axis, const specimen *part, int64_t i) {
    int64_t stride = stride_of(whole, axis);
    int64_t run = part->shape.lengths[axis] * stride;
    return i / run * whole.lengths[axis] * stride + i % run;
}

static point *points_of(const specimen *in, ferry_shape whole, int axis) {
    point *points = trial_memory(elements_in(whole), sizeof *points);
    ferry_type part = part_type(in->type);

    for (int64_t i = 0; i < in->count; i++) {
        long double *parts = (long double *)&points[position_in(whole, axis, in, i)];
        parts[0] = value_of(part, in->model, is_real(in->type) ? i : 2 * i);
        parts[1] = is_real(in->type) ? 0 : value_of(part, in->model, 2 * i + 1);
    }
    return points;
}

/* Each level of butterflies adds a few roundings of about the size of a typical result. A term that
 * is dropped or turned is worth that size over the root of the number of points, which is far more.
 */
void expect_fourier(specimen *out, const specimen *in, ferry_fft_options options) {
    ferry_shape shape = is_real(out->type) ? out->shape : in->shape;
    int ndim = (int)shape.ndim;
    unsigned axes = 0;
    int last = 0;
    long double size = 1;

    for (int axis = 0; axis < ndim; axis++) {
        if (!((options.axes ? options.axes : FERRY_AXIS(-1)) &
              (FERRY_AXIS(axis) | FERRY_AXIS(axis - ndim))))
            continue;
        axes |= 1U << axis;
        size *= (long double)shape.lengths[axis];
        last = axis;
    }
    if (!out->count) return;

    point *points = points_of(in, shape, last);
    for (int axis = 0; axis < ndim; axis++) {
        if (axes >> axis & 1)
            transform_axis(points, shape, axis, options.inverse,
                           axis == last && is_real(out->type));
    }

    long double divisor = options.inverse == (options.norm == FERRY_NORM_BACKWARD) ? size : 1;
    long double energy = 0;
    if (options.norm == FERRY_NORM_ORTHO) divisor = sqrtl(size);
    for (int64_t i = 0; i < elements_in(shape); i++)
        energy += creall(points[i] * conjl(points[i]));
    long double typical = sqrtl(energy / (long double)elements_in(shape)) / divisor;
    long double tolerance = 8 * (log2l(size) + 1) * epsilon_of(part_type(out->type)) * typical;

    for (int64_t i = 0; i < out->count; i++) {
        point wanted = points[position_in(shape, last, out, i)] / divisor;
        expect_near(out, is_real(out->type) ? i : 2 * i, creall(wanted), tolerance);
        if (!is_real(out->type)) expect_near(out, 2 * i + 1, cimagl(wanted), tolerance);
    }
}
