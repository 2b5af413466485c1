/* Checks the arguments of ferry_frame_statistics(), and sweeps the frames past the device.
 *
 * Frames go in batches, so that the sums and figures take bounded memory. Those that have to be
 * copied go in regions of at most a piece, each through all of the batch. The last frame of a piece
 * stays on the device for the next, so only the edges of regions cross the bus twice. */
#include "base/settings.h"
#include "ops/core/check.h"
#include "ops/core/reach.h"
#include "ops/video/measure.h"
#include "transfer/copy.h"

#include <ferry/video.h>
#include <inttypes.h>
#include <stdlib.h>

#define MOST_PIXELS (INT64_C(1) << 36) /* so that f64 holds each sum exactly */

/* The columns that a region brings from its left. It needs one, and these keep its rows aligned. */
enum { MARGIN = 16 };

/* Some frames in a row, each array with an axis for them. */
typedef struct batch {
    fy_footage footage;
    fy_operand out;
    fy_operand frames;
    fy_operand previous;
    bool has_previous;
} batch;

static fy_operand slice_of(const fy_operand *operand, int axis, int64_t start, int64_t stop) {
    return fy_operand_view(operand, ferry_view_slice(operand->array, axis, start, stop));
}

/* ---- Arguments ---- */

static ferry_status check_threshold(const char *name, uint32_t value, ferry_type type) {
    uint32_t most = type == FERRY_U8 ? UINT8_MAX : UINT16_MAX;

    if (value <= most) return FERRY_OK;
    return fy_invalid("the option `%s` is %" PRIu32 ", and %s pixels go up to %" PRIu32, name,
                      value, ferry_type_name(type), most);
}

static ferry_status check_arrays(batch *call) {
    const ferry_array *frames = &call->frames.array;
    ferry_type figure = call->out.array.type;

    ferry_status status = fy_check_that(frames->type == FERRY_U8 || frames->type == FERRY_U16,
                                        "frames", &call->frames, "u8 or u16");
    if (!status)
        status = fy_check_that(frames->ndim == 2 || frames->ndim == 3, "frames", &call->frames,
                               "(count, height, width), or one frame of (height, width)");
    if (status) return status;

    int64_t height = call->footage.height = frames->shape[frames->ndim - 2];
    int64_t width = call->footage.width = frames->shape[frames->ndim - 1];
    status = fy_check_that(height <= MOST_PIXELS / fy_max(1, width) && width <= MOST_PIXELS,
                           "frames", &call->frames, "of at most 2^36 pixels each");
    if (!status)
        status = fy_check_that(figure == FERRY_F64 || figure == FERRY_F32, "out", &call->out,
                               "f64 or f32");
    if (!status)
        status =
            fy_check_shape("out", &call->out,
                           frames->ndim == 2 ? FERRY_SHAPE(FERRY_FRAME_FIGURES)
                                             : FERRY_SHAPE(frames->shape[0], FERRY_FRAME_FIGURES));
    return status ? status : fy_check_apart("out", &call->out, "frames", &call->frames, false);
}

static ferry_status open_previous(fy_op *op, ferry_array previous, batch *call) {
    ferry_shape shape = FERRY_SHAPE(call->footage.height, call->footage.width);

    call->has_previous = true;
    ferry_status status = fy_op_input(op, "previous", previous, &call->previous);
    if (!status)
        status = fy_check_same_type("previous", &call->previous, "frames", call->frames.array.type);
    if (!status) status = fy_check_shape("previous", &call->previous, shape);
    return status ? status : fy_check_apart("out", &call->out, "previous", &call->previous, false);
}

static ferry_status open_call(fy_op *op, ferry_array out, ferry_array frames,
                              const ferry_frame_options *given, batch *call) {
    ferry_frame_options options;

    ferry_status status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_check_reserved(options.reserved);
    if (!status) status = fy_op_output(op, "out", out, &call->out);
    if (!status) status = fy_op_input(op, "frames", frames, &call->frames);
    if (!status) status = check_arrays(call);
    if (!status) status = check_threshold("black_level", options.black_level, frames.type);
    if (!status) status = check_threshold("tolerance", options.tolerance, frames.type);
    if (!status && options.previous) status = open_previous(op, *options.previous, call);
    call->footage.black_level = options.black_level;
    call->footage.tolerance = options.tolerance;
    return status;
}

