/* Copies a block of a factor into local memory, as sum_t, whatever its strides.
 *
 * The host defines LANES, the reals in a vector, and TILE_VECTORS, the vectors in a tile's row. A
 * complex element is two reals side by side. */

#define ROLLED _Pragma("nounroll")

#define PARTS (1 + COMPLEX)
#define PER_VECTOR (LANES / PARTS)
#define TILE_COLUMNS (TILE_VECTORS * PER_VECTOR)

/* How many runs ahead of the one being copied memory is asked for. */
#define AHEAD 8

#if LANES == 1
typedef real_t vector_t;
#define LOAD_VECTOR(at) (*(at))
#define STORE_VECTOR(value, at) (*(at) = (value))
#define LOAD_HALVES(at) vload_half(0, (global const half *)(at))
#define STORE_HALVES(value, at) vstore_half_rte(value, 0, (global half *)(at))
#else
typedef PASTE(real_t, LANES) vector_t;
#define LOAD_VECTOR(at) PASTE(vload, LANES)(0, at)
#define STORE_VECTOR(value, at) PASTE(vstore, LANES)(value, 0, at)
#define LOAD_HALVES(at) PASTE(vload_half, LANES)(0, (global const half *)(at))
#define STORE_HALVES(value, at)                                                                    \
    PASTE(PASTE(vstore_half, LANES), _rte)(value, 0, (global half *)(at))
#endif

/* Element i of line j is read from first[j * line_step + i * step]. */
typedef struct source {
    global const factor_t *first;
    long line_step, step;
    long lines, length;
} source;

/* Lines are cut into pieces of TILE_COLUMNS elements. Steps count reals. */
typedef struct packing {
    local real_t *first;
    long line_step, piece_step;
} packing;

/* A prefetch never faults, so any address will do. */
INLINE void expect(global const void *at) {
#if FAST_PATHS && (defined(__x86_64__) || defined(__aarch64__))
    __builtin_prefetch((const void *)(size_t)at, 0, 3);
#endif
}

INLINE local real_t *place_of(packing to, long line, ulong i) {
    return to.first + line * to.line_step + i / TILE_COLUMNS * to.piece_step +
           i % TILE_COLUMNS * PARTS;
}

INLINE vector_t read_factors(global const factor_t *at) {
#if HALF_FACTORS
    return LOAD_HALVES(at);
#else
    return LOAD_VECTOR((global const real_t *)at);
#endif
}

INLINE void pack_element(local real_t *to, global const factor_t *from) {
#if COMPLEX
    vstore2(read_factor(from), 0, to);
#else
    *to = read_factor(from);
#endif
}

/* The lines from `first_line` on, each from element `start` on. */
INLINE void pack_elements(packing to, source from, long first_line, long start) {
    for (long i = start; i < from.length; i++) {
        local real_t *place = place_of(to, 0, i);

        ROLLED for (long line = first_line; line < from.lines; line++) pack_element(
            place + line * to.line_step, from.first + line * from.line_step + i * from.step);
    }
}

/* For step = 1. */
INLINE void pack_along(packing to, source from, long length) {
    for (long line = 0; line < from.lines; line++) {
        global const factor_t *run = from.first + line * from.line_step;

        ROLLED for (long i = 0; i < length; i += PER_VECTOR) {
            expect(run + AHEAD * from.line_step + i);
            *(local vector_t *)place_of(to, line, i) = read_factors(run + i);
        }
    }
}

#if LANES > 1 && !COMPLEX

typedef PASTE(real_t, 4) quad_t;

INLINE quad_t read_quad(global const factor_t *at) {
#if HALF_FACTORS
    return vload_half4(0, (global const half *)at);
#else
    return vload4(0, at);
#endif
}

/* Four elements of four lines. */
INLINE void pack_square(local real_t *to, long line_step, global const factor_t *from, long step) {
    quad_t p = read_quad(from);
    quad_t q = read_quad(from + step);
    quad_t r = read_quad(from + 2 * step);
    quad_t s = read_quad(from + 3 * step);
    quad_t low[] = {(quad_t)(p.x, q.x, p.y, q.y), (quad_t)(r.x, s.x, r.y, s.y)};
    quad_t high[] = {(quad_t)(p.z, q.z, p.w, q.w), (quad_t)(r.z, s.z, r.w, s.w)};

    vstore4((quad_t)(low[0].lo, low[1].lo), 0, to);
    vstore4((quad_t)(low[0].hi, low[1].hi), 0, to + line_step);
    vstore4((quad_t)(high[0].lo, high[1].lo), 0, to + 2 * line_step);
    vstore4((quad_t)(high[0].hi, high[1].hi), 0, to + 3 * line_step);
}

INLINE void pack_side(local real_t *to, global const factor_t *from) {
    vstore4(read_quad(from), 0, to);
}

#define SIDE 4

#else

INLINE void pack_square(local real_t *to, long line_step, global const factor_t *from, long step) {
    pack_element(to, from);
}

#define pack_side pack_element
#define SIDE 1

#endif

/* For step = 1: what is left after the last whole vector. */
INLINE void pack_sides(packing to, source from, long start, long stop) {
    for (long i = start; i < stop; i += SIDE) {
        local real_t *place = place_of(to, 0, i);

        ROLLED for (long line = 0; line < from.lines; line++)
            pack_side(place + line * to.line_step, from.first + line * from.line_step + i);
    }
}

/* For line_step = 1. */
INLINE void pack_across(packing to, source from, long lines, long length) {
    for (long i = 0; i < length; i += SIDE) {
        global const factor_t *run = from.first + i * from.step;
        local real_t *place = place_of(to, 0, i);

        ROLLED for (long line = 0; line < lines; line += SIDE) {
            expect(run + (AHEAD + (ulong)line / SIDE % SIDE) * from.step + line);
            pack_square(place + line * to.line_step, to.line_step, run + line, from.step);
        }
    }
}

static __attribute__((noinline)) void pack(packing to, source from) {
    long packed = 0;

    if (from.step == 1) {
        long in_vectors = from.length & -PER_VECTOR;

        packed = max(in_vectors, from.length & -SIDE);
        if (in_vectors) pack_along(to, from, in_vectors);
        pack_sides(to, from, in_vectors, packed);
    } else if (from.line_step == 1) {
        source rest = from;
        long lines = from.lines & -SIDE;

        packed = rest.length = from.length & -SIDE;
        pack_across(to, from, lines, packed);
        if (lines < from.lines) pack_elements(to, rest, lines, 0);
    }
    pack_elements(to, from, 0, packed);
}
