/* A matrix times a vector, for CPUs.
 *
 * A work-item takes a run of `run` units, numbered by member, segment and band. It reads the matrix
 * at STREAMS places at once, which lie far apart so that each is fetched ahead on its own. Elements
 * that are next to each other go a line of 64 bytes at a time, and the rest go singly. */

#if FACTOR_BYTES == (COMPLEX ? 16 : 8)
#define REALS 8
#define SWAP_PARTS(line) (line).s10325476
#else
#define REALS 16
#define SWAP_PARTS(line) (line).s1032547698badcfe
#endif

#define LINE (REALS / (1 + COMPLEX))

typedef PASTE(real_t, REALS) line_t;
typedef line_t __attribute__((aligned(sizeof(real_t)))) loose_line_t;

INLINE line_t read_line(global const factor_t *at) {
#if HALF_FACTORS
    return vload_half16(0, (global const half *)at);
#else
    return *(global const loose_line_t *)at;
#endif
}

/* The sum of the even places, and of the odd ones. */
INLINE PASTE(real_t, 2) fold_line(line_t line) {
#if REALS == 16
    PASTE(real_t, 8) eight = line.lo + line.hi;
#else
    line_t eight = line;
#endif
    PASTE(real_t, 4) four = eight.lo + eight.hi;
    return four.lo + four.hi;
}

/* The products of some lines of each row with those of x. */
INLINE void multiply_lines(global const factor_t **a, global const factor_t *x, long length,
                           bool conjugates_x, sum_t *sums) {
    line_t straight[STREAMS];
    line_t crossed[STREAMS];

    UNROLLED for (int i = 0; i < STREAMS; i++) {
        straight[i] = crossed[i] = 0;
    }
    for (long k = 0; k < length; k += LINE) {
        line_t factors = read_line(x + k);

        UNROLLED for (int i = 0; i < STREAMS; i++) {
            line_t elements = read_line(a[i] + k);
            straight[i] += elements * factors;
            if (COMPLEX) crossed[i] += elements * SWAP_PARTS(factors);
        }
    }
    UNROLLED for (int i = 0; i < STREAMS; i++) {
        PASTE(real_t, 2) pair = fold_line(straight[i]);
#if COMPLEX
        sum_t cross = fold_line(crossed[i]);
        sums[i] = conjugates_x ? (sum_t)(pair.x + pair.y, cross.y - cross.x)
                               : (sum_t)(pair.x - pair.y, cross.y + cross.x);
#else
        sums[i] = pair.x + pair.y;
#endif
    }
}

/* For rows that lie in runs. A band is STREAMS rows, which are `bands` apart. */
KERNEL void multiply_rows(PRODUCT, long bands, long units, long run) {
    long member = GROUP_ID * run;
    long band = take_index(&member, bands);
    long segment = take_index(&member, segments);

    for (long left = min(run, units - GROUP_ID * run); left; left--) {
        long first = segment * span;
        long length = min(span, depth - first);
        long in_lines = a_column_step == 1 && x_row_step == 1 ? length & -LINE : 0;
        global const factor_t *x = MEMBER(factor_t, x, member) + first * x_row_step;
        global const factor_t *a[STREAMS];
        sum_t sums[STREAMS];

        /* A row past the end reads the last one again, and is not delivered. */
        UNROLLED for (int i = 0; i < STREAMS; i++) {
            a[i] = MEMBER(factor_t, a, member) + min(band + i * bands, rows - 1) * a_row_step +
                   first * a_column_step;
            sums[i] = 0;
        }
        if (in_lines) multiply_lines(a, x, in_lines, conjugates_x, sums);
        _Pragma("nounroll") for (long k = in_lines; k < length; k++) {
            sum_t factor = conjugate_if(conjugates_x, read_factor(x + k * x_row_step));

            UNROLLED for (int i = 0; i < STREAMS; i++) {
                sums[i] = multiply_add(read_factor(a[i] + k * a_column_step), factor, sums[i]);
            }
        }
        UNROLLED for (int i = 0; i < STREAMS; i++) {
            if (band + i * bands < rows) DELIVER(member, segment, band + i * bands, sums[i]);
        }

        if (++band < bands) continue;
        band = 0;
        if (++segment < segments) continue;
        segment = 0;
        member++;
    }
}

typedef union {
    line_t lines[HEIGHT / LINE];
    sum_t each[HEIGHT];
} band_sums_t;

/* Adds `count` columns, which are `apart` elements from each other, times their factors. */
INLINE void add_columns(band_sums_t *sums, global const factor_t *a, long step, long apart,
                        long height, const sum_t *factors, const int count) {
    long in_lines = step == 1 ? height & -LINE : 0;

    for (long row = 0; row < in_lines; row += LINE) {
        line_t straight = 0;
#if COMPLEX
        line_t crossed = 0;

        UNROLLED for (int i = 0; i < STREAMS; i++) {
            if (i == count) break;
            line_t elements = read_line(a + i * apart + row);
            straight += elements * factors[i].x;
            crossed += elements * factors[i].y;
        }
        crossed.odd = -crossed.odd;
        straight += SWAP_PARTS(crossed);
#else
        UNROLLED for (int i = 0; i < STREAMS; i++) {
            if (i == count) break;
            straight += read_line(a + i * apart + row) * factors[i];
        }
#endif
        sums->lines[(ulong)row / LINE] += straight;
    }
    _Pragma("nounroll") for (long row = in_lines; row < height; row++) {
        sum_t sum = 0;

        UNROLLED for (int i = 0; i < STREAMS; i++) {
            if (i == count) break;
            sum = multiply_add(read_factor(a + i * apart + row * step), factors[i], sum);
        }
        sums->each[row] += sum;
    }
}

/* For columns that lie in runs. A band is up to HEIGHT rows, whose sums stay in the first cache. */
KERNEL void multiply_columns(PRODUCT, long bands, long units, long run) {
    long member = GROUP_ID * run;
    long band = take_index(&member, bands);
    long segment = take_index(&member, segments);
    band_sums_t sums;

    for (long left = min(run, units - GROUP_ID * run); left; left--) {
        long first = segment * span;
        long length = min(span, depth - first);
        long share = (ulong)length / STREAMS;
        long top = band * HEIGHT;
        long height = min((long)HEIGHT, rows - top);
        global const factor_t *x = MEMBER(factor_t, x, member) + first * x_row_step;
        global const factor_t *a =
            MEMBER(factor_t, a, member) + top * a_row_step + first * a_column_step;
        sum_t factors[STREAMS];

        for (long line = 0; line * LINE < height; line++)
            sums.lines[line] = 0;
        for (long k = 0; k < share; k++) {
            UNROLLED for (int i = 0; i < STREAMS; i++) {
                factors[i] =
                    conjugate_if(conjugates_x, read_factor(x + (k + i * share) * x_row_step));
            }
            add_columns(&sums, a + k * a_column_step, a_row_step, share * a_column_step, height,
                        factors, STREAMS);
        }
        for (long k = share * STREAMS; k < length; k++) {
            factors[0] = conjugate_if(conjugates_x, read_factor(x + k * x_row_step));
            add_columns(&sums, a + k * a_column_step, a_row_step, 0, height, factors, 1);
        }
        for (long row = 0; row < height; row++)
            DELIVER(member, segment, top + row, sums.each[row]);

        if (++band < bands) continue;
        band = 0;
        if (++segment < segments) continue;
        segment = 0;
        member++;
    }
}
