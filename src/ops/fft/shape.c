#include "ops/fft/shape.h"

#include "ops/core/job.h"

#include <math.h>

enum { GROUP, AIM, LOCAL, COALESCED, TABLE, SLICE, REGISTERS };

const fy_op_family fy_fft_family = {
    "fft",
    {
        /* The work-items that a group keeps to, where each can take more points instead. */
        [GROUP] = {"group", {64, 128, 256, 512, 1024}},
        /* The work-items that a group of short lines is filled up to. */
        [AIM] = {"aim", {32, 64, 128, 256}},
        /* The most local memory of a group, in KiB. */
        [LOCAL] = {"local", {8, 18, 36, 72, 144}},
        /* The bytes of a row that a tile of columns spans, if it fits. */
        [COALESCED] = {"coalesced", {32, 64, 128}},
        /* Whether f32 twiddle factors are read from a table, as those of f64 always are. */
        [TABLE] = {"table", {FY_OFF, FY_ON}},
        /* The MiB of lines that go through all passes before the next ones start. */
        [SLICE] = {"slice", {1, 8, 16, 32, 256, 1024}},
        /* On NVIDIA, a work-item's most registers, in percent of those that its points fill. */
        [REGISTERS] = {"registers", {200, 250, 300, 1600}},
    },
    (const fy_preset[]){
        {"default",
         {{[GROUP] = 256,
           [AIM] = 128,
           [LOCAL] = 36,
           [COALESCED] = 64,
           [TABLE] = FY_ON,
           [SLICE] = 256,
           [REGISTERS] = 200}}},
        {"kind cpu", {{[GROUP] = 1024, [LOCAL] = 72, [SLICE] = 8}}},
        {"vendor nvidia",
         {{[GROUP] = 512, [LOCAL] = 72, [COALESCED] = 128, [TABLE] = FY_OFF, [SLICE] = 1024}}},
        {NULL, {{0}}},
    },
};

enum {
    LARGEST_GROUP = 1024,
    LARGEST_PRIME = 13,
    SECTOR_BYTES = 32,      /* the least that a GPU reads from memory at once */
    REGISTER_BYTES = 256,   /* of points, that a work-item can hold */
    RESERVED_BYTES = 16,    /* of the local memory that NVIDIA reports */
    MOST_DIVISORS = 1 << 10 /* more than there are smooth lengths that a group can hold */
};

fy_fft_limits fy_fft_limits_for(const fy_device *device, bool is_double) {
    fy_tuning tuning = fy_tuning_for(device, &fy_fft_family);
    int64_t usual_items = fy_fit_group(device, tuning.values[GROUP]);

    return (fy_fft_limits){
        .is_double = is_double,
        .has_table = is_double || tuning.values[TABLE] == FY_ON,
        .point_bytes = is_double ? 16 : 8,
        .aimed_items = fy_min(tuning.values[AIM], usual_items),
        .usual_items = usual_items,
        .most_items = fy_fit_group(device, LARGEST_GROUP),
        .local_bytes = fy_min(tuning.values[LOCAL] * FY_KIB, fy_local_room(device)),
        .coalesced_bytes = tuning.values[COALESCED],
        .slice_bytes = tuning.values[SLICE] * FY_MIB,
        .registers = tuning.values[REGISTERS],
    };
}

fy_fft_limits fy_fft_modest_limits(const fy_device *device, fy_fft_limits limits) {
    limits.local_bytes =
        fy_min(limits.local_bytes, (int64_t)device->about.local_memory - RESERVED_BYTES);
    return limits;
}

bool fy_fft_is_smooth(int64_t length) {
    length >>= __builtin_ctzll((uint64_t)length);
    for (int64_t factor = 3; factor <= LARGEST_PRIME && length > 1; factor += 2) {
        while (length % factor == 0)
            length /= factor;
    }
    return length == 1;
}

/* VkFFT can give each work-item more points, but is only trusted to for powers of two. */
static int64_t fewest_items(const fy_fft_limits *limits, int64_t length) {
    if (length & (length - 1)) return fy_vkfft_items(length);
    return fy_max(1, length * limits->point_bytes / REGISTER_BYTES);
}

