/* Plans the one-pass box blur of integers. */
#include "ops/filter/box.h"
#include "ops/filter/launch.h"
#include "ops/filter/tuning.h"

extern const fy_embedded fy_filter_box_pixels_cl, fy_filter_box_strips_cl;

enum {
    LARGEST_GROUP = 256,
    MOST_PIXELS = 16,
    ITEMS_PER_HALO = 4,
    ITEMS_PER_UNIT = 1024, /* that keep a compute unit busy */

    /* With a mean up to 255, f32's error stays below 1 / (2 * area), its least distance to a half.
     */
    LARGEST_FLOAT_AREA = 32767
};

/* As in filter_box_strips.cl. */
typedef struct divisor {
    uint32_t area;
    uint32_t inverse;
    float share;
} divisor;

typedef struct plan {
    int64_t pixels;
    int64_t group;
    int64_t halo; /* work-items */
    bool paired;
} plan;

static int64_t column_bytes(const plan *shape, int64_t channels) {
    return (shape->paired ? (channels + 1) / 2 : channels) * (int64_t)sizeof(uint32_t);
}

static int64_t local_bytes(const plan *shape, int64_t channels) {
    int64_t columns = (3 * shape->group / 2 + 1) * (shape->pixels + 1);
    return columns * column_bytes(shape, channels) +
           (shape->pixels + channels) * shape->group * (int64_t)sizeof(uint32_t);
}

/* The kernel's `reaches`. A work-item's boxes end `lag` columns before its pixels, and a gap
 * follows each work-item's columns. */
static void find_reaches(const plan *shape, int64_t channels, const fy_mask *box,
                         int32_t *offsets) {
    int64_t pixels = shape->pixels;
    int64_t right = box->columns - 1 - box->left;
    int64_t lag = fy_divide_up(right, pixels) * pixels - right;

    for (int64_t i = 0; i < 2 * pixels; i++) {
        int64_t column = i / 2 - lag - i % 2 * box->columns;
        int64_t gaps = column < 0 ? fy_divide_up(-column, pixels) : 0;
        offsets[i] = (int32_t)((column - gaps) * column_bytes(shape, channels));
    }
}

static bool make_plan(const fy_device *device, const fy_operand *in, const fy_mask *box,
                      plan *shape) {
    int64_t channels = fy_channels(in);
    int64_t size = fy_type_bytes(in->array.type);
    int64_t bytes = fy_filter_tuning(device, FY_BOX_BYTES);

    /* A work-item's registers hold sums, of which a byte needs twice as many if it is not paired.
     */
    shape->paired = size == 1 && box->rows * UINT8_MAX <= UINT16_MAX;
    shape->pixels = fy_min(MOST_PIXELS, bytes / (channels == 3 ? 4 : channels) / size);
    if (size == 1 && !shape->paired) shape->pixels = fy_max(4, shape->pixels / 2);
    shape->halo = fy_divide_up(box->left, shape->pixels) +
                  fy_divide_up(box->columns - 1 - box->left, shape->pixels);

    int64_t wanted = fy_filter_tuning(device, FY_BOX_GROUP);
    while (wanted < LARGEST_GROUP && wanted < ITEMS_PER_HALO * shape->halo)
        wanted *= 2;
    shape->group = fy_fit_group(device, wanted);
    while (shape->group > 1 && local_bytes(shape, channels) > fy_local_room(device))
        shape->group /= 2;
    return 2 * shape->halo <= shape->group;
}

/* Each strip first sums a box's height of rows. Even so, strips of about that height measure
 * fastest, and there must be enough of them to fill the device. */
static int64_t choose_strip_rows(const fy_device *device, int64_t rows, int64_t items_across,
                                 const fy_mask *box) {
    int64_t wanted = fy_max(fy_filter_tuning(device, FY_BOX_ROWS),
                            box->rows * fy_filter_tuning(device, FY_BOX_PERCENT) / 100);
    int64_t strips =
        fy_divide_up(fy_max(1, device->about.compute_units) * ITEMS_PER_UNIT, items_across);

    return fy_min(wanted, fy_max(fy_divide_up(rows, strips), 2 + box->rows / 8));
}

ferry_status fy_box_in_strips(fy_op *op, const fy_band *band, const fy_mask *box, bool *fits) {
    static const fy_embedded *const files[] = {
        &fy_filter_band_cl, &fy_filter_box_pixels_cl, &fy_warp_cl,
        &fy_group_cl,       &fy_filter_box_strips_cl, NULL};
    int64_t size = fy_type_bytes(band->in.array.type);
    int64_t area = (int64_t)box->rows * box->columns;
    int64_t largest_sum = area * (size == 1 ? UINT8_MAX : UINT16_MAX);
    plan shape;
    fy_job job;

    *fits = largest_sum <= UINT32_MAX && make_plan(op->device, &band->in, box, &shape);
    if (!*fits) return FERRY_OK;

    int64_t words = shape.pixels * fy_channels(&band->in) * size / 4;
    int64_t unit = words % 4 == 0 ? 4 : words % 2 == 0 ? 2 : 1;
    int64_t rows = fy_height(band->out);
    int64_t tiles = fy_divide_up(fy_width(&band->in), (shape.group - shape.halo) * shape.pixels);
    int64_t strip_rows = choose_strip_rows(op->device, rows, tiles * shape.group, box);
    divisor by = {(uint32_t)area, (uint32_t)fy_min(UINT32_MAX, (INT64_C(1) << 32) / area),
                  1 / (float)area};
    int32_t reaches[2 * MOST_PIXELS];

    find_reaches(&shape, fy_channels(&band->in), box, reaches);
    fy_band_job(&job, op, files, shape.group, band);
    fy_job_define(&job, "PIXELS", shape.pixels);
    fy_job_define(&job, "PAIRED", shape.paired);
    fy_job_define(&job, "NARROW", shape.paired && largest_sum <= UINT16_MAX);
    fy_job_define(&job, "UNIT", unit);
    fy_job_define(&job, "ALIGNED", fy_band_is_aligned(op, band, 4 * unit / size));
    fy_job_define(&job, "VECTORS", !op->device->quirks.fragile_vectors);
    fy_job_define(&job, "BY_FLOAT", size == 1 && area <= LARGEST_FLOAT_AREA);
    fy_job_define(&job, "TIES", area % 2 == 0);
    fy_job_value(&job, box, sizeof *box);
    fy_job_value(&job, &by, sizeof by);
    fy_job_long(&job, strip_rows);
    fy_job_long(&job, tiles);
    fy_job_bytes(&job, reaches, 2 * (size_t)shape.pixels * sizeof *reaches);
    return fy_band_launch(&job, "blur_strips", tiles * fy_divide_up(rows, strip_rows));
}
