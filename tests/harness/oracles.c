#include "oracles.h"

/* What has been seen of the elements that make one result. */
typedef struct tally {
    int64_t count;
    uint64_t bits;        /* an integer sum, a count or a position */
    long double parts[2]; /* a real or complex sum, or an extreme */
    long double size;     /* the sum of the terms' sizes */
    bool has_fractions;
} tally;

ferry_type result_type(reduction_kind kind, ferry_type in) {
    if (kind == MIN || kind == MAX) return in;
    if (kind != SUM && kind != DOT) return FERRY_I64;
    if (is_integer(in)) return is_signed(in) ? FERRY_I64 : FERRY_U64;
    return in;
}

ferry_shape reduced_shape(ferry_shape shape, unsigned axes, bool keep_axes) {
    ferry_shape reduced = {0};

    for (int axis = 0; axis < shape.ndim; axis++) {
        if (axes && !(axes >> axis & 1)) reduced.lengths[reduced.ndim++] = shape.lengths[axis];
        else if (keep_axes) reduced.lengths[reduced.ndim++] = 1;
    }
    return reduced;
}

uint32_t axes_option(unsigned axes) {
    uint32_t option = 0;

    for (int axis = 0; axis < FERRY_MAX_DIMS; axis++)
        option |= axes >> axis & 1 ? FERRY_AXIS(axis) : 0;
    return option;
}

static ferry_type working_type(ferry_type type) {
    return type == FERRY_F16 ? FERRY_F32 : type;
}

long double pairwise_bound(ferry_type type, int64_t count, long double size) {
    return (log2l((long double)count + 1) + 16) * epsilon_of(working_type(type)) / 2 * size;
}

static long double part_of(const specimen *array, int64_t i, int part) {
    if (is_complex(array->type))
        return value_of(part_type(array->type), array->model, 2 * i + part);
    return part ? 0 : value_of(array->type, array->model, i);
}

static void add_term(tally *sum, int part, long double term) {
    sum->parts[part] += term;
    sum->size += fabsl(term);
    sum->has_fractions |= !(fabsl(term) < 0x1p62L) || term != (long double)(int64_t)term;
}

static void add_product(tally *sum, const specimen *x, int64_t i, const specimen *y) {
    int64_t j = y ? broadcast_position(y->shape, x->shape, i) : 0;
    long double real = y ? part_of(y, j, 0) : 1;

    if (is_integer(x->type))
        sum->bits += bits_of(x->type, x->model, i) * (y ? bits_of(y->type, y->model, j) : 1);
    add_term(sum, 0, part_of(x, i, 0) * real);
    if (!is_complex(x->type)) return;
    add_term(sum, 1, part_of(x, i, 1) * real);
    if (!y) return;
    add_term(sum, 0, -part_of(x, i, 1) * part_of(y, j, 1));
    add_term(sum, 1, part_of(x, i, 0) * part_of(y, j, 1));
}

/* Whole terms add up exactly in any order, while the type holds the sum of their sizes. */
static void expect_sum(specimen *out, int64_t i, const tally *sum, long double bound) {
    int parts = is_complex(out->type) ? 2 : 1;

    if (is_integer(out->type)) {
        set_bits(out->type, out->model, i, sum->bits);
        return;
    }
    if (!sum->has_fractions && sum->size * epsilon_of(working_type(out->type)) <= 2) bound = 0;
    for (int part = 0; part < parts; part++) {
        long double wanted = sum->parts[part];
        long double slack = 0;

        if (out->type == FERRY_F16) slack = fmaxl((fabsl(wanted) + bound) * 0x1p-11L, 0x1p-25L);
        if (out->type == FERRY_F16 && fabsl(wanted) >= 65520) wanted *= INFINITY;
        expect_near(out, i * parts + part, wanted, bound + slack);
    }
}

static void see_extreme(tally *seen, long double value, bool least) {
    long double best = seen->parts[0];

    if (seen->count && (isnan(best) || (least ? value >= best : value <= best))) return;
    seen->parts[0] = value;
    seen->bits = (uint64_t)seen->count;
}

static ferry_arg as_number(const specimen *holder) {
    long double value = part_of(holder, 0, 0);

    if (is_signed(holder->type)) return ferry_arg_int((int64_t)value);
    return is_real(holder->type) ? ferry_arg_float((double)value) : ferry_arg_uint((uint64_t)value);
}

