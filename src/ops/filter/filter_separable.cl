/* A separable mask in one pass.
 *
 * A group makes a tile of RUN rows. Its work-items slide down the image's columns, halo included,
 * and leave the sums in local memory, in rows of up to SPAN elements. Then they slide along those
 * rows, with neighbouring work-items on different rows, and put the results in the same place. From
 * there they are written row by row. */

/* Half of a warp is on RUN rows, and the other half on the next channel, or on the next run. */
#define PITCH (SPAN + (CHANNELS % 2 ? 1 : 2))

INLINE void sum_down(local float *tile, const source *image, global const float *weights,
                     mask_sizes mask, int y, int x, int pixels) {
    for (int element = ITEM; element < (pixels + mask.columns - 1) * CHANNELS; element += GROUP) {
        int pixel = pixel_of(element);
        int column = fold_column(image, x + pixel - mask.left, element - pixel * CHANNELS);
        float sums[RUN] = {0};

        slide_down(sums, image, y - mask.top, column, weights, 1, mask.rows);
        UNROLLED for (int row = 0; row < RUN; row++) tile[row * PITCH + element] = sums[row];
    }
}

/* Runs are taken from the left, so a round overwrites nothing that a later one reads. */
INLINE void sum_across(local float *tile, global const float *weights, int taps, int pixels) {
    int tasks = pixels * CHANNELS;

    for (int first = 0; first < tasks; first += GROUP) {
        int task = first + ITEM;
        int column = (int)((uint)task / RUN);
        int run = pixel_of(column);
        local float *start =
            tile + (task & (RUN - 1)) * PITCH + run * RUN * CHANNELS + (column - run * CHANNELS);
        float sums[RUN] = {0};
        line from = {0, 0, start};

        if (task < tasks) slide(sums, from, true, weights, 1, taps);
        group_sync();
        if (task < tasks) {
            UNROLLED for (int i = 0; i < RUN; i++) start[i * CHANNELS] = sums[i];
        }
    }
}

/* `tile_width` is a multiple of RUN. */
KERNEL void apply_separable(BAND, ARRAY(weights), mask_sizes mask, long tile_width,
                            long tiles_across) {
    local float tile[RUN * PITCH];
    source image = SOURCE;
    int strip = (int)((uint)GROUP_ID / (uint)tiles_across);
    int x = ((int)GROUP_ID - strip * (int)tiles_across) * (int)tile_width;
    int row = strip * RUN;
    int width = min((int)tile_width, sizes.width - x);
    int pixels = (width + RUN - 1) / RUN * RUN;

    sum_down(tile, &image, FIRST(float, weights), mask, sizes.first + row, x, pixels);
    group_sync();
    sum_across(tile, FIRST(float, weights) + mask.rows, mask.columns, pixels);
    group_sync();

    for (int element = ITEM; element < width * CHANNELS; element += GROUP) {
        global char *to = (global char *)(ROW_OF(out_t, out, row) + x * CHANNELS + element);

        UNROLLED for (int i = 0; i < RUN; i++) {
            if (row + i < sizes.rows) *(global out_t *)to = TO(out_t, tile[i * PITCH + element]);
            to += out_pitch;
        }
    }
}
