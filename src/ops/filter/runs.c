/* Cuts a band into patches for a CPU, and launches a work-item for each. */
#include "ops/filter/runs.h"

#include "ops/filter/launch.h"

extern const fy_embedded fy_filter_runs_cl, fy_filter_tally_cl, fy_filter_runs_masks_cl,
    fy_filter_runs_sobel_cl, fy_filter_runs_box_cl;

/* Lengths count elements of four bytes. */
enum {
    VECTORS = 8, /* in a block of sums */
    CACHE_LINE = 16,
    FIRST_CACHE = 6 * 1024, /* what a patch's lines may take of the nearest cache */
    MOST_ROOM = 112 * 1024,
    SHORTEST_RUN = 1024,
    SIDES_PER_HALO = 8,
    USUAL_ROWS = 128,
    BOX_LINES = 2
};

/* As in filter_runs_masks.cl. */
enum { BY_ROWS, BY_COLUMNS, SEPARABLE };

/* As in filter_runs.cl. */
typedef struct patch_sizes {
    int32_t width;
    int32_t height;
    int32_t across;
    int32_t pitch;
} patch_sizes;

static int64_t lanes_of(const fy_device *device) {
    if (device->quirks.fragile_vectors) return 1;
    return device->vector_bytes >= 64 ? 16 : device->vector_bytes >= 32 ? 8 : 4;
}

static int64_t room_of(const fy_device *device) {
    return fy_min(MOST_ROOM, fy_local_room(device) / (int64_t)sizeof(float) / 16 * 15);
}

/* The ring, a separable mask's first sums, and the last block's results. */
static int64_t lines_for(const fy_mask *mask) {
    return mask->rows + 2;
}

/* The pixels across a patch; 0 if the lines do not fit, or would be nearly all halo. */
static int64_t choose_width(const fy_device *device, const fy_band *band, const fy_mask *mask,
                            int64_t lines) {
    int64_t channels = fy_channels(&band->in);
    int64_t block = VECTORS * lanes_of(device);
    int64_t halo = mask->columns - 1;
    int64_t most = (room_of(device) / lines - block - 2 * CACHE_LINE) / channels - mask->columns;
    int64_t wanted = fy_max(FIRST_CACHE / lines, SHORTEST_RUN) / channels;
    int64_t width = fy_min(most, fy_max(wanted, SIDES_PER_HALO * halo));

    if (width >= fy_width(&band->in)) return fy_width(&band->in);
    if (width * SIDES_PER_HALO <= halo) return 0;
    return width > block ? width / block * block : width;
}

/* Begins the job, as far as the arguments that RUNS declares. Returns its number of groups. */
static int64_t begin_runs(fy_job *job, fy_op *op, const fy_embedded *const *files,
                          const fy_band *band, const fy_mask *mask, int64_t lines) {
    int64_t lanes = lanes_of(op->device);
    int64_t rows = fy_height(band->out);
    int64_t width = fy_max(1, choose_width(op->device, band, mask, lines));
    int64_t across = fy_divide_up(fy_width(&band->in), width);
    int64_t height = fy_share_rounds(op->device, rows * across,
                                     fy_max(USUAL_ROWS, SIDES_PER_HALO * (int64_t)mask->rows));
    int64_t length = (width + mask->columns) * fy_channels(&band->in) + VECTORS * lanes;

    /* An odd number of cache lines keeps a column out of one set of the cache. */
    int64_t pitch = (fy_divide_up(length, CACHE_LINE) | 1) * CACHE_LINE;
    patch_sizes patches = {(int32_t)width, (int32_t)fy_max(height, mask->rows), (int32_t)across,
                           (int32_t)pitch};

    fy_band_job(job, op, files, 1, band);
    fy_job_define(job, "LANES", lanes);
    fy_job_define(job, "ROOM", room_of(op->device));
    fy_job_value(job, mask, sizeof *mask);
    fy_job_value(job, &patches, sizeof patches);
    return across * fy_divide_up(rows, patches.height);
}

bool fy_runs_take_mask(const fy_op *op, const fy_band *band, const fy_mask *mask) {
    return fy_is_host(op->device) && choose_width(op->device, band, mask, lines_for(mask));
}

ferry_status fy_mask_in_runs(fy_op *op, const fy_band *band, const fy_mask *mask, bool separable) {
    static const fy_embedded *const files[] = {&fy_filter_band_cl, &fy_filter_runs_cl,
                                               &fy_filter_tally_cl, &fy_filter_runs_masks_cl, NULL};
    int64_t longer = fy_max(mask->rows, mask->columns);
    fy_job job;

    int64_t groups = begin_runs(&job, op, files, band, mask, lines_for(mask));
    fy_job_type(&job, "line", FERRY_F32);
    fy_job_define(&job, "SUMS", VECTORS);
    fy_job_define(&job, "BATCH", FY_BATCH);
    fy_job_define(&job, "LONG_SUMS", (separable ? longer : mask->rows * mask->columns) > FY_BATCH);
    fy_job_array(&job, &band->weights);
    fy_job_long(&job, separable ? SEPARABLE : longer <= FY_LONGEST_STENCIL ? BY_ROWS : BY_COLUMNS);
    return fy_band_launch(&job, "apply_runs", groups);
}

ferry_status fy_sobel_in_runs(fy_op *op, const fy_band *band) {
    static const fy_embedded *const files[] = {&fy_filter_band_cl, &fy_filter_runs_cl,
                                               &fy_filter_runs_sobel_cl, NULL};
    fy_mask mask = fy_centred_mask(3, 3);
    fy_job job;

    int64_t groups = begin_runs(&job, op, files, band, &mask, mask.rows);
    fy_job_type(&job, "line", FERRY_F32);
    fy_sobel_job(&job, band);
    return fy_band_launch(&job, "sobel_runs", groups);
}

bool fy_runs_take_box(const fy_op *op, const fy_band *band, const fy_mask *box) {
    ferry_type type = band->in.array.type;
    int64_t brightest = type == FERRY_U8 ? UINT8_MAX : UINT16_MAX;

    return fy_is_host(op->device) && fy_is_integer(type) &&
           brightest * box->rows * box->columns <= UINT32_MAX &&
           choose_width(op->device, band, box, BOX_LINES);
}

ferry_status fy_box_in_runs(fy_op *op, const fy_band *band, const fy_mask *box) {
    static const fy_embedded *const files[] = {&fy_filter_band_cl, &fy_filter_runs_cl,
                                               &fy_filter_runs_box_cl, NULL};
    fy_job job;

    int64_t groups = begin_runs(&job, op, files, band, box, BOX_LINES);
    fy_job_type(&job, "line", FERRY_U32);
    return fy_band_launch(&job, "blur_runs", groups);
}
