/* One pass of a transform: what surrounds the body that VkFFT writes.
 *
 * A work-group takes a tile of LINES lines of LENGTH points. The body believes that it is the only
 * group, and that its tile is all there is. Its reads and writes have become load() and store(),
 * which find the points in the real arrays. So one program serves every batch, stride, offset,
 * direction and scale, and the steps around a transform cost no trip through memory.
 *
 * A point's `place` is its position in the whole transform, of which a pass may be one factor. */

/* As fy_fft_form. */
#define COMPLEX 0
#define REAL 1
#define HERMITIAN 2
#define HALVED 3
#define MIRRORED 4

/* What one step along an axis adds: to the byte offsets, the places, and the twiddles' exponent. */
typedef struct {
    long length, from, to, from_place, to_place, turn;
} axis_t;

/* The first axis runs along a line, and the second across a tile. Groups count through the second
 * and the rest. */
typedef struct {
    axis_t axes[MOST_AXES];
    long axis_count;
    long from_points, to_points;
    long from_pace, to_pace; /* bytes from one place to the next */
    long period;             /* of the twiddles */
    ulong period_phase;      /* 2^64 / period */
} geometry_t;

typedef struct {
    real_t from_sign, to_real_scale, to_imaginary_scale;
    real_t period_unit, from_unit, to_unit; /* 1 / period, and 1 / (2 * points) */
} factors_t;

typedef struct {
    global char *from, *to;
    global const complex_t *from_weights, *to_weights;
    local complex_t *spectrum;
    long from_place, to_place, turn;
    axis_t along, across;
    uint lines;
    long from_points, to_points, from_pace, to_pace, period;
    ulong phase; /* turn / period, in units of 2^-64 */
    factors_t factors;
} tile_t;

INLINE void advance(tile_t *tile, axis_t axis, long steps) {
    tile->from += steps * axis.from;
    tile->to += steps * axis.to;
    tile->from_place += steps * axis.from_place;
    tile->to_place += steps * axis.to_place;
    tile->turn += steps * axis.turn;
}

/* Takes the next digit of a group's number. The last one needs no division. */
INLINE uint take_digit(uint *number, uint base, bool is_last) {
    uint digit = *number;

    if (is_last) return digit;
    *number /= base;
    return digit - *number * base;
}

/* Among columns a work-item keeps to one line, and its tile is that line alone, or none. */
INLINE void find_tile(tile_t *tile, const geometry_t *geometry, uint item) {
    uint number = get_group_id(0);
    int count = geometry->axis_count;

    tile->along = geometry->axes[0];
    tile->across = geometry->axes[1];
    tile->from_points = geometry->from_points;
    tile->to_points = geometry->to_points;
    tile->from_pace = geometry->from_pace;
    tile->to_pace = geometry->to_pace;
    tile->period = geometry->period;
    tile->from_place = tile->to_place = tile->turn = 0;
#if HAS_NO_GAPS
    tile->along.from = FROM_FORM == REAL ? sizeof(real_t) : sizeof(complex_t);
    tile->along.to = TO_FORM == REAL ? sizeof(real_t) : sizeof(complex_t);
#endif

    uint tiles = ((ulong)tile->across.length + LINES - 1) / LINES;
    long first = (long)take_digit(&number, tiles, count == 2) * LINES;
    tile->lines = LINES > 1 ? min(tile->across.length - first, (long)LINES) : 1;
    if (HAS_COLUMNS) tile->lines = item % LINES < tile->lines;
    advance(tile, tile->across, first + (HAS_COLUMNS ? item % LINES : 0));
#if !ON_CPU
    UNROLLED
#endif
    for (int i = 2; i < MOST_AXES; i++) {
        if (i >= count) break;
        axis_t axis = geometry->axes[i];
        advance(tile, axis, take_digit(&number, axis.length, i + 1 == count));
    }
    tile->phase = tile->turn * geometry->period_phase;
}

INLINE uint line_of(uint index) {
    return LINES == 1 || HAS_COLUMNS ? 0 : index / PITCH;
}

INLINE uint point_of(uint index) {
    return LINES == 1 ? index : HAS_COLUMNS ? index / LINES : index % PITCH;
}

