/* Sobel's gradients and their magnitude. The host defines RESULTS as 1 for the magnitude, 2 for dx
 * and dy, or 3 for those and the magnitude; and magnitude_t and MAGNITUDE_IS_REAL. `out` is the
 * first result, and `last` the last. */

typedef struct {
    float dx;
    float dy;
    float magnitude;
} gradient;

/* `above`, `level` and `below` each point to the window's left element. */
INLINE gradient gradient_of(const float *above, const float *level, const float *below, int step) {
    gradient result;

    result.dx =
        smooth(above[2 * step] - above[0], level[2 * step] - level[0], below[2 * step] - below[0]);
    result.dy =
        smooth(below[0] - above[0], below[step] - above[step], below[2 * step] - above[2 * step]);
    result.magnitude = magnitude_of(result.dx, result.dy, MAGNITUDE_IS_REAL);
    return result;
}

INLINE gradient gradient_anywhere(const source *image, int y, int element) {
    int columns[3];
    float window[9];

    fold_window(image, element, columns);
    UNROLLED for (int j = 0; j < 3; j++) {
        int row = fold(y - 1 + j, image->height, image->edge);
        UNROLLED for (int i = 0; i < 3; i++) window[3 * j + i] =
            folded_value(image, row, columns[i]);
    }
    return gradient_of(window, window + 3, window + 6, 1);
}

KERNEL void apply_sobel(BAND, STENCIL, ARRAY(second), long second_pitch, ARRAY(last),
                        long last_pitch) {
    source image = SOURCE;
    float windows[(STRIP_ROWS + 2) * WINDOW];
    place at = {0, 0, 0};

    if (GROUP_ID < frame_groups) {
        if (!place_in_frame(sizes, interior, &at)) return;
        gradient found = gradient_anywhere(&image, sizes.first + at.row, at.element);

        if (RESULTS > 1) ROW_OF(out_t, out, at.row)[at.element] = TO(out_t, found.dx);
        if (RESULTS > 1) ROW_OF(out_t, second, at.row)[at.element] = TO(out_t, found.dy);
        if (RESULTS != 2)
            ROW_OF(magnitude_t, last, at.row)[at.element] = TO(magnitude_t, found.magnitude);
        return;
    }
    if (!place_in_interior(interior, (int)(GROUP_ID - frame_groups), (int)groups_across, &at))
        return;

    global const in_t *own = source_row(&image, sizes.first + at.row - 1) + at.element;
    UNROLLED for (int row = 0; row < STRIP_ROWS + 2; row++)
        load_window(&own, in_pitch, windows + row * WINDOW);
    UNROLLED for (int row = 0; row < STRIP_ROWS; row++) {
        float dx[4], dy[4], magnitudes[4];

        UNROLLED for (int i = 0; i < 4; i++) {
            const float *above = windows + row * WINDOW + i;
            gradient found = gradient_of(above, above + WINDOW, above + 2 * WINDOW, CHANNELS);

            dx[i] = found.dx;
            dy[i] = found.dy;
            magnitudes[i] = found.magnitude;
        }
        if (RESULTS > 1 && row >= at.taken) {
            STORE_QUAD(out_t, ROW_OF(out_t, out, at.row + row) + at.element, dx);
            STORE_QUAD(out_t, ROW_OF(out_t, second, at.row + row) + at.element, dy);
        }
        if (RESULTS != 2 && row >= at.taken) {
            STORE_QUAD(magnitude_t, ROW_OF(magnitude_t, last, at.row + row) + at.element,
                       magnitudes);
        }
    }
}
