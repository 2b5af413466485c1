#include "ops/filter/passes.h"

#include "ops/transpose/route.h"

/* A pass has a work-item for each column, so thinner parts would leave a large GPU idle. */
#define MOST_SCRATCH (1024 * FY_MIB)

enum { ROUND_ROWS = 16 };

ferry_status fy_band_divide(fy_op *op, const fy_band *band, int64_t scratch_per_row,
                            fy_band_work *work, const void *state) {
    int64_t height = fy_height(band->out);
    int mark = op->held_count;
    int64_t room = 0;

    ferry_status status = fy_op_room(op, &room);
    int64_t most_rows = fy_max(1, fy_min(MOST_SCRATCH, room / 2) / scratch_per_row);
    int64_t rows = fy_divide_up(height, fy_divide_up(height, most_rows));

    /* The transpose's rows are then aligned. */
    if (rows < height && rows > ROUND_ROWS)
        rows = fy_min(rows + ROUND_ROWS - 1, most_rows) / ROUND_ROWS * ROUND_ROWS;
    for (int64_t start = 0; start < height && !status; start += rows) {
        fy_band part = *band;

        part.first += start;
        part.position += start;
        for (int i = 0; i < band->results; i++)
            part.out[i] = fy_rows_of(&band->out[i], start, fy_min(start + rows, height));
        status = work(op, &part, state);
        fy_op_rewind(op, mark);
    }
    return status;
}

static fy_operand transposed(const fy_operand *image) {
    ferry_shape order = image->array.ndim > 2 ? FERRY_SHAPE(1, 0, 2) : FERRY_SHAPE(1, 0);
    return fy_operand_view(image, ferry_view_permute(image->array, order));
}

ferry_status fy_scratch_transposed(fy_op *op, const fy_operand *image, fy_operand *scratch) {
    return fy_op_scratch(op, image->array.type, ferry_array_shape(transposed(image).array),
                         scratch);
}

ferry_status fy_transpose_image(fy_op *op, const fy_operand *out, const fy_operand *in) {
    fy_operand view = transposed(in);
    return fy_reorder(op, out, &view);
}
