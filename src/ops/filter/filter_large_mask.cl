/* Correlation with a mask of any size, straight from global memory. A work-item makes one element
 * of RUN rows, and slides down the image once for each of the mask's columns. */

INLINE float sum_without_zeros(const source *image, global const float *weights, mask_sizes mask,
                               int y, int x, int channel) {
    tally count;

    begin_tally(&count);
    for (int i = 0; i < mask.columns; i++) {
        int column = fold_column(image, x + i, channel);

        _Pragma("unroll 1") for (int j = 0; j < mask.rows; j++) {
            float weight = weights[j * mask.columns + i];
            float value = folded_value(image, fold(y + j, image->height, image->edge), column);

            if (!(j & (BATCH - 1))) make_room(&count, min(BATCH, mask.rows - j));
            count.sums[0] = weight != 0 ? fma(weight, value, count.sums[0]) : count.sums[0];
        }
    }
    end_tally(&count);
    return count.sums[0];
}

INLINE void add_column(tally *count, const source *image, int y, int column,
                       global const float *weights, mask_sizes mask) {
    int done = 0;

    do {
        int taps = LONG_SUMS ? min(BATCH, mask.rows - done) : mask.rows;

        make_room(count, taps);
        slide_down(count->sums, image, y + done, column, weights + done * mask.columns,
                   mask.columns, taps);
        done += taps;
    } while (done < mask.rows);
}

/* The output's rows have `length` elements, and may be longer or shorter than the input's. */
KERNEL void apply_mask(BAND, ARRAY(weights), mask_sizes mask, long length, long skips_zeros) {
    source image = SOURCE;
    uint groups_across = (uint)divide_up(length, GROUP);
    int strip = (int)((uint)GROUP_ID / groups_across);
    int element = ((int)GROUP_ID - strip * (int)groups_across) * GROUP + ITEM;
    int row = strip * RUN;
    int rows = min(RUN, sizes.rows - row);
    int y = sizes.first + row - mask.top;
    int x = pixel_of(element) - mask.left;
    int channel = element - pixel_of(element) * CHANNELS;
    tally count;
    float all = 0;

    if (element >= length) return;
    begin_tally(&count);
    for (int i = 0; i < mask.columns; i++)
        add_column(&count, &image, y, fold_column(&image, x + i, channel),
                   FIRST(float, weights) + i, mask);
    end_tally(&count);
    UNROLLED for (int i = 0; i < RUN; i++) {
        if (i < rows) ROW_OF(out_t, out, row + i)[element] = TO(out_t, count.sums[i]);
        all += count.sums[i];
    }

    /* A NaN may have come from a weight of zero. */
    if (!IN_IS_REAL || !skips_zeros || !isnan(all)) return;
    _Pragma("unroll 1") for (int i = 0; i < rows; i++) ROW_OF(out_t, out, row + i)[element] =
        TO(out_t, sum_without_zeros(&image, FIRST(float, weights), mask, y + i, x, channel));
}