#define AT(address) (*(global complex_t *)(address))

/* A real sequence's even and odd elements, taken as the parts of complex ones, have a spectrum Z of
 * half the length. This turns Z at k and at -k into twice the real sequence's spectrum at k. With
 * the conjugate root it goes the other way. */
INLINE complex_t twist(complex_t here, complex_t mirror, complex_t root, real_t sign) {
    complex_t odd = times(complex_of(here.y + mirror.y, mirror.x - here.x), root);
    return complex_of(here.x + mirror.x + sign * odd.x, here.y - mirror.y + sign * odd.y);
}

INLINE complex_t fetch(const tile_t *tile, global char *address, long place) {
#if FROM_FORM == REAL
    return complex_of(*(global real_t *)address, 0);
#elif FROM_FORM == HERMITIAN
    long beyond = 2 * place - tile->from_points;
    complex_t z = AT(address - max(beyond, 0L) * tile->from_pace);
    return complex_of(z.x, !place || !beyond ? 0 : beyond > 0 ? -z.y : z.y);
#elif FROM_FORM == HALVED
    complex_t here = AT(address);
    complex_t mirror = AT(address + (tile->from_points - 2 * place) * tile->from_pace);
    complex_t root = root_of_unity(place, 2 * tile->from_points, tile->factors.from_unit);
    if (!place) here.y = mirror.y = 0;
    return twist(here, mirror, conjugate(root), -1);
#else
    return AT(address);
#endif
}

INLINE complex_t load(const tile_t *tile, uint index) {
    long line = line_of(index);
    long point = point_of(index);
    long place = tile->from_place + line * tile->across.from_place + point * tile->along.from_place;
    global char *address = tile->from + line * tile->across.from + point * tile->along.from;
    bool exists = line_of(index) < tile->lines && (!FROM_WEIGHTS || place < tile->from_points);
    complex_t z = complex_of(0, 0);
    complex_t weight = z;

    if (exists) {
        z = fetch(tile, address, place);
        if (FROM_WEIGHTS) weight = tile->from_weights[place];
    }
    z.y *= tile->factors.from_sign;
    return FROM_WEIGHTS ? times(z, weight) : z;
}

/* Writes a real sequence's spectrum at a place up to half of the points, and at its mirror image.
 */
INLINE void untwist(const tile_t *tile, global char *address, long place, complex_t here,
                    complex_t mirror) {
    complex_t root = root_of_unity(place, 2 * tile->to_points, tile->factors.to_unit);
    complex_t low = twist(here, mirror, root, 1);
    complex_t high = twist(here, mirror, root, -1);

    AT(address + (tile->to_points - 2 * place) * tile->to_pace) =
        complex_of(high.x / 2, place ? -high.y / 2 : 0);
    AT(address) = complex_of(low.x / 2, place ? low.y / 2 : 0);
}

/* A phase in fixed point wraps by itself into the half turns where native functions are good. */
INLINE complex_t twiddle(const tile_t *tile, long line, long point) {
#if NATIVE_ROOTS && HAS_COLUMNS
    int phase = (point * tile->phase) >> 32;
    float angle = phase * (-0x1p-30f * QUARTER_TURN);
    return complex_of(native_cos(angle), native_sin(angle));
#else
    long turn = tile->turn + line * tile->across.turn;
    return root_of_unity(point * turn, tile->period, tile->factors.period_unit);
#endif
}

/* NVIDIA's compiler would branch around each store of a column, and share no work among them. */
#define STORES_BY_PREDICATE                                                                        \
    (PTX && HAS_COLUMNS && NATIVE_ROOTS && TO_FORM == COMPLEX && !TO_WEIGHTS)

