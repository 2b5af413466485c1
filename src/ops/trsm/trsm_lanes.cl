/* Substitution on a CPU, for up to LEAF rows, with a right side in each of a vector's LANES.
 *
 * A work-item takes `run` strips of LANES columns in a row, counted over the whole batch. It packs
 * the triangle once for all of them, in the order in which it is read, and copies each strip into
 * the first-level cache. So the arithmetic is the same for any strides. BLOCK rows at a time are
 * summed in registers. A complex row is a vector of real parts and one of imaginary parts. */

#define BLOCK 4
#define PARTS (1 + COMPLEX)

typedef PASTE(real_t, LANES) lanes_t;

typedef union strip_row {
    lanes_t parts[PARTS];
    real_t each[PARTS][LANES];
} strip_row;

/* For each BLOCK rows, their columns up to the last one's diagonal. */
typedef struct triangle {
    sum_t columns[LEAF * (LEAF + BLOCK) / 2];
    sum_t inverses[LEAF];
    real_t scales[LEAF];
} triangle;

#if COMPLEX

INLINE void subtract(lanes_t *sum, sum_t factor, const lanes_t *known) {
    sum[0] = -factor.x * known[0] + sum[0];
    sum[0] = factor.y * known[1] + sum[0];
    sum[1] = -factor.x * known[1] + sum[1];
    sum[1] = -factor.y * known[0] + sum[1];
}

INLINE void multiply(lanes_t *value, sum_t factor) {
    lanes_t real = value[0];
    lanes_t imaginary = value[1];

    value[0] = factor.x * real;
    value[1] = factor.x * imaginary;
    if (factor.y == 0) return;
    value[0] = -factor.y * imaginary + value[0];
    value[1] = factor.y * real + value[1];
}

#else

INLINE void subtract(lanes_t *sum, sum_t factor, const lanes_t *known) {
    *sum = -factor * *known + *sum;
}

INLINE void multiply(lanes_t *value, sum_t factor) {
    *value *= factor;
}

#endif

INLINE void pack(triangle *packed, view a, int size, bool is_unit, bool conjugates) {
    sum_t *next = packed->columns;

    for (int top = 0; top < size; top += BLOCK) {
        for (int k = 0; k < top + BLOCK; k++, next += BLOCK) {
            UNROLLED for (int i = 0; i < BLOCK; i++) {
                bool is_inside = k < top + i && top + i < size;
                next[i] = is_inside ? conjugate_if(conjugates, *element(a, top + i, k)) : 0;
            }
        }
        for (int row = top; row < top + BLOCK; row++)
            read_pivot(a, row, is_unit || row >= size, conjugates, &packed->scales[row],
                       &packed->inverses[row]);
    }
}

INLINE void move(strip_row *row, int lane, global sum_t *at, bool inward) {
    UNROLLED for (int part = 0; part < PARTS; part++) {
        if (inward) row->each[part][lane] = ((global real_t *)at)[part];
        else ((global real_t *)at)[part] = row->each[part][lane];
    }
}

INLINE void move_strip(strip_row *strip, view matrix, int size, int width, bool inward) {
    if (width == LANES && matrix.column_step == 1) {
        for (int row = 0; row < size; row++) {
            global sum_t *first = element(matrix, row, 0);
            UNROLLED for (int lane = 0; lane < LANES; lane++) {
                move(&strip[row], lane, first + lane, inward);
            }
        }
        return;
    }
    for (int lane = 0; lane < width; lane++) {
        for (int row = 0; row < size; row++)
            move(&strip[row], lane, element(matrix, row, lane), inward);
    }
}

/* Lanes and rows past the end are zeros, and no true element depends on them. */
INLINE void load_strip(strip_row *strip, view b, int size, int width) {
    for (int row = width < LANES ? 0 : size; row < ((size + BLOCK - 1) & -BLOCK); row++) {
        UNROLLED for (int part = 0; part < PARTS; part++) {
            strip[row].parts[part] = 0;
        }
    }
    move_strip(strip, b, size, width, true);
}

INLINE void solve_strip(strip_row *strip, const triangle *packed, int size, sum_t alpha) {
    const sum_t *next = packed->columns;

    for (int top = 0; top < size; top += BLOCK) {
        lanes_t sums[BLOCK][PARTS];

        UNROLLED for (int i = 0; i < BLOCK; i++) {
            UNROLLED for (int part = 0; part < PARTS; part++) {
                sums[i][part] = strip[top + i].parts[part];
            }
            multiply(sums[i], alpha);
        }
        for (int k = 0; k < top; k++, next += BLOCK) {
            UNROLLED for (int i = 0; i < BLOCK; i++) {
                subtract(sums[i], next[i], strip[k].parts);
            }
        }
        UNROLLED for (int k = 0; k < BLOCK; k++, next += BLOCK) {
            UNROLLED for (int part = 0; part < PARTS; part++) {
                sums[k][part] *= packed->scales[top + k];
            }
            multiply(sums[k], packed->inverses[top + k]);
            UNROLLED for (int part = 0; part < PARTS; part++) {
                strip[top + k].parts[part] = sums[k][part];
            }
            UNROLLED for (int i = 0; i < BLOCK; i++) {
                if (i > k) subtract(sums[i], next[i], sums[k]);
            }
        }
    }
}

KERNEL void solve_lanes(SYSTEM, long strips, long run) {
    triangle packed;
    strip_row strip[LEAF];
    long first = GROUP_ID * run;
    long end = min(first + run, batch * strips);

    for (long member = first / strips; member * strips < end; member++) {
        long left = max(first - member * strips, 0L) * LANES;
        long right = min((end - member * strips) * LANES, columns);

        if (a_batch_step || member * strips <= first)
            pack(&packed, VIEW(a, member), size, is_unit, conjugates);
        for (long column = left; column < right; column += LANES) {
            int width = min(right - column, (long)LANES);
            view b = VIEW(b, member);
            view x = VIEW(x, member);

            b.first = element(b, 0, column);
            x.first = element(x, 0, column);
            load_strip(strip, b, size, width);
            solve_strip(strip, &packed, size, alpha);
            move_strip(strip, x, size, width, false);
        }
        carry(VIEW(x, member), VIEW(b, member), size, rows, left, right);
    }
}
