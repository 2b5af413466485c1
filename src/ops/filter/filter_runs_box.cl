/* Exact means of boxes on a CPU. One line holds the running sums down the columns, and the next
 * their totals from the left, two of which differ by a box's sum. Those totals may wrap. */

typedef VECTOR(uint) uints;

/* f32 gives a guess within one of the mean, and the remainder settles it. */
INLINE ints rounded_means(uints sums, int area) {
    floats halves = CONVERT(float, BITS_AS(int, sums >> 1));
    ints guess = CONVERT(int, fma(halves, (floats)(2 / (float)area), (floats)0.5f));
    ints twice_left = 2 * BITS_AS(int, sums - BITS_AS(uint, guess) * (uint)area);
    ints limit = area - (guess & 1);

    return guess + (twice_left > limit ? (ints)1 : (ints)0) -
           (twice_left < -limit ? (ints)1 : (ints)0);
}

INLINE void add_up(local uint *totals, local const uint *columns, int pixels) {
    uint running[CHANNELS] = {0};

    _Pragma("unroll 4") for (int at = 0; at < pixels * CHANNELS; at += CHANNELS) {
        UNROLLED for (int i = 0; i < CHANNELS; i++) running[i] += columns[at + i];
        UNROLLED for (int i = 0; i < CHANNELS; i++) totals[CHANNELS + at + i] = running[i];
    }
}

KERNEL void blur_runs(BAND, RUNS) {
    local uint columns[ROOM] __attribute__((aligned(64)));
    local uint *totals = columns + patches.pitch;
    source image = SOURCE;
    patch own = find_patch(sizes, mask, patches);

    clear_lines(columns, 2 * patches.pitch);
    ROLLED for (int row = 1 - mask.rows; row < own.rows; row++) {
        int top = sizes.first + own.row + row - mask.top;

        take_row(columns, &image, &own, top + mask.rows - 1, 1);
        if (row < 0) continue;
        add_up(totals, columns, own.pixels);
        take_row(columns, &image, &own, top, -1);

        global const in_t *next = coming_row(&image, &own, top + mask.rows);
        global in_t *to = ROW_OF(in_t, out, own.row + row) + own.start;
        ROLLED for (int at = 0; at < own.length; at += LANES) {
            uints sums = LINE_AT(totals + at + mask.columns * CHANNELS) - LINE_AT(totals + at);

            expect(next + at);
            PUT(in_t, CONVERT(in_t, rounded_means(sums, mask.rows * mask.columns)), to, at,
                own.length);
        }
    }
}
