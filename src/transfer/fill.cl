/* Fills with a 16-byte pattern. Each work-item makes one store, so a warp writes whole lines. */

kernel void fill(global uint4 *to, long start, long count, uint4 pattern) {
    long i = get_global_id(0);
    if (i < count) to[start + i] = pattern;
}
