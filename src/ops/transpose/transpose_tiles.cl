/* Transposes a batch of matrices, one tile for each work-group.
 *
 * A block is SIDE rows of one unit. A work-item reads a block, transposes it in registers, and puts
 * its units in local memory in the output's order, from where the group writes whole rows. So both
 * sides of global memory see long runs, and every access moves a full unit. A CPU does the same
 * with one work-item and no barrier, and its tile stays in the first-level cache.
 *
 * A tile has BLOCKS blocks, 2^down_bits of them in each column, so thin matrices get thin tiles.
 * Tiles go down a band of `band` tiles before they move across. `rows` and `columns` count blocks.
 *
 * A CPU's large output is STREAMED, in lines of LINE_BYTES. */

#define ACROSS_BITS (BLOCK_BITS - down_bits)
#define BLOCKS (1 << BLOCK_BITS)

/* The blocks that a work-item reads before it uses the first. */
#define AT_ONCE (ON_CPU ? 1 : BLOCKS / GROUP < 16 / SIDE ? BLOCKS / GROUP : 16 / SIDE)

/* Each entry of the tile has at least a bank to itself. */
#if UNIT < 4 && !ON_CPU
typedef uint entry_t;
#else
typedef unit_t entry_t;
#endif

/* Exchanges the odd pieces of `upper` with the even ones of `lower`. */
INLINE void exchange(unit_t *upper, unit_t *lower, int piece_bytes) {
#if SIDE > 1
    unit_t a = *upper;
    unit_t b = *lower;
    if (piece_bytes < 4) {
        uint even = piece_bytes == 1 ? 0x00ff00ffu : 0x0000ffffu;
        uint bits = 8 * piece_bytes;
        *upper = (a & even) | (b << bits & ~even);
        *lower = (a >> bits & even) | (b & ~even);
        return;
    }
#if UNIT == 16
    *upper = piece_bytes == 4 ? (uint4)(a.x, b.x, a.z, b.z) : (uint4)(a.lo, b.lo);
    *lower = piece_bytes == 4 ? (uint4)(a.y, b.y, a.w, b.w) : (uint4)(a.hi, b.hi);
#endif
#endif
}

INLINE void transpose_block(unit_t *block) {
    UNROLLED for (int round = 0; round < 4; round++) {
        int distance = 1 << round;
        UNROLLED for (int row = 0; row < SIDE; row++) {
            if (row + distance < SIDE && !(row & distance))
                exchange(block + row, block + row + distance, distance * SIZE);
        }
    }
}

/* Neighbouring blocks of a row would meet in one bank, so each column of blocks is permuted. */
INLINE uint swizzled(uint index, uint block_column) {
    return ON_CPU ? index : index ^ (block_column & (128 / (uint)sizeof(entry_t) - 1));
}

INLINE bool is_whole(uint2 size) {
    return size.x * size.y == BLOCKS;
}

/* Positions in a tile are split into the work-item's part and the step's. They have no bits in
 * common, so each part's address is worked out once. */
INLINE void read_tile(local entry_t *tile, global const char *in, const matrices *all,
                      int down_bits, uint2 size) {
    uint mask = (1u << ACROSS_BITS) - 1;
    uint2 own = (uint2)((uint)ITEM & mask, (uint)ITEM >> ACROSS_BITS);
    uint end = size.y << ACROSS_BITS;

    in += own.y * SIDE * all->in_row + own.x * SIDE * all->in_column;
    for (uint first = 0; first < (ON_CPU ? end : BLOCKS); first += AT_ONCE * GROUP) {
        unit_t held[AT_ONCE][SIDE];
        UNROLLED for (int i = 0; i < AT_ONCE; i++) {
            uint2 step = (uint2)((first + i * GROUP) & mask, (first + i * GROUP) >> ACROSS_BITS);
            bool inside = is_whole(size) || (own.x + step.x < size.x && own.y + step.y < size.y);
            long at = step.y * SIDE * all->in_row + step.x * SIDE * all->in_column;
            UNROLLED for (int row = 0; row < SIDE; row++) {
                held[i][row] = inside ? load_unit(in + at + row * all->in_row) : (unit_t)0;
            }
        }
        UNROLLED for (int i = 0; i < AT_ONCE; i++) {
            uint x = own.x + ((first + i * GROUP) & mask);
            uint y = own.y + ((first + i * GROUP) >> ACROSS_BITS);
            transpose_block(held[i]);
            UNROLLED for (int row = 0; row < SIDE; row++) {
                tile[swizzled(((x * SIDE + row) << down_bits) + y, x)] = held[i][row];
            }
        }
    }
}

