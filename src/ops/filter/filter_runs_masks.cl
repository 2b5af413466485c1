/* Whole and separable masks on a CPU, in the order of sums that masks.h gives.
 *
 * The rows under the mask are a ring of lines. A block of SUMS sums stays in registers while the
 * weights go by. */

#define BLOCK (SUMS * LANES)

/* As in runs.c. */
enum { BY_ROWS, BY_COLUMNS, SEPARABLE };

typedef struct {
    local float *lines;
    int pitch;
    int size;
    int top; /* where the line under the mask's first row starts */
} ring;

INLINE int next_line(const ring *rows, int line) {
    return line + rows->pitch == rows->size ? 0 : line + rows->pitch;
}

INLINE void add_tap(tally *count, float weight, local const float *values) {
    UNROLLED for (int i = 0; i < SUMS; i++) count->sums[i] =
        fma((floats)weight, LINE_AT(values + i * LANES), count->sums[i]);
}

INLINE void add_across(tally *count, global const float *weights, int taps,
                       local const float *values, bool skips_zeros) {
    ROLLED for (int i = 0; i < taps;) {
        int stop = LONG_SUMS ? min(i + BATCH, taps) : taps;

        make_room(count, stop - i);
        ROLLED for (; i < stop; i++) {
            if (!skips_zeros || weights[i] != 0) add_tap(count, weights[i], values + i * CHANNELS);
        }
    }
}

INLINE void add_down(tally *count, global const float *weights, int stride, int taps,
                     const ring *rows, int at, bool skips_zeros) {
    int line = rows->top;

    ROLLED for (int j = 0; j < taps;) {
        int stop = LONG_SUMS ? min(j + BATCH, taps) : taps;

        make_room(count, stop - j);
        ROLLED for (; j < stop; j++, weights += stride, line = next_line(rows, line)) {
            if (!skips_zeros || *weights != 0) add_tap(count, *weights, rows->lines + line + at);
        }
    }
}

INLINE void sum_block(tally *count, global const float *weights, mask_sizes mask, int order,
                      const ring *rows, int at) {
    begin_tally(count);
    if (order == SEPARABLE) {
        add_across(count, weights + mask.rows, mask.columns, rows->lines + rows->size + at, false);
    } else if (order == BY_COLUMNS) {
        ROLLED for (int i = 0; i < mask.columns; i++)
            add_down(count, weights + i, mask.columns, mask.rows, rows, at + i * CHANNELS, true);
    } else {
        ROLLED for (int j = 0, line = rows->top; j < mask.rows; j++, line = next_line(rows, line))
            add_across(count, weights + j * mask.columns, mask.columns, rows->lines + line + at,
                       true);
    }
    end_tally(count);
}

/* The line after the ring holds a separable mask's sums down the columns, and the next the results.
 */
KERNEL void apply_runs(BAND, RUNS, ARRAY(given), long order) {
    local float lines[ROOM] __attribute__((aligned(64)));
    global const float *weights = FIRST(float, given);
    source image = SOURCE;
    patch own = find_patch(sizes, mask, patches);
    ring rows = {lines, patches.pitch, mask.rows * patches.pitch, 0};
    local float *results = lines + rows.size + rows.pitch;

    clear_lines(lines, rows.size + rows.pitch);
    ROLLED for (int row = 1 - mask.rows; row < own.rows; row++) {
        int y = sizes.first + own.row + row + mask.rows - 1 - mask.top;
        global const in_t *next = coming_row(&image, &own, y + 1);

        take_row(lines + rows.top, &image, &own, y, 0);
        rows.top = next_line(&rows, rows.top);
        if (row < 0) continue;

        ROLLED for (int at = 0; order == SEPARABLE && at < own.pixels * CHANNELS; at += BLOCK) {
            tally count;

            begin_tally(&count);
            add_down(&count, weights, 1, mask.rows, &rows, at, false);
            end_tally(&count);
            UNROLLED for (int i = 0; i < SUMS; i++) LINE_AT(lines + rows.size + at + i * LANES) =
                count.sums[i];
        }

        global out_t *to = ROW_OF(out_t, out, own.row + row) + own.start;
        ROLLED for (int at = 0; at < own.length; at += BLOCK) {
            tally count;

            UNROLLED for (int i = 0; i < BLOCK; i += 64 / IN_SIZE) expect(next + at + i);
            sum_block(&count, weights, mask, (int)order, &rows, at);
            if (at + BLOCK <= own.length) {
                UNROLLED for (int i = 0; i < SUMS; i++)
                    VECTOR_AT(global, out_t, to + at + i * LANES) = ALL_TO(out_t, count.sums[i]);
            } else {
                UNROLLED for (int i = 0; i < SUMS; i++) LINE_AT(results + i * LANES) =
                    count.sums[i];
                ROLLED for (int i = at; i < own.length; i++) to[i] = TO(out_t, results[i - at]);
            }
        }
    }
}
