/* How a stage lies for NVIDIA's tensor cores. It keeps the order that its factor has in global
 * memory, in strips of 128 bytes: all DEPTH terms of a line, or one term of as many lines.
 *
 * Each strip has its 16-byte units in another order, so that a warp's read meets no bank twice.
 * Padding would do that too, but asynchronous copies into a strip that is not aligned are far
 * slower. */

typedef factor_t staged_t;

#define ROOM(lines, along) (GREATEST(lines, (along) ? 1 : DEPTH) * DEPTH)

/* How many units of one strip a read takes at once. */
#define READ_UNITS(along) (FACTOR_BYTES == 2 ? 1 : (along) ? FACTOR_BYTES / 4 : 2)

INLINE int spot_of(int side, uint line, uint term) {
    bool along = OF(side, ALONG);
    uint strip = along ? line : line / DEPTH * DEPTH + term;
    uint place = along ? term : line % DEPTH;
    return strip * DEPTH + (place ^ strip * READ_UNITS(along) % 8 * (DEPTH / 8));
}

/* The place in a stage of the sum of two spots, whose lines, and whose terms, have no bit in
 * common. */
#define MOVED(stage, from, by) ((stage) + ((from) ^ (by) % DEPTH) + (by) / DEPTH * DEPTH)
