#include "program/range.h"

#include "base/checked.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static_assert(sizeof(ferry_range) == 96, "ferry_range has a fixed size");

enum { USUAL_GROUP = 256, BAD_NDIM = UINT8_MAX };

/* A range with all three dimensions filled in, and the bounds on its groups. */
typedef struct plan {
    int ndim;
    bool round_up;
    int64_t size[3];
    int64_t local[3]; /* all 0: not chosen */
    int64_t offset[3];
    int64_t widest[3];
    int64_t largest_group;
} plan;

ferry_range ferry_range_of(ferry_shape sizes) {
    return (ferry_range){
        .ndim = sizes.ndim > 0 && sizes.ndim < BAD_NDIM ? (uint8_t)sizes.ndim : 0,
        .size = {sizes.lengths[0], sizes.lengths[1], sizes.lengths[2]},
    };
}

ferry_range ferry_range_local(ferry_range range, ferry_range local) {
    range.local_ndim = local.ndim ? local.ndim : BAD_NDIM;
    memcpy(range.local, local.size, sizeof range.local);
    return range;
}

ferry_range ferry_range_offset(ferry_range range, ferry_range offset) {
    range.offset_ndim = offset.ndim ? offset.ndim : BAD_NDIM;
    memcpy(range.offset, offset.size, sizeof range.offset);
    return range;
}

ferry_range ferry_range_round_up(ferry_range range) {
    range.round_up = 1;
    return range;
}

static fy_phrase sizes(const plan *work, const int64_t *numbers) {
    return fy_joined(numbers, work->ndim, " x ");
}

static ferry_status read_range(const ferry_range *range, plan *work) {
    if (range->ndim < 1 || range->ndim > 3)
        return fy_invalid("the range has %d dimensions, and OpenCL takes 1 to 3", range->ndim);
    if (range->reserved_flags || range->reserved[0] || range->reserved[1] || range->round_up > 1)
        return fy_invalid("the range was not made by FERRY_RANGE");
    if (range->local_ndim && range->local_ndim != range->ndim)
        return fy_invalid("the range has %d dimensions, and its local size %d", range->ndim,
                          range->local_ndim);
    if (range->offset_ndim && range->offset_ndim != range->ndim)
        return fy_invalid("the range has %d dimensions, and its offset %d", range->ndim,
                          range->offset_ndim);

    work->ndim = range->ndim;
    work->round_up = range->round_up;
    for (int i = 0; i < 3; i++) {
        bool used = i < range->ndim;
        work->size[i] = used ? range->size[i] : 1;
        work->offset[i] = used && range->offset_ndim ? range->offset[i] : 0;
        work->local[i] = used && range->local_ndim ? range->local[i] : range->local_ndim != 0;
        if (work->size[i] < 0 || work->offset[i] < 0)
            return fy_invalid("the range's size or offset is negative in dimension %d", i);
        if (range->local_ndim && work->local[i] < 1)
            return fy_invalid("the local size is %" PRId64 " in dimension %d; the least is 1",
                              work->local[i], i);
    }
    return FERRY_OK;
}

static ferry_status honour_required(const ferry_signature *signature, plan *work) {
    int64_t required[3];

    if (!signature->required_local_size[0]) return FERRY_OK;
    for (int i = 0; i < 3; i++)
        required[i] = (int64_t)signature->required_local_size[i];
    for (int i = 0; i < 3; i++) {
        if (i >= work->ndim && required[i] != 1)
            return fy_invalid("the kernel requires groups of %s, and the range has %d dimensions",
                              fy_joined(required, 3, " x ").text, work->ndim);
        if (work->local[0] && work->local[i] != required[i])
            return fy_invalid("the local size is %s, and the kernel's reqd_work_group_size is %s",
                              sizes(work, work->local).text, sizes(work, required).text);
    }
    memcpy(work->local, required, sizeof required);
    return FERRY_OK;
}

static bool side_fits(const plan *work, int i, int64_t side) {
    return side <= work->widest[i] && (work->round_up || work->size[i] % side == 0);
}

static double distance(int64_t a, int64_t b) {
    return a > b ? (double)a / (double)b : (double)b / (double)a;
}

/* The local size that fits and is off from `wanted` by the smallest factors. */
static void nearest_fit(const plan *work, const int64_t wanted[3], int64_t best[3]) {
    int64_t most = work->largest_group;
    double least = 0;

    best[0] = best[1] = best[2] = 1;
    for (int64_t x = 1; x <= most; x++) {
        for (int64_t y = 1; side_fits(work, 0, x) && x * y <= most; y++) {
            for (int64_t z = 1; side_fits(work, 1, y) && x * y * z <= most; z++) {
                double off =
                    distance(x, wanted[0]) * distance(y, wanted[1]) * distance(z, wanted[2]);
                if (!side_fits(work, 2, z) || (least > 0 && off > least * (1 + 1e-9))) continue;
                least = off;
                memcpy(best, (int64_t[]){x, y, z}, 3 * sizeof *best);
            }
        }
    }
}