bool fy_fft_fits(const fy_fft_limits *limits, int64_t length, int64_t lines) {
    return length <= limits->local_bytes / (lines * limits->point_bytes) &&
           lines * fewest_items(limits, length) <= limits->most_items;
}

typedef struct divisors {
    int count;
    int64_t at[MOST_DIVISORS];
} divisors;

/* Those above 1 that a pass can take. */
static void find_divisors(const fy_fft_limits *limits, int64_t length, int64_t lines,
                          divisors *found) {
    int64_t longest = limits->local_bytes / (lines * limits->point_bytes);
    int count = 1;

    found->at[0] = 1;
    for (int64_t prime = 2; prime <= LARGEST_PRIME; prime++) {
        for (int start = 0; length % prime == 0; length /= prime) {
            for (int end = count; start < end; start++) {
                if (found->at[start] * prime <= longest && count < MOST_DIVISORS)
                    found->at[count++] = found->at[start] * prime;
            }
        }
    }

    found->count = 0;
    for (int i = 1; i < count; i++) {
        if (fy_fft_fits(limits, found->at[i], lines)) found->at[found->count++] = found->at[i];
    }
}

/* How many passes it takes if each is as long as can be, or FY_FFT_MOST_PASSES. */
static int count_passes(const divisors *usable, int64_t length) {
    int count = 0;

    for (; length > 1; count++) {
        int64_t largest = 1;
        for (int i = 0; i < usable->count; i++) {
            if (usable->at[i] > largest && length % usable->at[i] == 0) largest = usable->at[i];
        }
        if (largest == 1) return FY_FFT_MOST_PASSES;
        length /= largest;
    }
    return count;
}

int fy_fft_split(const fy_fft_limits *limits, int64_t length, int64_t *factors) {
    int64_t lines = fy_min(SECTOR_BYTES / limits->point_bytes, limits->most_items);
    divisors usable;

    factors[0] = length;
    if (length == 1 || fy_fft_fits(limits, length, lines)) return 1;
    find_divisors(limits, length, lines, &usable);
    if (count_passes(&usable, length) == FY_FFT_MOST_PASSES) return 0;

    int count = 0;
    for (; length > 1; length /= factors[count++]) {
        int left = count_passes(&usable, length);
        double even = pow((double)length, 1.0 / left);
        double best = HUGE_VAL;

        for (int i = 0; i < usable.count; i++) {
            double factor = (double)usable.at[i];
            double distance = factor > even ? factor / even : even / factor;
            if (distance >= best || length % usable.at[i] ||
                count_passes(&usable, length / usable.at[i]) >= left)
                continue;
            best = distance;
            factors[count] = usable.at[i];
        }
    }
    return count;
}

static fy_vkfft_request request(const fy_fft_limits *limits, int64_t length, int64_t lines) {
    return (fy_vkfft_request){
        .length = (int32_t)length,
        .columns = lines > 1 ? (int32_t)lines : 0,
        .is_double = limits->is_double,
        .has_table = limits->has_table,
        .aimed_items = (int32_t)limits->aimed_items,
        .most_items = (int32_t)fy_max(limits->usual_items, lines * fewest_items(limits, length)),
        .local_bytes = (int32_t)limits->local_bytes,
    };
}

fy_vkfft_request fy_fft_rows(const fy_fft_limits *limits, int64_t length) {
    return request(limits, length, 1);
}

fy_vkfft_request fy_fft_columns(const fy_fft_limits *limits, int64_t length, bool transposes) {
    int64_t lines = limits->coalesced_bytes / limits->point_bytes;
    int64_t items = length > 1 ? fy_vkfft_items(length) : 1;

    while (!transposes && 2 * lines * items <= limits->aimed_items)
        lines *= 2;
    while (lines > 1 && !fy_fft_fits(limits, length, lines))
        lines /= 2;
    return request(limits, length, lines);
}
