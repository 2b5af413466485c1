#include "ops/histogram/edges.h"

#include "base/half.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A type's keys, in which reals end at the infinities and so leave out NaNs. */
typedef struct keys {
    ferry_type type;
    uint64_t sign;
    uint64_t flip;
    uint64_t negative_flip;
    uint64_t lowest;
    uint64_t highest;
} keys;

static keys keys_of(ferry_type type) {
    uint64_t sign = UINT64_C(1) << (8 * fy_type_bytes(type) - 1);
    uint64_t all = sign | (sign - 1);

    if (fy_type_family(type) == FY_UNSIGNED) return (keys){type, sign, 0, 0, 0, all};
    if (fy_type_family(type) == FY_SIGNED) return (keys){type, sign, sign, sign, 0, all};
    int fraction_bits = type == FERRY_F16 ? 10 : type == FERRY_F32 ? 23 : 52;
    uint64_t nans = (UINT64_C(1) << fraction_bits) - 1;
    return (keys){type, sign, sign, all, nans, all - nans};
}

/* Of the nearest f32 or f64. */
static uint64_t bits_of_real(ferry_type type, double value) {
    union {
        double f64;
        uint64_t u64;
        float f32;
        uint32_t u32;
    } both = {.f64 = value};

    if (type == FERRY_F64) return both.u64;
    both.f32 = (float)value;
    return both.u32;
}

/* The element as f64, to which the largest integers are rounded. */
static double value_of(const keys *set, uint64_t key) {
    if (fy_type_family(set->type) == FY_UNSIGNED) return (double)key;
    if (fy_type_family(set->type) == FY_SIGNED) return (double)(int64_t)(key - set->sign);

    uint64_t bits = key ^ (key & set->sign ? set->flip : set->negative_flip);
    if (set->type == FERRY_F16) return fy_half_value((uint16_t)bits);
    if (set->type == FERRY_F64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    uint32_t word = (uint32_t)bits;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

/* Where to start a search for a value that is no lower than the type's lowest. */
static uint64_t key_near(const keys *set, double value) {
    if (value >= value_of(set, set->highest)) return set->highest;
    if (fy_type_family(set->type) == FY_UNSIGNED) return (uint64_t)value;
    if (fy_type_family(set->type) == FY_SIGNED) return (uint64_t)(int64_t)value + set->sign;
    if (set->type == FERRY_F16) return set->sign;

    uint64_t bits = bits_of_real(set->type, value);
    return bits ^ (bits & set->sign ? set->negative_flip : set->flip);
}

static bool passes(double value, double edge, bool strictly) {
    return strictly ? value > edge : value >= edge;
}

/* The lowest key whose value passes an edge. The highest key's must. */
static uint64_t first_past(const keys *set, double edge, bool strictly) {
    if (passes(value_of(set, set->lowest), edge, strictly)) return set->lowest;

    uint64_t below = set->lowest;
    uint64_t above = set->highest;
    uint64_t probe = key_near(set, edge);
    for (uint64_t step = 1; above - below > 1; step *= 2) {
        bool passed = passes(value_of(set, probe), edge, strictly);
        if (passed) above = probe;
        else below = probe;

        /* Gallops away from the start, and bisects once that overshoots. */
        if (!step || step > (above - below) / 2) probe = below + (above - below) / 2;
        else probe = passed ? above - step : below + step;
    }
    return above;
}

/* NumPy's linspace. A range whose width would overflow is worked on at half its size. */
static double edge_at(double low, double high, int64_t bins, int64_t index) {
    double factor = isinf(high - low) ? 2 : 1;
    double width = high / factor - low / factor;
    double step = width / (double)bins;
    if (!index) return low;

    /* Volatile, so that no compiler fuses the product with the sum. */
    volatile double rise = step == 0 ? (double)index / (double)bins * width : (double)index * step;
    return (low / factor + rise) * factor;
}

static void set_start(ferry_type type, void *starts, int64_t bin, uint64_t place) {
    if (fy_key_type(type) == FERRY_U64) ((uint64_t *)starts)[bin] = place;
    else ((uint32_t *)starts)[bin] = (uint32_t)place;
}

static double share_of_range(double value, double low, double high) {
    if (isinf(high - low)) return (value / 2 - low / 2) / (high / 2 - low / 2);
    return (value - low) / (high - low);
}

/* A straight line through the lowest and highest values that are counted. */
static void plan_guess(const keys *set, bool from_value, double low, double high, int64_t bins,
                       fy_binning *rule) {
    double least = value_of(set, rule->first);
    double most = value_of(set, rule->first + rule->span);
    double offset = share_of_range(least, low, high) * (double)bins;
    double rise = share_of_range(most, low, high) * (double)bins - offset;
    double distance = (double)rule->span;

    if (from_value) {
        /* A power of two keeps the product exact, and the distance well within a float's range. */
        double largest = set->type == FERRY_F32 ? 0x1p96 : 0x1p992;
        double shrink = 1;
        while (most * shrink - least * shrink > 0x1p40)
            shrink *= 0x1p-32;
        while (most > least && most * shrink - least * shrink < 0x1p-32 && shrink < largest)
            shrink *= 0x1p32;
        distance = most * shrink - least * shrink;
        rule->shrink = bits_of_real(set->type, shrink);
        rule->origin = bits_of_real(set->type, least * shrink);
    }
    rule->scale = distance > 0 && rise < distance * FLT_MAX ? (float)(rise / distance) : 0;

    /* Integers often lie right on edges, where a guess should not fall just short. */
    rule->offset = (float)(offset + (from_value ? 0 : rule->scale / 1024));
}

fy_binning fy_plan_bins(const fy_device *device, ferry_type type, double low, double high,
                        int64_t bins, void *starts) {
    keys set = keys_of(type);
    fy_binning rule = {.flip = set.flip, .negative_flip = set.negative_flip};
    double top = value_of(&set, set.highest);

    if (top < low || value_of(&set, set.lowest) > high) return rule;
    uint64_t last = top > high ? first_past(&set, high, true) - 1 : set.highest;
    rule.first = first_past(&set, low, false);
    if (rule.first > last) return rule;
    rule.span = last - rule.first;

    double most = value_of(&set, last);
    for (; rule.bins < bins; rule.bins++) {
        double edge = edge_at(low, high, bins, rule.bins);
        if (edge > most) break;
        set_start(type, starts, rule.bins, first_past(&set, edge, false) - rule.first);
    }
    set_start(type, starts, rule.bins, rule.span + 1);
    plan_guess(&set, fy_guesses_from_value(device, type), low, high, bins, &rule);
    return rule;
}
