/* The engine for NVIDIA's tensor cores, from compute capability 8.0: f16, tf32, f64 and c128.
 * A warp multiplies 16 rows by 8 columns by STEP terms in one instruction. */

/* For every 8 lines a lane holds HALVES operands: one for the step's terms, or one for each half of
 * them. */
#if FACTOR_BYTES < 8
typedef uint operand_t;
#define STEP (32 / FACTOR_BYTES)
#define HALVES 2
#else
typedef sum_t operand_t;
#define STEP 4
#define HALVES 1
#endif

typedef struct fragment {
    operand_t a[SUM_ROWS][HALVES], b[SUM_COLUMNS / 2][HALVES];
} fragment;

#if HALF_FACTORS

#define READ_SQUARES(how, first, second, third, fourth)                                            \
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];"     \
                     : "=r"(first), "=r"(second), "=r"(third), "=r"(fourth)                        \
                     : "r"(address)                                                                \
                     : "memory")

/* 16 lines are read as four squares of 8 by 8, in the order that the multiplication wants its
 * registers in. Each lane gives the address of one row of one square. */
INLINE int lane_spot(int side, int line) {
    int lower = LANE / 8 % 2 * 8;
    int upper = LANE / 16 * 8;

    return spot_of(side, line + (side == B ? upper : lower) + (OF(side, ALONG) ? LANE % 8 : 0),
                   (side == B ? lower : upper) + (OF(side, ALONG) ? 0 : LANE % 8));
}

INLINE void read_lines(operand_t (*into)[HALVES], int side, local const staged_t *panel, int first,
                       int line, int term) {
    uint address = (size_t)MOVED(panel, first, spot_of(side, line, term));
    bool of_b = side == B;

    if (OF(side, ALONG))
        READ_SQUARES("", into[0][0], into[!of_b][of_b], into[of_b][!of_b], into[1][1]);
    else READ_SQUARES(".trans", into[0][0], into[!of_b][of_b], into[of_b][!of_b], into[1][1]);
}

#else

INLINE operand_t as_operand(staged_t element, bool conjugated) {
#if FACTOR_BYTES == 4
    uint rounded;
#if PTX >= 90
    __asm__("cvt.rn.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(element));
#else
    __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(element));
#endif
    return rounded;
#else
    return conjugated ? conjugate(element) : element;
#endif
}

INLINE int lane_spot(int side, int line) {
    return spot_of(side, line + LANE / 4, LANE % 4);
}

INLINE void read_lines(operand_t (*into)[HALVES], int side, local const staged_t *panel, int first,
                       int line, int term) {
    UNROLLED for (int i = 0; i < 2 * HALVES; i++) {
        int by = spot_of(side, line + i % 2 * 8, term + i / 2 * 4);
        into[i % 2][i / 2] = as_operand(*MOVED(panel, first, by), OF(side, CONJUGATE));
    }
}

#endif

INLINE void read_fragment(fragment *into, local const staged_t *stage, int term) {
    local const staged_t *b = stage + ROOM(A_LINES, A_ALONG);

    UNROLLED for (int i = 0; i < GREATEST(SUM_ROWS, SUM_COLUMNS / 2); i += 2) {
        if (i < SUM_ROWS) read_lines(into->a + i, A, stage, lane_spot(A, WARP_ROW), 8 * i, term);
        if (i < SUM_COLUMNS / 2)
            read_lines(into->b + i, B, b, lane_spot(B, WARP_COLUMN), 8 * i, term);
    }
}

#define MMA(shape) "mma.sync.aligned." shape ".row.col."

#if FACTOR_BYTES < 8

#if HALF_FACTORS
#define INSTRUCTION MMA("m16n8k16") "f32.f16.f16.f32"
#else
#define INSTRUCTION MMA("m16n8k8") "f32.tf32.tf32.f32"
#endif

INLINE void multiply_block(float *top, float *bottom, const uint (*a)[2], const uint *b) {
    __asm__(INSTRUCTION " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(top[0]), "+f"(top[1]), "+f"(bottom[0]), "+f"(bottom[1])
            : "r"(a[0][0]), "r"(a[1][0]), "r"(a[0][1]), "r"(a[1][1]), "r"(b[0]), "r"(b[1]));
}

#else

INLINE void multiply_reals(double *sums, double top, double bottom, double b) {
#if PTX >= 90
    __asm__(MMA("m16n8k4") "f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
            : "d"(top), "d"(bottom), "d"(b));
#else
    UNROLLED for (int i = 0; i < 4; i += 2) {
        __asm__(MMA("m8n8k4") "f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+d"(sums[i]), "+d"(sums[i + 1])
                : "d"(i ? bottom : top), "d"(b));
    }
#endif
}

INLINE void multiply_block(sum_t *top, sum_t *bottom, const sum_t (*a)[HALVES], const sum_t *b) {
#if COMPLEX
    double x[] = {top[0].x, top[1].x, bottom[0].x, bottom[1].x};
    double y[] = {top[0].y, top[1].y, bottom[0].y, bottom[1].y};

    multiply_reals(x, a[0][0].x, a[1][0].x, b[0].x);
    multiply_reals(y, a[0][0].x, a[1][0].x, b[0].y);
    multiply_reals(x, a[0][0].y, a[1][0].y, -b[0].y);
    multiply_reals(y, a[0][0].y, a[1][0].y, b[0].x);
    UNROLLED for (int j = 0; j < 2; j++) {
        top[j] = (sum_t)(x[j], y[j]);
        bottom[j] = (sum_t)(x[j + 2], y[j + 2]);
    }
#else
    double sums[] = {top[0], top[1], bottom[0], bottom[1]};

    multiply_reals(sums, a[0][0], a[1][0], b[0]);
    UNROLLED for (int j = 0; j < 2; j++) {
        top[j] = sums[j];
        bottom[j] = sums[j + 2];
    }
#endif
}

#endif

INLINE void accumulate(sum_t sums[SUM_ROWS][SUM_COLUMNS], const fragment *from) {
    UNROLLED for (int i = 0; i < SUM_ROWS; i += 2) {
        UNROLLED for (int j = 0; j < SUM_COLUMNS; j += 2)
            multiply_block(sums[i] + j, sums[i + 1] + j, from->a + i, from->b[j / 2]);
    }
}
