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

#define WIDTH (PACKS_ROWS ? ROWS : TERMS)
#define LOADS (PACKS_ROWS ? 1 : ROWS)

#if WIDTH > 1
typedef uint4 bits_t;
#else
typedef factor_t bits_t;
#endif

#if TERMS > 1
typedef uint4 x_bits_t;
#else
typedef factor_t x_bits_t;
#endif

typedef union {
    bits_t bits;
    factor_t parts[WIDTH];
} pack_t;

typedef union {
    x_bits_t bits;
    factor_t parts[TERMS];
} x_pack_t;

INLINE sum_t widen(factor_t factor) {
#if HALF_FACTORS
    return vload_half(0, (const private half *)&factor);
#else
    return factor;
#endif
}

/* Where a lane stands in its rows and in x, and how far one step takes it. */
typedef struct {
    global const factor_t *a[LOADS];
    global const factor_t *x;
    long a_step;
    long x_step;
} cursor_t;

/* Takes the first `count` of STEPS steps. The rest add zeros. */
INLINE void take_steps(cursor_t *at, int count, bool conjugates_x, sum_t *sums) {
    pack_t a[STEPS][LOADS];
    x_pack_t x[STEPS];

    UNROLLED for (int step = 0; step < STEPS; step++) {
        UNROLLED for (int i = 0; i < LOADS; i++) {
            a[step][i].bits = step < count ? *(global const bits_t *)at->a[i] : (bits_t)0;
            at->a[i] += at->a_step;
        }
        x[step].bits = step < count ? *(global const x_bits_t *)at->x : (x_bits_t)0;
        at->x += at->x_step;
    }
    UNROLLED for (int step = 0; step < STEPS; step++) {
        UNROLLED for (int term = 0; term < TERMS; term++) {
            sum_t factor = conjugate_if(conjugates_x, widen(x[step].parts[term]));

            UNROLLED for (int i = 0; i < ROWS; i++) {
                factor_t element = a[step][PACKS_ROWS ? 0 : i].parts[PACKS_ROWS ? i : term];
                sums[i] = multiply_add(widen(element), factor, sums[i]);
            }
        }
    }
}

INLINE long row_of(long band, long bands, int index) {
    return PACKS_ROWS ? band * ROWS + index : band + index * bands;
}

KERNEL void multiply_by_teams(PRODUCT, long bands, TEAMS) {
    local sum_t room[ROWS * GROUP];
    team_t team = JOIN_TEAM;
    long member = team.number;
    long band = take_index(&member, bands);
    long segment = segments > 1 ? take_index(&member, segments) : 0;
    long first = segment * span + team.lane * TERMS;
    int stride = team.lanes * TERMS;
    long left = team.has_work ? min(depth, (segment + 1) * span) - first : 0;
    sum_t sums[ROWS];
    cursor_t at;

    /* A row past the end reads the last one again, and is not delivered. */
    UNROLLED for (int i = 0; i < LOADS; i++) {
        at.a[i] = MEMBER(factor_t, a, member) + min(row_of(band, bands, i), rows - 1) * a_row_step +
                  first * a_column_step;
    }
    at.x = MEMBER(factor_t, x, member) + first * x_row_step;
    at.a_step = stride * a_column_step;
    at.x_step = stride * x_row_step;
    UNROLLED for (int i = 0; i < ROWS; i++) {
        sums[i] = 0;
    }

    for (; left >= (STEPS - 1) * stride + TERMS; left -= STEPS * stride)
        take_steps(&at, STEPS, conjugates_x, sums);
    if (left > 0) {
        int count = 0;
        UNROLLED for (int step = 0; step < STEPS - 1; step++) {
            count += (int)left >= step * stride + TERMS;
        }
        take_steps(&at, count, conjugates_x, sums);

#if TERMS > 1
        /* One lane may be left with part of a pack. */
        int back = (STEPS - count) * stride;
        for (int k = 0; k < (int)left - count * stride; k++) {
            sum_t factor = conjugate_if(conjugates_x, read_factor(at.x - back + k));
            UNROLLED for (int i = 0; i < ROWS; i++) {
                sums[i] = multiply_add(read_factor(at.a[i] - back + k), factor, sums[i]);
            }
        }
#endif
    }

    if (!add_over_team(team, sums, ROWS, room)) return;
    UNROLLED for (int i = 0; i < ROWS; i++) {
        long row = row_of(band, bands, i);
        if (row < rows) DELIVER(member, segment, row, sums[i]);
    }
}
