/* What the kernels that solve a diagonal block share.
 *
 * Each solves a @ x = alpha * b for a lower triangle of `size` rows, by substitution. The host
 * turns an upper triangle around. Rows from `size` up to `rows` are carried from `b` to `x` as they
 * are, which saves a launch when the two differ. */

#define SYSTEM                                                                                     \
    MATRIX(x), MATRIX(a), MATRIX(b), long batch, long size, long rows, long columns, long is_unit, \
        long conjugates, sum_t alpha

typedef struct view {
    global sum_t *first;
    long row_step, column_step;
} view;

#define VIEW(name, member)                                                                         \
    ((view){MEMBER(sum_t, name, member), name##_row_step, name##_column_step})

INLINE global sum_t *element(view matrix, long row, long column) {
    return matrix.first + row * matrix.row_step + column * matrix.column_step;
}

INLINE bool is_column_major(view matrix) {
    return max(matrix.row_step, -matrix.row_step) < max(matrix.column_step, -matrix.column_step);
}

INLINE sum_t conjugate_if(bool wanted, sum_t value) {
    return wanted ? conjugate(value) : value;
}

#if COMPLEX

#define ONE ((sum_t)(1, 0))

INLINE real_t largest_part(sum_t value) {
    return fmax(fabs(value.x), fabs(value.y));
}

/* Smith's way, which squares neither part. */
INLINE sum_t reciprocal(sum_t value) {
    bool is_flat = fabs(value.x) >= fabs(value.y);
    real_t larger = is_flat ? value.x : value.y;
    real_t smaller = is_flat ? value.y : value.x;
    real_t ratio = smaller / larger;
    real_t inverse = 1 / (smaller * ratio + larger);

    value.x = is_flat ? inverse : ratio * inverse;
    value.y = is_flat ? -ratio * inverse : -inverse;
    return value;
}

#else

#define ONE ((sum_t)1)

INLINE real_t largest_part(sum_t value) {
    return fabs(value);
}

INLINE sum_t reciprocal(sum_t value) {
    return 1 / value;
}

#endif

/* Dividing by a diagonal element is multiplying by `*scale` and then by `*inverse`. The scale is a
 * power of two that keeps the inverse of a huge or tiny element in range, and it takes a numerator
 * out of range only if the quotient is. */
INLINE void read_pivot(view a, long row, bool is_one, bool conjugates, real_t *scale,
                       sum_t *inverse) {
    *scale = 1;
    *inverse = ONE;
    if (is_one) return;

    sum_t pivot = conjugate_if(conjugates, *element(a, row, row));
    real_t magnitude = largest_part(pivot);
    *scale = magnitude > 0x1p100f ? 0x1p-64f : magnitude < 0x1p-100f ? 0x1p64f : 1;
    *inverse = reciprocal(pivot * *scale);
}

INLINE sum_t divided(sum_t value, real_t scale, sum_t inverse) {
    return scaled(inverse, value * scale);
}

/* One work-item's copy of some rows of some columns. */
INLINE void carry(view x, view b, long top, long bottom, long left, long right) {
    if (is_column_major(x) || right - left == 1) {
        for (long column = left; column < right; column++) {
            for (long row = top; row < bottom; row++)
                *element(x, row, column) = *element(b, row, column);
        }
        return;
    }
    for (long row = top; row < bottom; row++) {
        for (long column = left; column < right; column++)
            *element(x, row, column) = *element(b, row, column);
    }
}
