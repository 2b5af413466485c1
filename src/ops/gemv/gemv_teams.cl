/* A matrix times a vector, for GPUs.
 *
 * A team takes one segment of a band of ROWS rows, so each element of x that it reads serves them
 * all. Its lanes take the terms in turn, and each has STEPS steps' loads under way before it uses
 * any. Teams are numbered by member, segment and band.
 *
 * Where addresses allow, a load takes a pack of 16 bytes: TERMS terms of one row, or with
 * PACKS_ROWS one term of each row. Otherwise it takes one element, at any strides. Unless they
 * share a pack, a band's rows lie `bands` apart, so that neighbouring teams have neighbouring rows.
 */

#define LOADS (PACKS_ROWS ? 1 : ROWS)

INLINE sum_t widen(factor_t factor) {
#if HALF_FACTORS
    return vload_half(0, (const private half *)&factor);
#else
    return factor;
#endif
}

#if PACKS_ROWS || TERMS > 1

typedef uint4 a_load_t;
#define PART_OF_A unpack

INLINE sum_t unpack(uint4 pack, int index) {
    uint2 pair = index * FACTOR_BYTES < 8 ? pack.lo : pack.hi;
    uint word = index * FACTOR_BYTES & 4 ? pair.y : pair.x;

#if FACTOR_BYTES == 8
    return PASTE(as_, sum_t)(pair);
#elif FACTOR_BYTES == 4
    return as_float(word);
#else
    return widen(word >> index % 2 * 16);
#endif
}

#else

typedef factor_t a_load_t;
#define PART_OF_A(element, index) widen(element)

#endif

#if TERMS > 1
typedef uint4 x_load_t;
#define PART_OF_X unpack
#else
typedef factor_t x_load_t;
#define PART_OF_X(element, index) widen(element)
#endif

/* Where a lane stands in its rows and in x, and how far one step takes it. */
typedef struct {
    global const factor_t *a[LOADS];
    global const factor_t *x;
    long a_step;
    long x_step;
} cursor_t;

/* Takes STEPS steps of `stride` terms. Those that pass the `left` terms add zeros. */
INLINE void take_steps(cursor_t *at, int left, int stride, bool conjugates_x, sum_t *sums) {
    a_load_t a[STEPS][LOADS];
    x_load_t x[STEPS];

    UNROLLED for (int step = 0; step < STEPS; step++) {
        UNROLLED for (int i = 0; i < LOADS; i++) {
            a[step][i] = 0;
        }
        x[step] = 0;
        if (step * stride + TERMS > left) continue;

        UNROLLED for (int i = 0; i < LOADS; i++) {
            a[step][i] = *(global const a_load_t *)at->a[i];
            at->a[i] += at->a_step;
        }
        x[step] = *(global const x_load_t *)at->x;
        at->x += at->x_step;
    }

    /* Starting with the last keeps the compiler from waiting for one load before it issues more. */
    UNROLLED for (int step = STEPS - 1; step >= 0; step--) {
        UNROLLED for (int term = 0; term < TERMS; term++) {
            sum_t factor = conjugate_if(conjugates_x, PART_OF_X(x[step], term));

            UNROLLED for (int i = 0; i < ROWS; i++) {
                sum_t element = PART_OF_A(a[step][PACKS_ROWS ? 0 : i], PACKS_ROWS ? i : term);
                sums[i] = multiply_add(element, factor, sums[i]);
            }
        }
    }
}

/* Adds the part of a pack that ends the rows. */
INLINE void take_ends(const cursor_t *at, int count, bool conjugates_x, sum_t *sums) {
    _Pragma("nounroll") for (int k = 0; k < count; k++) {
        sum_t factor = conjugate_if(conjugates_x, read_factor(at->x + k));

        UNROLLED for (int i = 0; i < LOADS; i++) {
            sums[i] = multiply_add(read_factor(at->a[i] + k), factor, sums[i]);
        }
    }
}

KERNEL void multiply_by_teams(PRODUCT, long bands, TEAMS) {
    local sum_t room[ROWS * GROUP];
    team_t team = JOIN_TEAM;
    long member = team.number;
    long band = take_index(&member, bands);
    long segment = segments > 1 ? take_index(&member, segments) : 0;
    long top = PACKS_ROWS ? band * ROWS : band;
    long apart = PACKS_ROWS ? 1 : bands;
    long first = segment * span + team.lane * TERMS;
    long left = team.has_work ? min(depth, (segment + 1) * span) - first : 0;
    int stride = team.lanes * TERMS;
    int ends = left > 0 && (left & (stride - 1)) < TERMS ? left & (TERMS - 1) : 0;
    sum_t sums[ROWS];
    cursor_t at;

    /* A row past the end reads the one before again, and is not delivered. */
    at.a[0] = MEMBER(factor_t, a, member) + top * a_row_step + first * a_column_step;
    UNROLLED for (int i = 1; i < LOADS; i++) {
        at.a[i] = at.a[i - 1] + (top + i * apart < rows ? apart * a_row_step : 0);
    }
    at.x = MEMBER(factor_t, x, member) + first * x_row_step;
    at.a_step = stride * (TERMS > 1 ? 1 : a_column_step);
    at.x_step = stride * (TERMS > 1 ? 1 : x_row_step);
    UNROLLED for (int i = 0; i < ROWS; i++) {
        sums[i] = 0;
    }

    _Pragma("nounroll") for (; left > 0; left -= STEPS * stride) {
        take_steps(&at, min(left, (long)INT_MAX), stride, conjugates_x, sums);
    }
    if (TERMS > 1 && ends) take_ends(&at, ends, conjugates_x, sums);

    if (!add_over_team(team, sums, ROWS, room)) return;
    UNROLLED for (int i = 0; i < ROWS; i++) {
        long row = top + i * apart;
        if (row < rows) DELIVER(member, segment, row, sums[i]);
    }
}
