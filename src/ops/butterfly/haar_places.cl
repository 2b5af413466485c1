/* Where the elements of a GPU's tile of the Haar transform lie: in the signal, among the
 * coefficients, and in local memory. There a pair's sum takes the place of its first element and
 * its difference that of the second, so nothing moves between levels.
 *
 * Finding places can take as many instructions as a GPU has time for, so two common forms of tile
 * take short cuts. A STRETCH is of one long row, with whole vectors at every level. A PACKED tile
 * has whole rows of a power of two, with no gaps between them. */

#define TILE (1 << TILE_BITS)

/* Whether a vector's coefficients can be of several levels. */
#define MIXES_LEVELS (ROWS & (WIDTH > 1) & !STRETCH)

/* A gap after every 32 keeps strides of powers of two off one bank. It is a sum over the bits. */
INLINE int slot_of(int element) {
    return element + (element >> 5);
}

/* An element of the tile, counted from its corner. */
typedef struct place {
    int slab;
    int position;
    int column;
} place;

INLINE place place_of(const pass *work, int element) {
    place at = {STRETCH ? 0 : element >> (work->column_bits + work->span_bits),
                element >> work->column_bits & LOW_BITS(work->span_bits),
                element & LOW_BITS(work->column_bits)};
    return at;
}

/* How much of the tile is in the array. */
INLINE place extent_of(const pass *work, corner start) {
    place extent = {min(work->slab_count - start.slab, (long)TILE),
                    min(work->length - start.position, (long)TILE),
                    ROWS ? 1 : min(work->columns - start.column, (long)TILE)};
    return extent;
}

/* NULL for what is outside the array. */
INLINE global real_t *address_of(slabs array, corner start, place at, long position, bool is_in) {
    if (ROWS) array.position_stride = 1;
    array.first += start.slab * array.slab_stride + start.column;
    return is_in ? element_at(array, at.slab, position, at.column) : 0;
}

INLINE bool is_within(place at, place extent) {
    return at.slab < extent.slab && at.position < extent.position && at.column < extent.column;
}

/* For the two forms, whose elements are one run in the signal. */
INLINE bool is_in_run(const pass *work, corner start, int element) {
    place extent = extent_of(work, start);
    return element < (STRETCH ? extent.position : extent.slab << work->span_bits);
}

INLINE global real_t *run_at(const pass *work, slabs array, corner start, int element) {
    global real_t *first = array.first + start.slab * array.slab_stride + start.position;
    return is_in_run(work, start, element) ? first + element : 0;
}

INLINE global real_t *signal_at(const pass *work, corner start, int element) {
    place at = place_of(work, element);

    if (STRETCH | PACKED) return run_at(work, work->signal, start, element);
    return address_of(work->signal, start, at, start.position + at.position,
                      is_within(at, extent_of(work, start)));
}

/* Coefficients are numbered as if the span were a whole line. */
typedef struct coefficient {
    int level;
    bool is_coarse;
    int number;  /* within its level */
    int element; /* whose place in local memory it has */
} coefficient;

INLINE coefficient coefficient_of(const pass *work, int element) {
    int position = place_of(work, element).position;
    int level = work->span_bits - 31 + (int)clz(position);
    coefficient it = {min(level, work->levels), level > work->levels};

    it.number = position & LOW_BITS(work->span_bits - it.level);
    int source = (2 * it.number + !it.is_coarse) << (it.level - 1);
    it.element = element ^ (position ^ source) << work->column_bits;
    return it;
}

INLINE global real_t *coefficient_at(const pass *work, corner start, int element) {
    coefficient it = coefficient_of(work, element);
    place at = place_of(work, it.element);
    long position = (start.position + (it.is_coarse ? 0 : work->length)) >> it.level;

    if (PACKED) return run_at(work, work->details, start, element);
    return address_of(it.is_coarse ? work->coarse : work->details, start, at, position + it.number,
                      STRETCH ? is_in_run(work, start, it.element)
                              : is_within(at, extent_of(work, start)));
}

/* Whether a vector's coefficients are all of one level. */
INLINE bool is_one_band(const pass *work, int element) {
    return MIXES_LEVELS ? work->span_bits - coefficient_of(work, element).level >= WIDTH_BITS
                        : true;
}

/* Whether they are a vector in their array too, as they all are if the span is the line. */
INLINE bool is_one_vector(const pass *work, int element) {
    long count = work->length >> coefficient_of(work, element).level;

    if (PACKED | !MIXES_LEVELS) return true;
    return work->length == 1 << work->span_bits ||
           (is_one_band(work, element) && !(count & (WIDTH - 1)));
}

INLINE void find_slots(const pass *work, int element, int *slots) {
    coefficient it = coefficient_of(work, element);

    UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
        slots[lane] = slot_of(it.element + (ROWS ? lane << it.level : lane));
    }
    if (is_one_band(work, element)) return;
    UNROLLED for (int lane = 1; lane < WIDTH; lane++) {
        slots[lane] = slot_of(coefficient_of(work, element + lane).element);
    }
}

INLINE vector_t load_coefficients(const pass *work, corner start, int element) {
    global const real_t *from = coefficient_at(work, start, element);
    lanes value;

    if (is_one_vector(work, element)) return from ? load_vector(from) : 0;
    UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
        from = coefficient_at(work, start, element + lane);
        value.at[lane] = from ? *from : 0;
    }
    return value.all;
}

INLINE void store_coefficients(const pass *work, corner start, int element, lanes value) {
    global real_t *to = coefficient_at(work, start, element);

    if (is_one_vector(work, element)) {
        if (to) store_vector(to, value.all);
        return;
    }
    UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
        to = coefficient_at(work, start, element + lane);
        if (to) *to = value.at[lane];
    }
}
