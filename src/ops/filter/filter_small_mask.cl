/* Correlation with a mask that fits in registers. With GIVEN its weights come with the launch, and
 * otherwise from an array. */

#define MASK_ROWS (TOP + 1 + BOTTOM)
#define MASK_COLUMNS (LEFT + 1 + RIGHT)
#define TAPS (MASK_ROWS * MASK_COLUMNS)

typedef struct {
    float at[TAPS];
} small_mask;

/* One element anywhere, with the pixels under a weight of zero left out. The mask is moved up row
 * by row, because registers cannot be indexed. */
INLINE float sum_carefully(const source *image, small_mask mask, int y, int element) {
    int columns[MASK_COLUMNS];
    float sum = 0;

    fold_window(image, element, columns);
    _Pragma("unroll 1") for (int j = 0; j < MASK_ROWS; j++) {
        int row = fold(y - TOP + j, image->height, image->edge);

        UNROLLED for (int i = 0; i < MASK_COLUMNS; i++) {
            float value = folded_value(image, row, columns[i]);
            sum = mask.at[i] != 0 ? fma(mask.at[i], value, sum) : sum;
        }
        UNROLLED for (int i = 0; i < TAPS - MASK_COLUMNS; i++) mask.at[i] =
            mask.at[i + MASK_COLUMNS];
    }
    return sum;
}

INLINE void sum_strip(const source *image, small_mask mask, int y, int element, float *sums) {
    global const in_t *own = source_row(image, y - TOP) + element;

    UNROLLED for (int i = 0; i < 4 * STRIP_ROWS; i++) sums[i] = 0;
    UNROLLED for (int row = 0; row < STRIP_ROWS + MASK_ROWS - 1; row++) {
        float window[WINDOW];

        load_window(&own, image->pitch, window);
        UNROLLED for (int tap = 0; tap < TAPS; tap++) {
            int made = row - tap / MASK_COLUMNS;
            if (made < 0 || made >= STRIP_ROWS) continue;
            UNROLLED for (int i = 0; i < 4; i++) sums[4 * made + i] =
                fma(mask.at[tap], window[tap % MASK_COLUMNS * CHANNELS + i], sums[4 * made + i]);
        }
    }
}

KERNEL void apply_stencil(BAND, STENCIL, ARRAY(weights), small_mask given) {
    small_mask mask = GIVEN ? given : *FIRST(small_mask, weights);
    source image = SOURCE;
    place at = {0, 0, 0};
    int careful = 1;

    if (GROUP_ID < frame_groups) {
        if (!place_in_frame(sizes, interior, &at)) return;
    } else {
        float sums[4 * STRIP_ROWS];
        float all = 0;

        if (!place_in_interior(interior, (int)(GROUP_ID - frame_groups), (int)groups_across, &at))
            return;
        sum_strip(&image, mask, sizes.first + at.row, at.element, sums);

        global char *to = (global char *)(ROW_OF(out_t, out, at.row) + at.element);
        UNROLLED for (int row = 0; row < STRIP_ROWS; row++) {
            if (row >= at.taken) {
                STORE_QUAD(out_t, (global out_t *)to, sums + 4 * row);
            }
            to += out_pitch;
        }

        /* A NaN may have come from a weight of zero, so such a strip is done again. */
        UNROLLED for (int i = 0; i < 4 * STRIP_ROWS; i++) all += sums[i];
        careful = IN_IS_REAL && isnan(all) ? 4 * STRIP_ROWS : 0;
    }

    _Pragma("unroll 1") for (int i = 4 * at.taken; i < careful; i++) {
        int row = at.row + (i >> 2);
        int element = at.element + (i & 3);
        global out_t *to = ROW_OF(out_t, out, row);
        to[element] = TO(out_t, sum_carefully(&image, mask, sizes.first + row, element));
    }
}
