/* Brings a filter's images to the devices: whole, or in bands of rows with their halos.
 *
 * A band that reaches an end of the image has all the rows that mirroring there reads, because its
 * halo is as deep on both sides. Only wrapping reads rows from elsewhere, which are gathered. */
#include "ops/core/reach.h"
#include "ops/filter/filter.h"
#include "run/launch.h"
#include "transfer/copy.h"

/* The arrays of a band. */
enum { WEIGHTS, IN, OUT, MOST_ARRAYS = OUT + FY_MOST_RESULTS };

enum { HALOS_PER_BAND = 8, SHARE_OF_ROOM = 4 };

typedef struct course {
    const fy_filter *filter;
    int64_t halo;
    fy_band_work *work;
    const void *state;

    int count;
    fy_use_of uses[MOST_ARRAYS];
    int64_t first; /* as in fy_band */
    int64_t position;
} course;

static bool has_contiguous_rows(const fy_operand *image) {
    const ferry_array *array = &image->array;
    int64_t wanted = fy_type_bytes(array->type);

    for (int axis = array->ndim - 1; axis > 0; axis--) {
        if (array->shape[axis] > 1 && array->strides[axis] != wanted) return false;
        wanted *= array->shape[axis];
    }
    return true;
}

static fy_use_of use_of(fy_operand image, unsigned use) {
    return (fy_use_of){image,
                       has_contiguous_rows(&image) && !fy_is_image(&image) ? use : use | FY_PACKED};
}

/* A copy keeps its array's order in memory, so one whose rows interleave or coincide is packed. */
static void pack_copies(const fy_op *op, course *part) {
    for (fy_use_of *use = part->uses + IN; use < part->uses + part->count; use++) {
        if (fy_op_bytes_to_copy(op, use, 1)) use->use |= FY_PACKED;
    }
}

static ferry_status work_on_piece(fy_op *op, const fy_piece *piece, void *state) {
    const course *part = state;
    fy_band band = {.in = piece->arrays[IN],
                    .results = part->count - OUT,
                    .weights = piece->arrays[WEIGHTS],
                    .first = part->first,
                    .position = part->position,
                    .edge = (ferry_edge)part->filter->options.edge,
                    .constant = part->filter->options.constant};

    for (int i = 0; i < band.results; i++)
        band.out[i] = piece->arrays[OUT + i];
    return part->work(op, &band, part->state);
}

static ferry_status visit(fy_op *op, course *part) {
    pack_copies(op, part);
    return fy_op_whole(op, part->uses, part->count, 0, work_on_piece, part);
}

static course cut_band(const course *whole, int64_t start, int64_t stop) {
    const fy_operand *in = &whole->filter->in;
    course part = *whole;

    part.position = start;
    part.first = fy_min(start, whole->halo);
    part.uses[IN].operand =
        fy_rows_of(in, start - part.first, fy_min(stop + whole->halo, fy_height(in)));
    for (int i = OUT; i < whole->count; i++)
        part.uses[i].operand = fy_rows_of(&whole->uses[i].operand, start, stop);
    return part;
}

/* Gives a band its whole halo, with the rows beyond one end of the image taken from the other. */
static ferry_status gather_wrapped(fy_op *op, course *part) {
    const fy_operand *in = &part->filter->in;
    ferry_shape shape = ferry_array_shape(in->array);
    int64_t height = fy_height(in);
    int64_t rows = fy_height(&part->uses[OUT].operand) + 2 * part->halo;
    fy_operand *gathered = &part->uses[IN].operand;

    shape.lengths[0] = rows;
    part->first = part->halo;
    ferry_status status = fy_op_scratch(op, in->array.type, shape, gathered);
    for (int64_t done = 0; done < rows && !status;) {
        int64_t start = (part->position - part->halo + done + height) % height;
        int64_t length = fy_min(rows - done, height - start);
        fy_operand to = fy_rows_of(gathered, done, done + length);
        fy_operand from = fy_rows_of(in, start, start + length);

        status = fy_copy(op->queue, &to, &from);
        done += length;
    }
    return status;
}

static bool wraps(const course *whole) {
    return whole->halo && whole->filter->options.edge == FERRY_EDGE_WRAP;
}

/* Does some rows, one band after the other, and only submits. */
static ferry_status visit_bands(fy_op *op, const course *whole, int64_t start, int64_t stop,
                                int64_t band_rows) {
    int64_t height = fy_height(&whole->filter->in);
    int mark = op->held_count;
    ferry_status status = FERRY_OK;

    for (int64_t row = start; row < stop && !status; row += band_rows) {
        course part = cut_band(whole, row, fy_min(row + band_rows, stop));
        int64_t rows = fy_height(&part.uses[IN].operand);

        if (wraps(whole) && rows < height &&
            rows < fy_height(&part.uses[OUT].operand) + 2 * whole->halo)
            status = gather_wrapped(op, &part);
        if (!status) status = visit(op, &part);
        fy_op_rewind(op, mark);
    }
    return status;
}

