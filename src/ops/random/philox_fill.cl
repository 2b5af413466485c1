/* Fills an array from a Philox stream.
 *
 * A work-group makes one tile of consecutive blocks, in `steps` steps. In each, a work-item makes
 * LANES blocks next to its neighbour's, so a GPU's stores coalesce and a CPU's run straight on.
 * Tiles that are whole and aligned take a loop with no checks.
 *
 * The host cuts launches where the block number's high word changes. Only one word of the counter
 * then varies, which takes two of the twenty multiplications out of the loop. */

#define STEP_BLOCKS (GROUP * LANES)

INLINE words_t count_from(uint first) {
#if LANES > 1
    const uint lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return first + PASTE(vload, LANES)(0, lanes);
#else
    return first;
#endif
}

INLINE block_t make_blocks(uint low, uint high, ulong stream, ulong seed) {
    block_t counter = {count_from(low), (words_t)(high), (words_t)((uint)stream),
                       (words_t)((uint)(stream >> 32))};
    return distribute(philox(counter, seed));
}

/* `out` gets `size` bytes, from `skip` bytes into `first_block`. */
KERNEL void philox_fill(ARRAY(out), long size, ulong first_block, long skip, ulong seed,
                        ulong stream, long steps) {
    long tile_bytes = steps * STEP_BLOCKS * BLOCK_BYTES;
    long tile = out_offset - skip + GROUP_ID * tile_bytes;
    long stop = out_offset + size;
    long at = tile + ITEM * LANES * BLOCK_BYTES;
    uint low = (uint)(first_block + GROUP_ID * steps * STEP_BLOCKS) + ITEM * LANES;
    uint high = (uint)(first_block >> 32);
    uint end = low + (uint)steps * STEP_BLOCKS;

    if (tile >= out_offset && tile + tile_bytes <= stop && takes_whole(tile)) {
        for (; low != end; low += STEP_BLOCKS, at += STEP_BLOCKS * BLOCK_BYTES)
            store_whole(out_buffer + at, make_blocks(low, high, stream, seed));
        return;
    }
    for (; low != end && at < stop; low += STEP_BLOCKS, at += STEP_BLOCKS * BLOCK_BYTES)
        store_clipped(out_buffer, at, make_blocks(low, high, stream, seed), out_offset, stop);
}