static ferry_status run_reduction(reduction_kind kind, ferry_array out, ferry_array in,
                                  const specimen *other, unsigned axes) {
    ferry_reduce_options along = FERRY_INIT(ferry_reduce_options, .axes = axes_option(axes));
    const ferry_reduce_options *options = axes ? &along : NULL;

    switch (kind) {
    case SUM: return ferry_sum(q, out, in, options);
    case DOT: return ferry_dot(q, out, in, other->array, options);
    case MIN: return ferry_min(q, out, in, options);
    case MAX: return ferry_max(q, out, in, options);
    case ARGMIN: return ferry_argmin(q, out, in, options);
    case ARGMAX: return ferry_argmax(q, out, in, options);
    default: return ferry_count(q, out, in, as_number(other), options);
    }
}

static bool same_value(long double a, long double b) {
    return a == b || (isnan(a) && isnan(b));
}

void check_reduction(reduction_kind kind, specimen *out, const specimen *in, const specimen *other,
                     unsigned axes) {
    ferry_shape kept = reduced_shape(in->shape, axes, true);
    tally *tallies = trial_memory(out->count, sizeof *tallies);
    bool sums = kind == SUM || kind == DOT;

    OK(run_reduction(kind, out->array, in->array, other, axes));
    for (int64_t i = 0; i < in->count; i++) {
        tally *seen = &tallies[axes ? broadcast_position(kept, in->shape, i) : 0];

        if (sums) add_product(seen, in, i, other);
        else if (kind == COUNT) seen->bits += same_value(part_of(in, i, 0), part_of(other, 0, 0));
        else see_extreme(seen, part_of(in, i, 0), kind == MIN || kind == ARGMIN);
        seen->count++;
    }
    for (int64_t i = 0; i < out->count; i++) {
        const tally *seen = &tallies[i];

        if (sums) expect_sum(out, i, seen, pairwise_bound(out->type, seen->count, seen->size));
        else if (kind == MIN || kind == MAX) expect_near(out, i, seen->parts[0], 0);
        else set_bits(out->type, out->model, i, seen->bits);
    }
}

/* A scan promises a fixed order, but not which: n roundings, each of a sum no larger than `size`.
 */
void check_scan(specimen *out, specimen *in, unsigned axes, bool exclusive) {
    ferry_shape lines = reduced_shape(in->shape, axes, true);
    tally *sums = trial_memory(elements_in(lines), sizeof *sums);
    long double rounding = epsilon_of(working_type(out->type)) / 2;

    OK(ferry_scan(
        q, out->array, in->array,
        &FERRY_INIT(ferry_scan_options, .exclusive = exclusive, .axes = axes_option(axes))));
    for (int64_t i = 0; i < in->count; i++) {
        tally *sum = &sums[axes ? broadcast_position(lines, in->shape, i) : 0];
        tally before = *sum;

        add_product(sum, in, i, NULL);
        sum->count++;
        const tally *wanted = exclusive ? &before : sum;
        expect_sum(out, i, wanted, wanted->count * rounding * wanted->size);
    }
}

void model_selection(specimen *out, specimen *count, const specimen *in, const bool *kept) {
    size_t size = ferry_type_size(in->type);
    size_t found = 0;

    for (size_t i = 0; i < (size_t)in->count; i++) {
        if (kept[i] && found < (size_t)out->count)
            memcpy((char *)out->model + found * size, (char *)in->model + i * size, size);
        found += kept[i];
    }
    set_bits(count->type, count->model, 0, found);
}

void check_masked_selection(specimen *out, specimen *count, const specimen *in,
                            const specimen *mask) {
    bool *kept = trial_memory(in->count, sizeof *kept);

    OK(ferry_select(q, out->array, count->array, in->array, "mask",
                    FERRY_INPUTS("mask", mask->array),
                    &FERRY_INIT(ferry_select_options, .truncate = out->count < in->count)));
    for (int64_t i = 0; i < in->count; i++)
        kept[i] = part_of(mask, broadcast_position(mask->shape, in->shape, i), 0) != 0;
    model_selection(out, count, in, kept);
}