#if STREAMED
/* Whole lines go past the cache, which then need not read them first. */
INLINE void stream_row(global char *row, local const entry_t *units, uint count) {
    uint skew = -(size_t)row % LINE_BYTES;
    uint first = skew % UNIT ? count : min(skew / UNIT, count);
    uint stop = count - (count - first) % (LINE_BYTES / UNIT);

    for (uint y = 0; y < first; y++)
        store_unit(row + y * UNIT, units[y]);
    for (uint y = first; y < stop; y++)
        STREAM((global unit_t *)row + y, units[y]);
    for (uint y = stop; y < count; y++)
        store_unit(row + y * UNIT, units[y]);
}
#endif

INLINE void write_tile(global char *out, local const entry_t *tile, const matrices *all,
                       int down_bits, uint2 size) {
#if STREAMED
    for (uint x = 0; x < size.x * SIDE; x++)
        stream_row(out + x * all->out_column, tile + (x << down_bits), size.y);
#elif ON_CPU
    for (uint x = 0; x < size.x * SIDE; x++) {
        global char *row = out + x * all->out_column;
        for (uint y = 0; y < size.y; y++)
            store_unit(row + y * SIDE * all->out_row, tile[(x << down_bits) + y]);
    }
#else
    uint mask = (1u << down_bits) - 1;
    uint2 own = (uint2)((uint)ITEM >> down_bits, (uint)ITEM & mask);

    out += own.x * all->out_column + own.y * SIDE * all->out_row;
    for (uint first = 0; first < BLOCKS * SIDE; first += AT_ONCE * SIDE * GROUP) {
        UNROLLED for (int i = 0; i < AT_ONCE * SIDE; i++) {
            uint2 step = (uint2)((first + i * GROUP) >> down_bits, (first + i * GROUP) & mask);
            uint x = (own.x + step.x) / SIDE;
            unit_t unit = (unit_t)tile[swizzled(first + i * GROUP + ITEM, x)];
            if (is_whole(size) || (x < size.x && own.y + step.y < size.y))
                store_unit(out + step.x * all->out_column + step.y * SIDE * all->out_row, unit);
        }
    }
#endif
}

KERNEL void transpose_tiles(ARRAY(out), ARRAY(in), matrices all, long tile_down_bits,
                            long tiles_down, long tiles_across, long band) {
    local entry_t tile[BLOCKS * SIDE];
    int down_bits = (int)tile_down_bits;
    uint number = (uint)GROUP_ID;

#if SIDE > 1
    all.in_column = SIZE;
    all.out_row = SIZE;
#endif
    if (all.batch_axes) {
        uint matrix = number / (uint)(tiles_down * tiles_across);
        number -= matrix * (uint)(tiles_down * tiles_across);
        find_matrix(&all, matrix, &out_offset, &in_offset);
    }
    uint top = number / (uint)(band * tiles_across) * (uint)band;
    uint height = min((uint)band, (uint)tiles_down - top);
    number -= top * (uint)tiles_across;
    uint across = number / height;
    long row = (long)(top + number - across * height) << down_bits;
    long column = (long)across << ACROSS_BITS;
    uint2 size = (uint2)((uint)min(all.columns - column, 1L << ACROSS_BITS),
                         (uint)min(all.rows - row, 1L << down_bits));
#if STREAMED
    /* Tiles move up so that their edges are those of the output's lines. */
    long lead = (size_t)FIRST(char, out) % LINE_BYTES / UNIT;
    long stop = min(row + (1L << down_bits) - lead, all.rows);
    row = max(row - lead, 0L);
    if (stop <= row) return;
    size.y = stop - row;
#endif

    in_offset += (row * all.in_row + column * all.in_column) * SIDE;
    out_offset += (row * all.out_row + column * all.out_column) * SIDE;

    /* Most tiles are whole and of the usual shape, and get code with that built in. */
    uint2 usual = (uint2)(BLOCKS >> USUAL_DOWN_BITS, 1 << USUAL_DOWN_BITS);
    bool is_usual = size.x == usual.x && size.y == usual.y;
    if (is_usual) read_tile(tile, FIRST(const char, in), &all, USUAL_DOWN_BITS, usual);
    else read_tile(tile, FIRST(const char, in), &all, down_bits, size);
    group_sync();
    if (is_usual) write_tile(FIRST(char, out), tile, &all, USUAL_DOWN_BITS, usual);
    else write_tile(FIRST(char, out), tile, &all, down_bits, size);
}