static bool is_streamed(const course *whole, int index) {
    return index == WEIGHTS ? whole->uses[index].use : !fy_on_device(&whole->uses[index].operand);
}

static ferry_status visit_chunk(void *state, const ferry_chunk *chunk) {
    const course *whole = state;
    course part = cut_band(whole, chunk->position, chunk->position + chunk->length);
    const ferry_array *next = chunk->arrays;
    fy_op op;

    ferry_status status = fy_op_begin(&op, chunk->queue);
    for (int i = 0; i < whole->count && !status; i++) {
        if (is_streamed(whole, i))
            status = fy_op_input(&op, "band", *next++, &part.uses[i].operand);
    }
    if (!status) status = visit(&op, &part);
    fy_op_rewind(&op, 0);
    return status;
}

/* A stream's halos end with the image, so rows that wrap are done again afterwards. */
static ferry_status stream_bands(fy_op *op, course *whole, int64_t band_rows) {
    const ferry_filter_options *given = &whole->filter->options;
    int64_t height = fy_height(&whole->filter->in);
    int64_t halo = is_streamed(whole, IN) ? whole->halo : 0;
    ferry_stream_options options =
        FERRY_INIT(ferry_stream_options, .chunk_length = given->band_rows, .halo_before = halo,
                   .halo_after = halo, .other_queues = given->other_queues,
                   .other_queue_count = given->other_queue_count);
    ferry_array arrays[MOST_ARRAYS];
    ferry_arg arguments[MOST_ARRAYS];
    size_t count = 0;

    for (int i = 0; i < whole->count; i++) {
        if (!is_streamed(whole, i)) {
            if (fy_op_bytes_to_copy(op, &whole->uses[i], 1)) options.chunk_length = band_rows;
            continue;
        }
        arrays[i] = whole->uses[i].operand.array;
        arrays[i].access = i < OUT ? FERRY_READ_ONLY : FERRY_WRITE_ONLY;
        arguments[count++] = i == WEIGHTS ? ferry_arg_whole(ferry_arg_array(&arrays[i]))
                                          : ferry_arg_array(&arrays[i]);
    }

    ferry_status status = fy_for_chunks(op->queue, visit_chunk, whole, &options, arguments, count);
    if (status || !wraps(whole)) return status;

    int64_t top = fy_min(whole->halo, height);
    status = visit_bands(op, whole, 0, top, band_rows);
    return status ? status : visit_bands(op, whole, fy_max(top, height - top), height, band_rows);
}

/* A halo is moved twice, so a band is several times as high, if there is room for that. */
static ferry_status choose_band_rows(const fy_op *op, const course *whole, int64_t *rows) {
    int64_t height = fy_height(&whole->filter->in);
    int64_t row_bytes = fy_divide_up(fy_op_bytes_to_copy(op, whole->uses, whole->count), height);
    int64_t piece_bytes = 0;
    int64_t room = 0;

    *rows = fy_min(whole->filter->options.band_rows, height);
    if (*rows) return FERRY_OK;
    *rows = height;
    if (!row_bytes) return FERRY_OK;

    ferry_status status = fy_op_piece_bytes(op, &piece_bytes);
    if (!status) status = fy_op_room(op, &room);
    int64_t wanted = fy_max(piece_bytes / row_bytes, HALOS_PER_BAND * whole->halo);
    *rows = fy_max(1, fy_min(wanted, room / SHARE_OF_ROOM / row_bytes - 2 * whole->halo));
    return status;
}

/* Whether ordinary host memory has to cross a bus. */
static bool is_staged(const fy_op *op, const course *whole) {
    for (int i = IN; i < whole->count && !fy_is_host(op->device); i++) {
        if (!whole->uses[i].operand.block) return true;
    }
    return false;
}

ferry_status fy_filter_run(fy_op *op, const fy_filter *filter, int64_t halo, fy_band_work *work,
                           const void *state) {
    course whole = {filter, halo, work, state, .count = OUT + filter->results};
    int64_t height = fy_height(&filter->in);
    int64_t band_rows = 0;

    if (!filter->in.extent.count) return FERRY_OK;
    whole.uses[WEIGHTS] = (fy_use_of){filter->weights, filter->weights.block ? FY_READS : 0};
    whole.uses[IN] = use_of(filter->in, FY_READS);
    for (int i = 0; i < filter->results; i++)
        whole.uses[OUT + i] = use_of(filter->out[i], FY_WRITES);
    pack_copies(op, &whole);

    ferry_status status = choose_band_rows(op, &whole, &band_rows);
    if (status) return status;
    if (filter->options.other_queue_count || (band_rows < height && is_staged(op, &whole)))
        return stream_bands(op, &whole, band_rows);
    return band_rows < height ? visit_bands(op, &whole, 0, height, band_rows) : visit(op, &whole);
}
