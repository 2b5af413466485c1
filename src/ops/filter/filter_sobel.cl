/* Sobel's gradients and their magnitude. The host defines RESULTS as 1 for the magnitude, 2 for dx
 * and dy, or 3 for those and the magnitude; and magnitude_t and MAGNITUDE_IS_REAL. `out` is the
 * first result, and `last` the last. */

typedef struct {
    float dx;
    float dy;
} gradient;

/* `above`, `level` and `below` each point to the window's left element. */
INLINE gradient gradient_of(const float *above, const float *level, const float *below, int step) {
    gradient result;

    result.dx =
        smooth(above[2 * step] - above[0], level[2 * step] - level[0], below[2 * step] - below[0]);
    result.dy =
        smooth(below[0] - above[0], below[step] - above[step], below[2 * step] - above[2 * step]);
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

/* Where a work-item's first element of each result goes. */
typedef struct {
    global char *at[3];
    long pitches[3];
} targets;

/* Returns whether all the gradients were of a plain size. */
INLINE bool make_strip(const source *image, int y, place at, targets to) {
    global const in_t *own = source_row(image, y - 1) + at.element;
    float windows[(STRIP_ROWS + 2) * WINDOW];
    float most = 0;
    uint least = UINT_MAX; /* bits less one, so that zero does not count */

    UNROLLED for (int row = 0; row < STRIP_ROWS + 2; row++)
        load_window(&own, image->pitch, windows + row * WINDOW);
    UNROLLED for (int row = 0; row < STRIP_ROWS; row++) {
        float dx[4], dy[4], magnitudes[4];

        UNROLLED for (int i = 0; i < 4; i++) {
            const float *above = windows + row * WINDOW + i;
            gradient found = gradient_of(above, above + WINDOW, above + 2 * WINDOW, CHANNELS);

            dx[i] = found.dx;
            dy[i] = found.dy;
            magnitudes[i] = plain_magnitude(dx[i], dy[i], MAGNITUDE_IS_REAL, sizeof(magnitude_t));
            most = fmax(most, larger_of(dx[i], dy[i]));
            least = min(least, as_uint(larger_of(dx[i], dy[i])) - 1);
        }
        if (RESULTS > 1 && row >= at.taken) {
            STORE_QUAD(out_t, (global out_t *)to.at[0], dx);
            STORE_QUAD(out_t, (global out_t *)to.at[1], dy);
        }
        if (RESULTS != 2 && row >= at.taken) {
            STORE_QUAD(magnitude_t, (global magnitude_t *)to.at[2], magnitudes);
        }
        UNROLLED for (int i = 0; i < 3; i++) to.at[i] += to.pitches[i];
    }
    return !IN_IS_REAL || RESULTS == 2 || (most <= MOST_PLAIN && least >= as_uint(LEAST_PLAIN) - 1);
}

KERNEL void apply_sobel(BAND, STENCIL, ARRAY(second), long second_pitch, ARRAY(last),
                        long last_pitch) {
    source image = SOURCE;
    place at = {0, 0, 0};
    int careful = 1;

    if (GROUP_ID < frame_groups) {
        if (!place_in_frame(sizes, interior, &at)) return;
    } else {
        if (!place_in_interior(interior, (int)(GROUP_ID - frame_groups), (int)groups_across, &at))
            return;
        targets to = {{(global char *)(ROW_OF(out_t, out, at.row) + at.element),
                       (global char *)(ROW_OF(out_t, second, at.row) + at.element),
                       (global char *)(ROW_OF(magnitude_t, last, at.row) + at.element)},
                      {out_pitch, second_pitch, last_pitch}};
        careful = make_strip(&image, sizes.first + at.row, at, to) ? 0 : 4 * STRIP_ROWS;
    }

    _Pragma("unroll 1") for (int i = 4 * at.taken; i < careful; i++) {
        int row = at.row + (i >> 2);
        int element = at.element + (i & 3);
        gradient found = gradient_anywhere(&image, sizes.first + row, element);
        float magnitude = magnitude_of(found.dx, found.dy, MAGNITUDE_IS_REAL, sizeof(magnitude_t));

        if (RESULTS > 1) ROW_OF(out_t, out, row)[element] = TO(out_t, found.dx);
        if (RESULTS > 1) ROW_OF(out_t, second, row)[element] = TO(out_t, found.dy);
        if (RESULTS != 2) ROW_OF(magnitude_t, last, row)[element] = TO(magnitude_t, magnitude);
    }
}