/* Doubles each side in turn, x first, for as long as that is of use and fits. */
static void choose_padded(plan *work, int64_t largest) {
    int64_t group = 1;

    work->local[0] = work->local[1] = work->local[2] = 1;
    for (int i = 0, refusals = 0; refusals < 3 && group * 2 <= largest; i = (i + 1) % 3) {
        if (work->local[i] >= work->size[i] || work->local[i] * 2 > work->widest[i]) {
            refusals++;
            continue;
        }
        work->local[i] *= 2;
        group *= 2;
        refusals = 0;
    }
}

static ferry_status check_local(const plan *work, bool required) {
    fy_phrase problem = {""};
    int64_t group = 1;

    for (int i = 0; i < work->ndim && !*problem.text; i++) {
        if (work->local[i] > work->widest[i])
            problem = fy_phrase_of("passes the device's limit of %" PRId64 " in dimension %d",
                                   work->widest[i], i);
        else group *= work->local[i];
    }
    if (!*problem.text && group > work->largest_group)
        problem = fy_phrase_of("makes groups of %" PRId64 " work-items, and this kernel takes at "
                               "most %" PRId64 " on this device",
                               group, work->largest_group);
    for (int i = 0; i < work->ndim && !*problem.text; i++) {
        if (!side_fits(work, i, work->local[i]))
            problem = fy_phrase_of("does not divide the range %s, which only ferry_range_round_up "
                                   "pads",
                                   sizes(work, work->size).text);
    }
    if (!*problem.text) return FERRY_OK;
    if (required)
        return fy_invalid("the kernel's reqd_work_group_size %s %s", sizes(work, work->local).text,
                          problem.text);

    int64_t nearest[3];
    nearest_fit(work, work->local, nearest);
    return fy_invalid("the local size %s %s. The nearest that fits is %s",
                      sizes(work, work->local).text, problem.text, sizes(work, nearest).text);
}

/* Ids, and their number, must fit the device's size_t. A driver with narrow ids adds the offset as
 * a 32-bit number, and covers long ranges in y and z with such offsets of its own. */
static ferry_status check_ids(const fy_device *device, const plan *work) {
    int64_t limit = device->address_bits < 64 || SIZE_MAX < INT64_MAX ? UINT32_MAX : INT64_MAX;
    int64_t total = 1;

    for (int i = 0; i < work->ndim; i++) {
        int64_t end = 0;
        if (!fy_add(work->offset[i], work->size[i], &end) || end > limit ||
            !fy_multiply(total, work->size[i], &total))
            return fy_invalid("the range %s is too large for this device's ids",
                              sizes(work, work->size).text);
    }
    for (int i = 0; i < work->ndim && device->quirks.narrow_ids; i++) {
        int64_t end = work->offset[i] + work->size[i];
        int64_t groups = work->size[i] / fy_max(1, work->local[i]);
        if ((i ? end : fy_max(work->offset[i], groups)) > INT32_MAX)
            return fy_fail(
                FERRY_ERROR_UNSUPPORTED,
                "this driver gives wrong ids once an offset, the number of groups, or an "
                "id in y or z reaches 2^31, as in dimension %d here; use larger groups, "
                "or pass the offset as an argument",
                i);
    }
    return FERRY_OK;
}

static ferry_status settle_local(const fy_instance *instance, plan *work) {
    const fy_device *device = instance->build->context->device;
    const ferry_signature *signature = &instance->signature->about;
    int64_t certain = (int64_t)instance->limits.max_group_size;

    for (int i = 0; i < 3; i++)
        work->widest[i] = i < work->ndim ? (int64_t)device->about.max_local_size[i] : 1;
    ferry_status status = honour_required(signature, work);
    if (status) return status;

    work->largest_group = certain;
    if (work->local[0]) {
        if (device->quirks.understates_limits)
            work->largest_group = (int64_t)device->about.max_group_size;
        return check_local(work, signature->required_local_size[0]);
    }
    if (work->round_up) choose_padded(work, fy_min(certain, USUAL_GROUP));
    else if (device->quirks.narrow_ids && work->size[0] > INT32_MAX)
        nearest_fit(work, (int64_t[]){USUAL_GROUP, 1, 1}, work->local);
    return FERRY_OK;
}

ferry_status fy_range_resolve(const ferry_range *range, const fy_instance *instance,
                              fy_grid *grid) {
    plan work;

    ferry_status status = read_range(range, &work);
    if (!status) status = settle_local(instance, &work);
    for (int i = 0; i < 3 && !status && work.round_up; i++) {
        if (!fy_round_up(work.size[i], work.local[i], &work.size[i]))
            status = fy_invalid("the range is too large to round up in dimension %d", i);
    }
    if (!status) status = check_ids(instance->build->context->device, &work);
    if (status) return status;

    grid->ndim = (cl_uint)work.ndim;
    for (int i = 0; i < 3; i++) {
        grid->global[i] = (size_t)work.size[i];
        grid->local[i] = (size_t)work.local[i];
        grid->offset[i] = (size_t)work.offset[i];
    }
    return FERRY_OK;
}
