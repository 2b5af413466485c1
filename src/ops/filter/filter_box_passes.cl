/* Boxes along one axis, of any height. A work-item takes one element of a strip of rows. Running it
 * again on the transpose finishes a box.
 *
 * Integers keep a running sum. With DIVIDES it is the second pass, which gives the rounded mean. */

#if IN_IS_REAL

/* A sum with the part that rounding has lost, after Kahan. */
typedef struct {
    float sum;
    float lost;
} total;

INLINE float add_to(total *so_far, float value) {
    float term = value + so_far->lost;
    float sum = so_far->sum + term;

    so_far->lost = isfinite(sum) ? term - (sum - so_far->sum) : 0;
    so_far->sum = sum;
    return sum;
}

/* A running sum would carry a NaN, or the rounding of one huge value, to the end of its strip. So a
 * strip is as high as the box, and each window is split where the strip's first one ends: the parts
 * before that are summed upwards, and the parts after it downwards. Strips start at the same rows
 * of the image in any band; `lead` is how far the band starts into one. */
KERNEL void sum_columns(BAND, mask_sizes box, long lead, float share) {
    source image = SOURCE;
    uint groups_across = (uint)divide_up(sizes.width * CHANNELS, GROUP);
    int strip = (int)((uint)GROUP_ID / groups_across);
    int element = ((int)GROUP_ID - strip * (int)groups_across) * GROUP + ITEM;
    int start = strip * box.rows - (int)lead;
    int stop = min(start + box.rows, sizes.rows);
    int above = sizes.first - box.top;
    total before = {0, 0};
    total after = {0, 0};

    if (element >= sizes.width * CHANNELS) return;
    for (int row = start + box.rows - 1; row >= max(start, 0); row--) {
        int y = fold(above + row, image.height, image.edge);
        float sum = add_to(&before, share * folded_value(&image, y, element));
        if (row < stop) ROW_OF(float, out, row)[element] = sum;
    }
    for (int row = start + 1; row < stop; row++) {
        int y = fold(above + row + box.rows - 1, image.height, image.edge);
        float sum = add_to(&after, share * folded_value(&image, y, element));
        if (row >= 0) ROW_OF(float, out, row)[element] += sum;
    }
}

#else

INLINE uint integer_at(const source *image, int y, int element, uint outside) {
    int row = fold(y, image->height, image->edge);
    return row < 0 ? outside : source_row(image, row)[element];
}

/* The mean is below 2^16, so in f32 it is off by far less than a half, and what is nearest is the
 * estimate's whole part or the next. */
INLINE uint rounded_mean(long sum, long area) {
    long mean = (long)((float)sum * (1 / (float)area));
    long twice_rest = 2 * (sum - mean * area) + (mean & 1);

    return (uint)(mean + (twice_rest > area));
}

KERNEL void sum_columns(BAND, mask_sizes box, long strip_rows, long area, long outside) {
    source image = SOURCE;
    uint groups_across = (uint)divide_up(sizes.width * CHANNELS, GROUP);
    int strip = (int)((uint)GROUP_ID / groups_across);
    int element = ((int)GROUP_ID - strip * (int)groups_across) * GROUP + ITEM;
    int start = strip * (int)strip_rows;
    int stop = min(start + (int)strip_rows, sizes.rows);
    int above = sizes.first - box.top;
    long sum = 0;

    if (element >= sizes.width * CHANNELS) return;
    for (int i = 0; i < box.rows - 1; i++)
        sum += integer_at(&image, above + start + i, element, (uint)outside);
    for (int row = start; row < stop; row++) {
        sum += integer_at(&image, above + row + box.rows - 1, element, (uint)outside);
        uint leaving = integer_at(&image, above + row, element, (uint)outside);

        ROW_OF(out_t, out, row)[element] = (out_t)(DIVIDES ? rounded_mean(sum, area) : (uint)sum);
        sum -= leaving;
    }
}

#endif
