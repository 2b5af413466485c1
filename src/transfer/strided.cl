/* Copies between two strided arrays. Each work-item moves one UNIT, the widest type that all
 * offsets and strides allow. Ids follow the destination's memory order, so writes are coalesced.
 *
 * Offsets, strides and `run` count UNITs. Axes come fastest first, and unused ones have length 1.
 */

typedef struct position {
    long rest;
    long to;
    long from;
} position;

position take_axis(position at, long length, long to_stride, long from_stride) {
    if (length > 1) {
        long rest = at.rest / length;
        long index = at.rest - rest * length;
        at.rest = rest;
        at.to += index * to_stride;
        at.from += index * from_stride;
    }
    return at;
}

kernel void copy_strided(global UNIT *to, global const UNIT *from, long to_start, long from_start,
                         long count, long run, long8 shape, long8 to_strides, long8 from_strides) {
    position at = {(long)get_global_id(0), to_start, from_start};
    if (at.rest >= count) return;

    at = take_axis(at, run, 1, 1);
    at = take_axis(at, shape.s0, to_strides.s0, from_strides.s0);
    at = take_axis(at, shape.s1, to_strides.s1, from_strides.s1);
    at = take_axis(at, shape.s2, to_strides.s2, from_strides.s2);
    at = take_axis(at, shape.s3, to_strides.s3, from_strides.s3);
    at = take_axis(at, shape.s4, to_strides.s4, from_strides.s4);
    at = take_axis(at, shape.s5, to_strides.s5, from_strides.s5);
    at = take_axis(at, shape.s6, to_strides.s6, from_strides.s6);
    at = take_axis(at, shape.s7, to_strides.s7, from_strides.s7);
    to[at.to] = from[at.from];
}
