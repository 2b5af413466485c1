/* What the kernels of the Haar transform share.
 *
 * A pass does some levels, between a signal on one side and, on the other, its details and its
 * approximation. The details of level n start at position length / 2^n of their array. A tile has
 * some slabs, a span of positions and a strip of columns, each a power of two, and needs no other
 * tile. ROWS says that there is only one column. */

#if HAS_F64
#define ROOT_HALF ((real_t)0.70710678118654752440)
#else
#define ROOT_HALF 0.70710678118654752440f
#endif

typedef struct pass {
    slabs signal;
    slabs details;
    slabs coarse;
    long slab_count;
    long length;
    long columns;
    int column_bits;
    int span_bits;
    int levels;
} pass;

#define PASS                                                                                       \
    SLABS(signal), SLABS(details), SLABS(coarse), long slab_count, long length, long columns,      \
        int column_bits, int span_bits, int levels
#define THE_PASS                                                                                   \
    {                                                                                              \
        SLABS_OF(signal), SLABS_OF(details), SLABS_OF(coarse), slab_count, length, columns,        \
            ROWS ? 0 : column_bits, span_bits, levels                                              \
    }

/* Where a tile starts. */
typedef struct corner {
    long slab;
    long position;
    long column;
} corner;

/* Neighbouring tiles are neighbours in memory. */
INLINE corner corner_of(const pass *work, uint tile, int tile_bits) {
    uint strips = ROWS ? 1 : (work->columns + LOW_BITS(work->column_bits)) >> work->column_bits;
    uint spans = (work->length + LOW_BITS(work->span_bits)) >> work->span_bits;
    uint band = tile / strips;
    uint stack = band / spans;
    corner start = {(long)stack << (tile_bits - work->span_bits - work->column_bits),
                    (long)(band - stack * spans) << work->span_bits,
                    (long)(tile - band * strips) << work->column_bits};

    return start;
}