INLINE void store(const tile_t *tile, uint index, complex_t z) {
    long line = line_of(index);
    long point = point_of(index);
    long place = tile->to_place + line * tile->across.to_place + point * tile->along.to_place;
    global char *address = tile->to + line * tile->across.to + point * tile->along.to;

    bool exists = line_of(index) < tile->lines && (!TO_IS_SHORT || place < tile->to_points);

    if (!exists && !STORES_BY_PREDICATE) return;
#if TWIDDLES
    z = times(z, twiddle(tile, line, point));
#else
    if (TO_WEIGHTS) z = times(z, tile->to_weights[place]);
    z = complex_of(z.x * tile->factors.to_real_scale, z.y * tile->factors.to_imaginary_scale);
#endif

#if TO_FORM == REAL
    *(global real_t *)address = z.x;
#elif TO_FORM == HALVED
    tile->spectrum[line_of(index) * LENGTH + point_of(index)] = z;
#elif TO_FORM == MIRRORED
    long distance = place ? tile->to_points - 2 * place : 0;
    untwist(tile, address, place, z, AT(address + distance * tile->to_pace));
#elif STORES_BY_PREDICATE
    __asm__ volatile("{.reg .pred exists; setp.ne.u32 exists, %3, 0;"
                     "@exists st.global.v2.f32 [%0], {%1, %2};}" ::"l"(address),
                     "f"(z.x), "f"(z.y), "r"((uint)exists)
                     : "memory");
#else
    AT(address) = z;
#endif
}

INLINE void finish_tile(const tile_t *tile) {
#if TO_FORM == HALVED
    group_sync();
    for (uint pair = ITEM; pair < tile->lines * (LENGTH / 2 + 1); pair += GROUP) {
        uint line = LINES > 1 ? pair / (LENGTH / 2 + 1) : 0;
        uint place = pair - line * (LENGTH / 2 + 1);
        local const complex_t *z = tile->spectrum + line * LENGTH;
        untwist(tile, tile->to + line * tile->across.to + place * tile->along.to, place, z[place],
                z[place ? LENGTH - place : 0]);
    }
#endif
}

#if TO_FORM == HALVED
#define SPECTRUM                                                                                   \
    local complex_t spectrum[LINES * LENGTH];                                                      \
    tile.spectrum = spectrum
#else
#define SPECTRUM
#endif

/* Oclgrind cannot run a quotient beside the remainder of the same number. */
#if FRAGILE_VECTORS
#define BODY_INDEX volatile uint
#elif PTX && HAS_COLUMNS
#define BODY_INDEX int
#else
#define BODY_INDEX uint
#endif

/* Knowing a column's low bits, NVIDIA's compiler turns the sums in local indexes into ors, which no
 * address can absorb. That, and unsigned indexes, cost a seventh more instructions. */
INLINE int hidden(int column) {
#if PTX && HAS_COLUMNS
    __asm__("" : "+r"(column));
#endif
    return column;
}

/* NVIDIA's assembler ignores a limit on registers where a kernel states its group's size. */
#if LIMITS_REGISTERS && PTX
#define PASS_KERNEL kernel
#else
#define PASS_KERNEL KERNEL
#endif

#define BEGIN_PASS                                                                                 \
    PASS_KERNEL void transform(ARRAY(from), ARRAY(to), ARRAY(from_weights), ARRAY(to_weights),     \
                               global const complex_t *twiddleLUT, geometry_t geometry,            \
                               factors_t factors) {                                                \
        BODY_INDEX item = get_local_id(0) % GROUP;                                                 \
        BODY_INDEX item_x = hidden(item % ITEMS_X);                                                \
        BODY_INDEX item_y = item / ITEMS_X;                                                        \
        tile_t tile;                                                                               \
        SPECTRUM;                                                                                  \
        tile.from = FIRST(char, from);                                                             \
        tile.to = FIRST(char, to);                                                                 \
        tile.from_weights = FIRST(complex_t, from_weights);                                        \
        tile.to_weights = FIRST(complex_t, to_weights);                                            \
        tile.factors = factors;                                                                    \
        find_tile(&tile, &geometry, item);

#define END_PASS                                                                                   \
    finish_tile(&tile);                                                                            \
    }

/* The body's two-dimensional group is a flat one here. It asks for its other ids only to find its
 * tile and its column, which find_tile() has done. */
#define BODY_ID(axis) ((axis) == 0 ? item_x : (axis) == 1 ? item_y : 0)
#define BODY_ORIGIN(axis) 0

/* In place, a work-item overwrites what another has read. */
#define BODY_BARRIER(fence) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#if NATIVE_ROOTS
#define BODY_COS native_cos
#define BODY_SIN native_sin
#else
#define BODY_COS cos
#define BODY_SIN sin
#endif
