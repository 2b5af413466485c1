/* Brings the factors of a tile into local memory, a stage of DEPTH terms at a time.
 *
 * Both factors are seen as lines of terms: the rows of a, and the columns of b. Neighbouring
 * work-items copy neighbouring elements, which is along a line where A_ALONG or B_ALONG is set, and
 * across the lines otherwise. A_UNIT elements go at once: one, or 16 bytes of them. A_DENSE says
 * that they lie side by side. What is outside a matrix arrives as zeros.
 *
 * With ASYNC the copies go straight to local memory. Otherwise they wait in registers while the
 * arithmetic hides their latency. The engine gives staged_t, ROOM(), spot_of() and MOVED(). */

/* A stage is a grid of copies, INNER by OUTER, over which the group is laid ACROSS by DOWN. */
#define INNER(side) ((OF(side, ALONG) ? DEPTH : OF(side, LINES)) / OF(side, UNIT))
#define OUTER(side) (OF(side, ALONG) ? OF(side, LINES) : DEPTH)
#define WIDEST(side) GREATEST(OF(side, ALONG) || OF(side, UNIT) > 1 ? 8 : 32, GROUP / OUTER(side))
#define ACROSS(side) LEAST(LEAST(INNER(side), GROUP), WIDEST(side))
#define DOWN(side) (GROUP / ACROSS(side))
#define COPIES(side) GREATEST(1, INNER(side) * OUTER(side) / GROUP)
#define MOST_COPIES GREATEST(COPIES(A), COPIES(B))

#define STAGE_ROOM (ROOM(A_LINES, A_ALONG) + ROOM(B_LINES, B_ALONG))

/* One work-item's view of a factor. */
typedef struct feed {
    global const char *next;
    long inner_step, outer_step; /* in bytes */
    int inner, outer;            /* where its first copy lies in the grid, in elements */
    int spot;                    /* and in a stage */
    int lines;                   /* of the tile, that are inside the matrix */
#if !ASYNC
    staged_t singles[MOST_COPIES];
    uint4 units[MOST_COPIES];
#endif
} feed;

INLINE int grid_spot(int side, int inner, int outer) {
    return spot_of(side, OF(side, ALONG) ? outer : inner, OF(side, ALONG) ? inner : outer);
}

INLINE void feed_begin(feed *from, int side, global const factor_t *first, long lines,
                       long line_step, long term_step) {
    from->inner_step = FACTOR_BYTES * (OF(side, DENSE)   ? 1
                                       : OF(side, ALONG) ? term_step
                                                         : line_step);
    from->outer_step = FACTOR_BYTES * (OF(side, ALONG) ? line_step : term_step);
    from->inner = (uint)ITEM % ACROSS(side) * OF(side, UNIT);
    from->outer = (uint)ITEM / ACROSS(side);
    from->spot =
        (side == A ? 0 : ROOM(A_LINES, A_ALONG)) + grid_spot(side, from->inner, from->outer);
    from->lines = (int)min(lines, (long)OF(side, LINES));
    from->next = (global const char *)first + from->inner * from->inner_step +
                 from->outer * from->outer_step;
}

INLINE int inner_of(int side, int copy) {
    return copy % (INNER(side) / ACROSS(side)) * ACROSS(side) * OF(side, UNIT);
}

INLINE int outer_of(int side, int copy) {
    return copy / (INNER(side) / ACROSS(side)) * DOWN(side);
}

/* A small stage has fewer copies than the group has work-items. */
INLINE bool takes_part(const feed *from, int side) {
    return DOWN(side) <= OUTER(side) || from->outer < OUTER(side);
}

INLINE local staged_t *target_of(const feed *from, int side, local staged_t *stage, int copy) {
    return MOVED(stage, from->spot, grid_spot(side, inner_of(side, copy), outer_of(side, copy)));
}

#if ASYNC

#define COPY_ASYNC(how, bytes)                                                                     \
    __asm__ volatile("{.reg .pred outside; setp.eq.u32 outside, %2, 0;"                            \
                     "cp.async." how " [%0], [%1], " #bytes ", outside;}" ::"r"((uint)(size_t)to), \
                     "l"(source), "r"((uint)inside)                                                \
                     : "memory")

INLINE void start_copy(feed *from, int side, int copy, local staged_t *to,
                       global const factor_t *source, bool inside) {
    if (OF(side, UNIT) * FACTOR_BYTES == 16) COPY_ASYNC("cg.shared.global.L2::128B", 16);
    else if (FACTOR_BYTES == 8) COPY_ASYNC("ca.shared.global.L2::128B", 8);
    else COPY_ASYNC("ca.shared.global.L2::128B", 4);
}

INLINE void end_copy(const feed *from, int side, int copy, local staged_t *to) {
}

/* Closes this stage's copies, and waits until only the latest `stages` are under way. */
#define CLOSE_STAGE() __asm__ volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT_STAGES(stages) __asm__ volatile("cp.async.wait_group %0;" ::"n"(stages) : "memory")

#else

INLINE uint4 read_unit(global const factor_t *source) {
#if HALF_FACTORS
    return as_uint4(vloada_half4(0, (global const half *)source));
#else
    return *(global const uint4 *)source;
#endif
}

INLINE void start_copy(feed *from, int side, int copy, local staged_t *to,
                       global const factor_t *source, bool inside) {
    if (OF(side, UNIT) == 1) from->singles[copy] = inside ? read_factor(source) : (sum_t)0;
    else from->units[copy] = inside ? read_unit(source) : (uint4)0;
}

INLINE void end_copy(const feed *from, int side, int copy, local staged_t *to) {
    if (OF(side, UNIT) == 1) *to = from->singles[copy];
    else *(local uint4 *)to = from->units[copy];
}

#define CLOSE_STAGE()
#define AWAIT_STAGES(stages)

#endif

INLINE void fetch_side(feed *from, int side, local staged_t *stage, int terms) {
    int inner_left = (OF(side, ALONG) ? terms : from->lines) - from->inner;
    int outer_left = (OF(side, ALONG) ? from->lines : terms) - from->outer;

    if (!takes_part(from, side)) return;
    UNROLLED for (int copy = 0; copy < COPIES(side); copy++) {
        int inner = inner_of(side, copy);
        int outer = outer_of(side, copy);

        start_copy(from, side, copy, target_of(from, side, stage, copy),
                   (global const factor_t *)(from->next + outer * from->outer_step +
                                             inner * from->inner_step),
                   inner < inner_left && outer < outer_left);
    }
    from->next += DEPTH * (OF(side, ALONG) ? from->inner_step : from->outer_step);
}

INLINE void land_side(const feed *from, int side, local staged_t *stage) {
    if (!takes_part(from, side)) return;
    UNROLLED for (int copy = 0; copy < COPIES(side); copy++)
        end_copy(from, side, copy, target_of(from, side, stage, copy));
}

typedef struct feeds {
    feed a, b;
    int terms_left;
} feeds;

/* Starts the copies of the next stage, which past the last term is all zeros. */
INLINE void fetch(feeds *from, local staged_t *stage) {
    fetch_side(&from->a, A, stage, from->terms_left);
    fetch_side(&from->b, B, stage, from->terms_left);
    from->terms_left -= DEPTH;
    CLOSE_STAGE();
}

INLINE void land(const feeds *from, local staged_t *stage) {
    land_side(&from->a, A, stage);
    land_side(&from->b, B, stage);
}

INLINE int stage_after(int stage) {
    return stage == (STAGES - 1) * STAGE_ROOM ? 0 : stage + STAGE_ROOM;
}
