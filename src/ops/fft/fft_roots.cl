/* Complex numbers, and roots of unity. The host defines real_t and complex_t. */

/* A driver that misjudges vectors which are set part by part gets a struct. */
#if FRAGILE_VECTORS
typedef struct {
    real_t x, y;
} parts_t;
#define float2 parts_t
#define double2 parts_t
#endif

INLINE complex_t complex_of(real_t x, real_t y) {
    complex_t z;
    z.x = x;
    z.y = y;
    return z;
}

INLINE complex_t conjugate(complex_t z) {
    return complex_of(z.x, -z.y);
}

INLINE complex_t times(complex_t a, complex_t b) {
    return complex_of(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

#if IS_DOUBLE
#define QUARTER_TURN M_PI_2
#define TAYLOR_TERMS 8
#else
#define QUARTER_TURN M_PI_2_F
#define TAYLOR_TERMS 5
#endif

/* exp(-2 pi i * part / whole), for 0 <= part <= whole; `unit` is 1 / whole. Whole quarter turns are
 * taken out in integers, so the error does not grow with the angle. */
INLINE complex_t root_of_unity(long part, long whole, real_t unit) {
#if NATIVE_ROOTS
    float angle = (float)(2 * part > whole ? whole - part : -part) * (4 * QUARTER_TURN * unit);
    return complex_of(native_cos(angle), native_sin(angle));
#else
    int quarters = (int)((real_t)part * (4 * unit) + 0.5f);
    real_t angle = (real_t)(quarters * whole - 4 * part) * unit * QUARTER_TURN;
    real_t square = angle * angle;
    real_t cosine = 1;
    real_t sine = 1;

    UNROLLED for (int n = 2 * TAYLOR_TERMS; n > 0; n -= 2) {
        cosine = 1 - square * ((real_t)1 / (n * (n - 1))) * cosine;
        sine = 1 - square * ((real_t)1 / (n * (n + 1))) * sine;
    }
    sine *= angle;

    real_t x = quarters & 1 ? sine : cosine;
    real_t y = quarters & 1 ? -cosine : sine;
    return complex_of(quarters & 2 ? -x : x, quarters & 2 ? -y : y);
#endif
}
