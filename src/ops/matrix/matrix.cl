/* The elements of matrices, whatever their type.
 *
 * The host defines sum_t, which products are added in, and real_t, which is one part of that;
 * COMPLEX; FACTOR_BYTES; and HALF_FACTORS and HALF_RESULT, for what is stored as f16. */

/* What fy_job_matrix() passes. Steps count elements. */
#define MATRIX(name)                                                                               \
    ARRAY(name), long name##_batch_step, long name##_row_step, long name##_column_step

/* The first element of one matrix of the batch. */
#define MEMBER(type, name, index) (FIRST(type, name) + (index)*name##_batch_step)

/* The quotient, with the remainder left in `*position`. */
INLINE uint split(uint *position, uint length) {
    uint quotient = *position / length;

    *position -= quotient * length;
    return quotient;
}

#if HALF_FACTORS
typedef ushort factor_t;
#else
typedef sum_t factor_t;
#endif

#if HALF_RESULT
typedef ushort result_t;
#else
typedef sum_t result_t;
#endif

INLINE sum_t read_factor(global const factor_t *at) {
#if HALF_FACTORS
    return vload_half(0, (global const half *)at);
#else
    return *at;
#endif
}

INLINE sum_t read_result(global const result_t *at) {
#if HALF_RESULT
    return vload_half(0, (global const half *)at);
#else
    return *at;
#endif
}

INLINE void write_result(global result_t *at, sum_t value) {
#if HALF_RESULT
    vstore_half_rte(value, 0, (global half *)at);
#else
    *at = value;
#endif
}

/* Written as an expression, a product and sum is fused where the device can, and is never emulated
 * as fma() would be where it cannot. */
#if COMPLEX

INLINE sum_t conjugate(sum_t a) {
    a.y = -a.y;
    return a;
}

INLINE sum_t multiply_add(sum_t a, sum_t b, sum_t sum) {
    sum.x = a.x * b.x + sum.x;
    sum.x = -a.y * b.y + sum.x;
    sum.y = a.x * b.y + sum.y;
    sum.y = a.y * b.x + sum.y;
    return sum;
}

/* A real factor scales each part alone, so that an infinite part does not make the other NaN. */
INLINE sum_t scaled(sum_t factor, sum_t value) {
    return factor.y == 0 ? value * factor.x : multiply_add(factor, value, 0);
}

INLINE bool is_zero(sum_t a) {
    return a.x == 0 && a.y == 0;
}

#else

INLINE sum_t conjugate(sum_t a) {
    return a;
}

INLINE sum_t multiply_add(sum_t a, sum_t b, sum_t sum) {
    return a * b + sum;
}

INLINE sum_t scaled(sum_t factor, sum_t value) {
    return factor * value;
}

INLINE bool is_zero(sum_t a) {
    return a == 0;
}

#endif

/* *at = alpha * sum + beta * *at, which is not read if beta is zero. */
INLINE void update_result(global result_t *at, sum_t alpha, sum_t sum, sum_t beta) {
    sum_t value = scaled(alpha, sum);

    if (!is_zero(beta)) value += scaled(beta, read_result(at));
    write_result(at, value);
}