static void add_first_axis(fy_operand *operand) {
    const ferry_array *array = &operand->array;
    ferry_shape shape = {array->ndim + 1, {1, array->shape[0], array->shape[1]}};
    *operand = fy_operand_view(operand, ferry_view_broadcast(*array, shape));
}

static void turn(fy_operand *frames) {
    *frames = fy_operand_view(frames, ferry_view_permute(frames->array, FERRY_SHAPE(0, 2, 1)));
}

/* Every figure is the same for a transposed frame, so rows are made to run along memory. */
static void arrange(batch *call) {
    const ferry_array *frames = &call->frames.array;

    if (frames->ndim == 2) {
        add_first_axis(&call->frames);
        add_first_axis(&call->out);
    }
    if (call->has_previous) add_first_axis(&call->previous);
    if (frames->shape[1] < 2 || llabs(frames->strides[1]) != fy_type_bytes(frames->type) ||
        frames->strides[2] == fy_type_bytes(frames->type))
        return;
    turn(&call->frames);
    if (call->has_previous) turn(&call->previous);
    call->footage.height = frames->shape[1];
    call->footage.width = frames->shape[2];
}

/* ---- The sweep ---- */

/* One region on its way through a batch. Its arrays have the row above and the margin. */
typedef struct passage {
    const fy_footage *footage;
    fy_region whole;
    fy_operand kept; /* the last frame of the piece before */
} passage;

static fy_operand without_edges(const fy_region *region, const fy_operand *frames) {
    fy_operand inner = *frames;

    if (region->has_above) inner = slice_of(&inner, 1, 1, inner.array.shape[1]);
    if (region->has_left) inner = slice_of(&inner, 2, MARGIN, inner.array.shape[2]);
    return inner;
}

static ferry_status measure_piece(fy_op *op, const fy_piece *piece, void *state) {
    const passage *way = state;
    const fy_operand *frames = &piece->arrays[0];
    int64_t count = frames->array.shape[0];
    int64_t stop = piece->first + count;
    fy_region region = way->whole;

    region.frames = without_edges(&region, frames);
    region.has_previous |= piece->first > 0;
    if (region.has_previous)
        region.previous = without_edges(&region, piece->first ? &way->kept : &way->whole.previous);
    region.figures = slice_of(&region.figures, 0, piece->first, stop);
    if (region.totals.block) region.totals = slice_of(&region.totals, 0, piece->first, stop);

    ferry_status status = fy_measure(op, way->footage, &region);
    if (status || stop == way->whole.frames.array.shape[0]) return status;
    fy_operand last = slice_of(frames, 0, count - 1, count);
    return fy_copy(op->queue, &way->kept, &last);
}

static ferry_status pass_region(fy_op *op, passage *way) {
    const ferry_array *array = &way->whole.frames.array;
    fy_use_of frames = {way->whole.frames, FY_READS};
    fy_use_of previous = {way->whole.previous, FY_READS};
    int mark = op->held_count;
    ferry_status status = FERRY_OK;

    if (way->whole.has_previous) status = fy_op_bring(op, &previous, 1, &way->whole.previous);
    if (!status && array->shape[0] > 1 && fy_op_bytes_to_copy(op, &frames, 1))
        status = fy_op_scratch(op, array->type, FERRY_SHAPE(1, array->shape[1], array->shape[2]),
                               &way->kept);
    if (!status) status = fy_op_sweep(op, &frames, 1, 1, measure_piece, way);
    fy_op_rewind(op, mark);
    return status;
}

/* The height and width of a region: whole frames if they fit, or else whole rows if those do. */
static ferry_shape region_shape(const fy_op *op, const batch *some, int64_t piece_bytes) {
    fy_use_of uses[] = {{some->frames, FY_READS}, {some->previous, FY_READS}};
    int64_t height = some->footage.height;
    int64_t width = some->footage.width;
    int64_t pixels = piece_bytes / fy_type_bytes(some->frames.array.type);

    if (height * width <= pixels || !fy_op_bytes_to_copy(op, uses, 1 + some->has_previous))
        return FERRY_SHAPE(height, width);
    int64_t rows = (pixels / width - 1) / FY_BLOCK_SIDE * FY_BLOCK_SIDE;
    if (rows > 0) return FERRY_SHAPE(rows, width);
    int64_t margins = pixels / fy_min(height, FY_BLOCK_SIDE + 1) / MARGIN;
    return FERRY_SHAPE(FY_BLOCK_SIDE, fy_max(1, margins - 1) * MARGIN);
}

