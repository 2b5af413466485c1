/* Correlation with a mask of any size, straight from global memory. A work-item makes one element
 * of RUN rows, and slides down the image once for each of the mask's columns. */

INLINE float sum_without_zeros(const source *image, global const float *weights, mask_sizes mask,
                               int y, int x, int channel) {
    float sum = 0;

    for (int i = 0; i < mask.columns; i++) {
        int column = fold_column(image, x + i, channel);

        _Pragma("unroll 1") for (int j = 0; j < mask.rows; j++) {
            float weight = weights[j * mask.columns + i];
            float value = folded_value(image, fold(y + j, image->height, image->edge), column);
            sum = weight != 0 ? fma(weight, value, sum) : sum;
        }
    }
    return sum;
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
    float sums[RUN] = {0};
    float all = 0;

    if (element >= length) return;
    for (int i = 0; i < mask.columns; i++)
        slide_down(sums, &image, y, fold_column(&image, x + i, channel), FIRST(float, weights) + i,
                   mask.columns, mask.rows);
    UNROLLED for (int i = 0; i < RUN; i++) {
        if (i < rows) ROW_OF(out_t, out, row + i)[element] = TO(out_t, sums[i]);
        all += sums[i];
    }

    /* A NaN may have come from a weight of zero. */
    if (!IN_IS_REAL || !skips_zeros || !isnan(all)) return;
    _Pragma("unroll 1") for (int i = 0; i < rows; i++) ROW_OF(out_t, out, row + i)[element] =
        TO(out_t, sum_without_zeros(&image, FIRST(float, weights), mask, y + i, x, channel));
}
