/* Boxes along one axis, of any height. A work-item takes one element of a strip of rows. Running it
 * again on the transpose finishes a box.
 *
 * Integers keep a running sum. With DIVIDES it is the second pass, which gives the rounded mean. */

/* Rows are read so many at a time, so that their latencies overlap. */
#define BATCH 8

#if IN_IS_REAL
typedef float value_t;
#else
typedef uint value_t;
#endif

/* Gives the rows from `y` on, `step` apart. They may be anywhere. */
INLINE void load_batch(const source *image, int y, int step, int element, value_t outside,
                       value_t *values) {
    int last = y + (BATCH - 1) * step;

    if (min(y, last) >= 0 && max(y, last) < image->height) {
        global const char *at = (global const char *)(source_row(image, y) + element);
        UNROLLED for (int i = 0; i < BATCH; i++) values[i] =
            *(global const in_t *)(at + i * step * image->pitch);
        return;
    }

    int rows[BATCH] = {0};
    _Pragma("unroll 1") for (int taken = 0; taken < BATCH; taken++) {
        UNROLLED for (int i = 0; i < BATCH - 1; i++) rows[i] = rows[i + 1];
        rows[BATCH - 1] = fold(y + taken * step, image->height, image->edge);
    }
    UNROLLED for (int i = 0; i < BATCH; i++) values[i] =
        rows[i] < 0 ? outside : source_row(image, rows[i])[element];
}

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
    for (int next = start + box.rows - 1; next >= max(start, 0); next -= BATCH) {
        float values[BATCH];

        load_batch(&image, above + next, -1, element, rule.outside, values);
        UNROLLED for (int i = 0; i < BATCH; i++) {
            int row = next - i;
            float sum = add_to(&before, share * values[i]);
            if (row >= max(start, 0) && row < stop) ROW_OF(float, out, row)[element] = sum;
        }
    }
    for (int next = start + 1; next < stop; next += BATCH) {
        float values[BATCH], parts[BATCH];

        load_batch(&image, above + next + box.rows - 1, 1, element, rule.outside, values);
        UNROLLED for (int i = 0; i < BATCH; i++) parts[i] =
            ROW_OF(float, out, clamp(next + i, 0, stop - 1))[element];
        UNROLLED for (int i = 0; i < BATCH; i++) {
            int row = next + i;
            float sum = add_to(&after, share * values[i]);
            if (row >= 0 && row < stop) ROW_OF(float, out, row)[element] = parts[i] + sum;
        }
    }
}

#else

#if DIVIDES
typedef long sum_t;
#else
typedef uint sum_t;
#endif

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
    sum_t sum = 0;

    if (element >= sizes.width * CHANNELS) return;
    for (int taken = 0; taken < box.rows - 1; taken += BATCH) {
        uint values[BATCH];

        load_batch(&image, above + start + taken, 1, element, (uint)outside, values);
        UNROLLED for (int i = 0; i < BATCH; i++) sum += taken + i < box.rows - 1 ? values[i] : 0;
    }
    for (int next = start; next < stop; next += BATCH) {
        uint entering[BATCH], leaving[BATCH];

        load_batch(&image, above + next + box.rows - 1, 1, element, (uint)outside, entering);
        load_batch(&image, above + next, 1, element, (uint)outside, leaving);
        UNROLLED for (int i = 0; i < BATCH; i++) {
            sum += entering[i];
            if (next + i < stop) {
                global out_t *to = ROW_OF(out_t, out, next + i);
                to[element] = (out_t)(DIVIDES ? rounded_mean(sum, area) : (uint)sum);
            }
            sum -= leaving[i];
        }
    }
}

#endif