static fy_operand cut_out(const fy_operand *frames, int64_t top, int64_t left, ferry_shape size) {
    const int64_t *shape = frames->array.shape;
    fy_operand rows =
        slice_of(frames, 1, fy_max(0, top - 1), fy_min(shape[1], top + size.lengths[0]));
    return slice_of(&rows, 2, fy_max(0, left - MARGIN), fy_min(shape[2], left + size.lengths[1]));
}

/* `all` is the region of whole frames. */
static ferry_status pass_regions(fy_op *op, const fy_footage *footage, fy_region all,
                                 ferry_shape size) {
    ferry_shape sums = FERRY_SHAPE(all.frames.array.shape[0], FY_FRAME_SUMS);
    int64_t rows = size.lengths[0];
    int64_t columns = size.lengths[1];
    ferry_status status = FERRY_OK;

    if (rows < footage->height || columns < footage->width)
        status = fy_op_scratch(op, FERRY_U64, sums, &all.totals);
    for (int64_t top = 0; top < footage->height && !status; top += rows) {
        for (int64_t left = 0; left < footage->width && !status; left += columns) {
            passage way = {.footage = footage, .whole = all};
            way.whole.frames = cut_out(&all.frames, top, left, size);
            if (all.has_previous) way.whole.previous = cut_out(&all.previous, top, left, size);
            way.whole.has_above = top > 0;
            way.whole.has_left = left > 0;
            way.whole.is_last = top + rows >= footage->height && left + columns >= footage->width;
            status = pass_region(op, &way);
        }
    }
    return status;
}

static ferry_status measure_batch(fy_op *op, const batch *some, int64_t piece_bytes) {
    fy_use_of out = {some->out, FY_WRITES | FY_PACKED};
    fy_region all = {.frames = some->frames,
                     .previous = some->previous,
                     .has_previous = some->has_previous,
                     .is_last = true};
    int mark = op->held_count;

    ferry_status status = fy_op_bring(op, &out, 1, &all.figures);
    if (!status)
        status = some->frames.extent.count
                     ? pass_regions(op, &some->footage, all, region_shape(op, some, piece_bytes))
                     : fy_measure(op, &some->footage, &all);
    if (!status) status = fy_op_deliver(op, &out, 1, &all.figures);
    fy_op_rewind(op, mark);
    return status;
}

static ferry_status measure_all(fy_op *op, const batch *call) {
    int64_t count = call->frames.array.shape[0];
    int64_t piece_bytes = 0;

    if (!count) return FERRY_OK;
    ferry_status status = fy_op_piece_bytes(op, &piece_bytes);
    int64_t each = fy_measure_scratch(op, &call->frames) +
                   (FY_FRAME_SUMS + FERRY_FRAME_FIGURES) * (int64_t)sizeof(uint64_t);
    int64_t length = fy_max(1, piece_bytes / each);

    for (int64_t first = 0; first < count && !status; first += length) {
        batch some = *call;
        some.frames = slice_of(&call->frames, 0, first, fy_min(count, first + length));
        some.out = slice_of(&call->out, 0, first, fy_min(count, first + length));
        some.has_previous |= first > 0;
        if (first) some.previous = slice_of(&call->frames, 0, first - 1, first);
        status = measure_batch(op, &some, piece_bytes);
    }
    return status;
}

ferry_status ferry_frame_statistics(ferry_queue *queue, ferry_array out, ferry_array frames,
                                    const ferry_frame_options *options) {
    FY_TRACE_CALL();
    batch call = {0};
    fy_op op;

    ferry_status status = fy_op_begin(&op, queue);
    if (!status) status = open_call(&op, out, frames, options, &call);
    if (!status) {
        arrange(&call);
        status = measure_all(&op, &call);
    }
    return fy_op_end(&op, status, __func__);
}
