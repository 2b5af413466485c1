/* Sobel on a CPU, with the arithmetic of filter_gradient.cl on vectors. The host defines what
 * filter_sobel.cl takes. */

INLINE floats smooth_all(floats before, floats middle, floats after) {
    return fma((floats)2, middle, before + after);
}

INLINE floats magnitudes_of(floats dx, floats dy) {
    floats scale = 1;
    floats back = 1;

    if (IN_IS_REAL && MAGNITUDE_IS_REAL) {
        floats size = fabs(dx) + fabs(dy);

        scale = size > 0x1p50f ? (floats)0x1p-80f : size < 0x1p-50f ? (floats)0x1p100f : scale;
        back = size > 0x1p50f ? (floats)0x1p80f : size < 0x1p-50f ? (floats)0x1p-100f : back;
    }
    floats square = fma(dx * scale, dx * scale, (dy * scale) * (dy * scale));
    floats root = sqrt(square);

    if (IN_IS_REAL) root = fabs(dx) == INFINITY || fabs(dy) == INFINITY ? (floats)INFINITY : root;
    if (MAGNITUDE_IS_REAL) return root * back;
    floats half_way = (root - 0.5f + ROUNDER) - ROUNDER + 0.5f;
    floats excess = fma(half_way, half_way, -square);
    return excess < 0 ? half_way + 0.5f : excess > 0 ? half_way - 0.5f : half_way;
}

KERNEL void sobel_runs(BAND, RUNS, ARRAY(second), long second_pitch, ARRAY(last), long last_pitch) {
    local float lines[ROOM] __attribute__((aligned(64)));
    local float *above = lines;
    local float *level = above + patches.pitch;
    local float *below = level + patches.pitch;
    source image = SOURCE;
    patch own = find_patch(sizes, mask, patches);

    clear_lines(lines, 3 * patches.pitch);
    ROLLED for (int row = own.row - 2; row < own.row + own.rows; row++) {
        local float *oldest = above;

        above = level;
        level = below;
        below = oldest;
        take_row(below, &image, &own, sizes.first + row + 1, 0);
        if (row < own.row) continue;

        global const in_t *next = coming_row(&image, &own, sizes.first + row + 2);
        global out_t *all_dx = ROW_OF(out_t, out, row) + own.start;
        global out_t *all_dy = ROW_OF(out_t, second, row) + own.start;
        global magnitude_t *lengths = ROW_OF(magnitude_t, last, row) + own.start;
        ROLLED for (int at = 0; at < own.length; at += LANES) {
            int middle = at + CHANNELS;
            int right = middle + CHANNELS;
            floats dx = smooth_all(LINE_AT(above + right) - LINE_AT(above + at),
                                   LINE_AT(level + right) - LINE_AT(level + at),
                                   LINE_AT(below + right) - LINE_AT(below + at));
            floats dy = smooth_all(LINE_AT(below + at) - LINE_AT(above + at),
                                   LINE_AT(below + middle) - LINE_AT(above + middle),
                                   LINE_AT(below + right) - LINE_AT(above + right));
            floats magnitudes = magnitudes_of(dx, dy);

            expect(next + at);
            if (RESULTS > 1) PUT(out_t, ALL_TO(out_t, dx), all_dx, at, own.length);
            if (RESULTS > 1) PUT(out_t, ALL_TO(out_t, dy), all_dy, at, own.length);
            if (RESULTS != 2)
                PUT(magnitude_t, ALL_TO(magnitude_t, magnitudes), lengths, at, own.length);
        }
    }
}
