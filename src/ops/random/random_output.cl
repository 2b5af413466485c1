/* What the generators' kernels share.
 *
 * For every distribution, four words become 16 bytes of output. So a stream is a run of bytes, and
 * a kernel writes a window of it, which may start and end inside a block. */

#define BLOCK_BYTES 16

INLINE block_t block_of_floats(floats_t x, floats_t y, floats_t z, floats_t w) {
    block_t block = {AS(uint, x), AS(uint, y), AS(uint, z), AS(uint, w)};
    return block;
}

#if HAS_F64
INLINE block_t block_of_doubles(doubles_t first, doubles_t second) {
    block_t block = {TO(uint, AS(ulong, first)), TO(uint, AS(ulong, first) >> 32),
                     TO(uint, AS(ulong, second)), TO(uint, AS(ulong, second) >> 32)};
    return block;
}
#endif

INLINE block_t distribute(block_t words) {
#if UNIFORM && !DOUBLES
    return block_of_floats(uniform_f32(words.x), uniform_f32(words.y), uniform_f32(words.z),
                           uniform_f32(words.w));
#elif UNIFORM
    return block_of_doubles(uniform_f64(words.x, words.y), uniform_f64(words.z, words.w));
#elif NORMAL && !DOUBLES
    floats_t y, w;
    floats_t x = normal_f32(words.x, words.y, &y);
    floats_t z = normal_f32(words.z, words.w, &w);
    return block_of_floats(x, y, z, w);
#elif NORMAL
    doubles_t second;
    doubles_t first = normal_f64(words, &second);
    return block_of_doubles(first, second);
#else
    return words;
#endif
}

INLINE uint word_of_lane(words_t words, int lane) {
#if LANES > 1
    union {
        words_t all;
        uint each[LANES];
    } lanes = {words};
    return lanes.each[lane];
#else
    return words;
#endif
}

INLINE uint4 block_of_lane(block_t block, int lane) {
    return (uint4)(word_of_lane(block.x, lane), word_of_lane(block.y, lane),
                   word_of_lane(block.z, lane), word_of_lane(block.w, lane));
}

/* Whether store_whole() takes the place `at` of a buffer. */
INLINE bool takes_whole(long at) {
    return at % (ON_CPU ? 4 : BLOCK_BYTES) == 0;
}

/* Stores the lanes' blocks one after another, at a multiple of 4 bytes. */
INLINE void store_words(global char *place, block_t block) {
    UNROLLED for (int lane = 0; lane < LANES; lane++)
        vstore4(block_of_lane(block, lane), lane, (global uint *)place);
}

/* NVIDIA's 16-byte stores need an alignment that vstore4() does not promise. */
INLINE void store_whole(global char *place, block_t block) {
#if PTX
    global uint4 *blocks = (global uint4 *)place;
    UNROLLED for (int lane = 0; lane < LANES; lane++) blocks[lane] = block_of_lane(block, lane);
#else
    store_words(place, block);
#endif
}

/* Stores the lanes' blocks at any place, leaving out what is not from `start` up to `stop`. */
INLINE void store_clipped(global char *buffer, long at, block_t block, long start, long stop) {
    int from = (int)clamp(start - at, 0L, (long)LANES * BLOCK_BYTES);
    int to = (int)clamp(stop - at, 0L, (long)LANES * BLOCK_BYTES);

    if (to - from == LANES * BLOCK_BYTES && takes_whole(at)) {
        store_whole(buffer + at, block);
    } else if (to - from == LANES * BLOCK_BYTES && at % 4 == 0) {
        store_words(buffer + at, block);
    } else {
#pragma unroll 1
        for (int i = from; i < to; i++) {
            uint4 four = block_of_lane(block, i / BLOCK_BYTES);
            uint word = i & 8 ? (i & 4 ? four.w : four.z) : (i & 4 ? four.y : four.x);
            buffer[at + i] = (char)(word >> 8 * (i & 3));
        }
    }
}
