/* Multiplies a few packed rows of A by a strip of B, with the sums in registers.
 *
 * A tile is REAL_ROWS rows of TILE_VECTORS vectors. Each step loads a row of the strip, and adds it
 * to each row of the tile, times one real of A. The real and imaginary parts of a complex row of A
 * count as two rows, so the loop is the same for every type. The two are joined at the end, where
 * conjugates are only signs. */

#define TILE_ROWS (REAL_ROWS / PARTS)

/* A wide tile's step is long enough as it is, and several at once would spill. */
#if TILE_VECTORS > 2
#define STEPS ROLLED
#else
#define STEPS _Pragma("unroll 4")
#endif

/* How sums become results. */
typedef struct finish {
    long row_step, column_step;
    sum_t alpha, beta;
    real_t a_sign, b_sign; /* -1 for a conjugate */
    bool resumes, pauses;  /* sums come from, or go to, `kept` */
} finish;

typedef struct tile {
    local const real_t *a;
    local const vector_t *b;
    global result_t *c;
    local vector_t *kept;
    long pitch; /* of A's rows, in reals */
    long rows, columns, depth;
} tile;

#if COMPLEX

INLINE vector_t paired(real_t even, real_t odd) {
    vector_t pairs = even;

    pairs.odd = odd;
    return pairs;
}

INLINE vector_t swapped(vector_t pairs) {
    vector_t other = pairs;

    other.even = pairs.odd;
    other.odd = pairs.even;
    return other;
}

INLINE vector_t joined(vector_t sums[][TILE_VECTORS], int row, int v, const finish *how) {
    return sums[2 * row][v] * paired(1, how->b_sign) +
           swapped(sums[2 * row + 1][v]) * paired(-how->a_sign * how->b_sign, how->a_sign);
}

INLINE vector_t scaled_vector(sum_t factor, vector_t values) {
    vector_t plain = values * factor.x;
    return factor.y == 0 ? plain : swapped(values) * paired(-factor.y, factor.y) + plain;
}

#define SUM_AT(reals, i) vload2(i, reals)
#define ONE ((sum_t)(1, 0))

#else

INLINE vector_t joined(vector_t sums[][TILE_VECTORS], int row, int v, const finish *how) {
    return sums[row][v];
}

INLINE vector_t scaled_vector(sum_t factor, vector_t values) {
    return values * factor;
}

#define SUM_AT(reals, i) (reals)[i]
#define ONE 1

#endif

INLINE void update_results(global result_t *at, sum_t alpha, vector_t sums, sum_t beta) {
    vector_t values = scaled_vector(alpha, sums);

#if HALF_RESULT
    if (!is_zero(beta)) values += scaled_vector(beta, LOAD_HALVES(at));
    STORE_HALVES(values, at);
#else
    if (!is_zero(beta)) values += scaled_vector(beta, LOAD_VECTOR((global real_t *)at));
    STORE_VECTOR(values, (global real_t *)at);
#endif
}

/* For a tile at the edge, or one whose rows have gaps. */
static __attribute__((noinline)) void write_spilled(global result_t *c, const real_t *spilled,
                                                    long rows, long columns, const finish *shared) {
    finish how = *shared;
    long in_vectors = how.column_step == 1 ? columns & -PER_VECTOR : 0;

    for (long i = 0; i < in_vectors; i += PER_VECTOR) {
        ROLLED for (long row = 0; row < rows; row++) {
            update_results(c + row * how.row_step + i, how.alpha,
                           LOAD_VECTOR(spilled + (row * TILE_COLUMNS + i) * PARTS), how.beta);
        }
    }
    for (long i = in_vectors; i < columns; i++) {
        ROLLED for (long row = 0; row < rows; row++) {
            update_result(c + row * how.row_step + i * how.column_step, how.alpha,
                          SUM_AT(spilled, row * TILE_COLUMNS + i), how.beta);
        }
    }
}

/* The end of each line of the cache is asked for, since the tile before has brought the start. */
INLINE void expect_results(tile t, const finish *how) {
    if (how->column_step != 1) {
        ROLLED for (long i = 0; i < t.columns; i++)
            expect(t.c + (t.rows - 1) * how->row_step + i * how->column_step);
        return;
    }
    UNROLLED for (int row = 0; row < TILE_ROWS; row++) {
        UNROLLED for (int i = TILE_COLUMNS - 1; i >= 0; i -= 64 / (int)sizeof(result_t))
            expect(t.c + row * how->row_step + i);
    }
}

#define EACH_SUM(rows, vectors)                                                                    \
    UNROLLED for (int row = 0; row < (rows); row++)                                                \
        UNROLLED for (int v = 0; v < TILE_VECTORS; v++) if (v < (vectors))

INLINE void write_tile(tile t, vector_t sums[][TILE_VECTORS], int vectors, const finish *shared) {
    finish how = *shared;
    real_t spilled[TILE_ROWS * TILE_VECTORS * LANES];

    if (vectors == TILE_VECTORS && t.rows == TILE_ROWS && t.columns == TILE_COLUMNS &&
        how.column_step == 1) {
        EACH_SUM(TILE_ROWS, vectors) {
            update_results(t.c + row * how.row_step + v * PER_VECTOR, how.alpha,
                           joined(sums, row, v, &how), how.beta);
        }
        return;
    }
    EACH_SUM(TILE_ROWS, vectors) {
        STORE_VECTOR(joined(sums, row, v, &how), spilled + (row * TILE_VECTORS + v) * LANES);
    }
    write_spilled(t.c, spilled, t.rows, t.columns, shared);
}

/* `vectors` is a constant. Rows past the edge repeat the last one, and are not written. */
INLINE void multiply_vectors(tile t, int vectors, const finish *how) {
    vector_t sums[REAL_ROWS][TILE_VECTORS];
    local const real_t *a[REAL_ROWS];

    UNROLLED for (int row = 0; row < REAL_ROWS; row++) {
        a[row] = t.a + min((long)row / PARTS, t.rows - 1) * t.pitch + row % PARTS;
    }
    EACH_SUM(REAL_ROWS, vectors) {
        sums[row][v] = HALF_RESULT && how->resumes ? t.kept[row * TILE_VECTORS + v] : 0;
    }

    STEPS for (long k = 0; k < t.depth; k++) {
        EACH_SUM(REAL_ROWS, vectors) {
            sums[row][v] = a[row][k * PARTS] * t.b[k * TILE_VECTORS + v] + sums[row][v];
        }
    }

    if (HALF_RESULT && how->pauses) {
        EACH_SUM(REAL_ROWS, vectors) {
            t.kept[row * TILE_VECTORS + v] = sums[row][v];
        }
    } else {
        write_tile(t, sums, vectors, how);
    }
}

/* A strip that is at least a vector short goes one vector at a time. */
INLINE void multiply_tile(tile t, const finish *how) {
    expect_results(t, how);
    if (t.columns > TILE_COLUMNS - PER_VECTOR) {
        multiply_vectors(t, TILE_VECTORS, how);
        return;
    }
    ROLLED for (long left = t.columns; left > 0; left -= PER_VECTOR) {
        t.columns = min(left, (long)PER_VECTOR);
        multiply_vectors(t, 1, how);
        t.b++;
        t.kept++;
        t.c += PER_VECTOR * how->column_step;
    }
}
