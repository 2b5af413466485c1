/* Sets a flag if any message's offsets are wrong; the host then finds the first, to name it. A
 * work-group takes a tile of consecutive messages, with neighbouring work-items side by side. */

/* An unsigned offset of 2^63 or more comes out negative, and is wrong as such. */
INLINE long offset_at(global const char *place, long size, long is_signed) {
    if (size == 8) return *(global const long *)place;
    return is_signed ? (long)*(global const int *)place : (long)*(global const uint *)place;
}

KERNEL void check_offsets(ARRAY(flag), ARRAY(offsets), long stride, long size, long is_signed,
                          long count, long run, long limit, long longest) {
    long first = GROUP_ID * run * GROUP;
    long end = min(count, first + run * GROUP);
    bool wrong = false;

#pragma unroll 4
    for (long i = first + ITEM; i < end; i += GROUP) {
        global const char *place = FIRST(char, offsets) + i * stride;
        long start = offset_at(place, size, is_signed);
        ulong stop = offset_at(place + stride, size, is_signed);
        wrong |= (start < 0) | (stop > limit) | (stop - start > longest);
    }
    if (wrong) atomic_or(FIRST(uint, flag), 1);
}
