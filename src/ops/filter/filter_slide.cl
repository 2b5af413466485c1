/* Weighted sums along a line, for any number of weights.
 *
 * A work-item makes RUN sums that follow each other on the line. It keeps a window of the line in
 * registers, so that each value that it reads is used RUN times. */

#define RUN 16
#define STEP 8

/* For filter_tally.cl. */
#define SUMS RUN
typedef float tallied;

/* A column of the image, or a row of local memory. */
typedef struct {
    global const char *column;
    long pitch;
    local const float *row;
} line;

INLINE float take_value(line *from, bool is_local) {
    float value = is_local ? *from->row : (float)*(global const in_t *)from->column;

    if (is_local) from->row += CHANNELS;
    else from->column += from->pitch;
    return value;
}

INLINE void add_weighted(float *sums, float weight, const float *window) {
    UNROLLED for (int i = 0; i < RUN; i++) sums[i] = fma(weight, window[i], sums[i]);
}

/* Adds `taps` products to each sum. The weights are `stride` apart. */
INLINE void slide(float *sums, line from, bool is_local, global const float *weights, int stride,
                  int taps) {
    float window[RUN - 1 + STEP];

    UNROLLED for (int i = 0; i < RUN - 1; i++) window[i] = take_value(&from, is_local);
    _Pragma("unroll 1") for (int left = taps; left > 0; left -= STEP) {
        float held[STEP];

        UNROLLED for (int i = 0; i < STEP; i++) {
            held[i] = i < left ? weights[i * stride] : 0;
            window[RUN - 1 + i] = i < left ? take_value(&from, is_local) : 0;
        }
        UNROLLED for (int i = 0; i < STEP; i++) {
            if (i >= left) break;
            add_weighted(sums, held[i], window + i);
        }
        UNROLLED for (int i = 0; i < RUN - 1; i++) window[i] = window[STEP + i];
        weights += STEP * stride;
    }
}

/* The same down a column from row `y`, which may be anywhere. `column` is from fold_column(). */
INLINE void slide_down(float *sums, const source *image, int y, int column,
                       global const float *weights, int stride, int taps) {
    if (column >= 0 && y >= 0 && y + RUN + taps - 1 <= image->height) {
        line from = {(global const char *)(source_row(image, y) + column), image->pitch, 0};
        slide(sums, from, false, weights, stride, taps);
        return;
    }

    float window[RUN] = {0};
    _Pragma("unroll 1") for (int tap = 1 - RUN; tap < taps; tap++) {
        int row = fold(y + RUN - 1 + tap, image->height, image->edge);

        UNROLLED for (int i = 0; i < RUN - 1; i++) window[i] = window[i + 1];
        window[RUN - 1] = folded_value(image, row, column);
        if (tap >= 0) add_weighted(sums, weights[tap * stride], window);
    }
}
