/* Transposes between [n, PLANES] with no gaps and [PLANES, n], as from RGB pixels to three planes.
 * SPLITS says that the input is the interleaved side. `length` counts a plane's units.
 *
 * A work-item takes one unit of each plane and the PLANES units that they interleave to, and
 * rearranges them in registers. The interleaved side passes through local memory, so that global
 * accesses are contiguous there too. A CPU gets a plain loop over RUN units, which compilers turn
 * into vector shuffles. */

#if ON_CPU

typedef struct __attribute__((packed)) {
    element_t bits;
} element;

INLINE void move_run(global char *out, global const char *in, long plane_stride, int units) {
    for (long i = 0; i < units * SIDE; i++) {
        UNROLLED for (int plane = 0; plane < PLANES; plane++) {
            long woven = (i * PLANES + plane) * SIZE;
            long planar = plane * plane_stride + i * SIZE;
            ((global element *)(out + (SPLITS ? planar : woven)))->bits =
                ((global const element *)(in + (SPLITS ? woven : planar)))->bits;
        }
    }
}

#else

/* The byte of a work-item's input that goes to a byte of its output. */
INLINE int source_of(int target) {
    int element = target / SIZE;
    int source = SPLITS ? element % SIDE * PLANES + element / SIDE
                        : element % PLANES * SIDE + element / PLANES;
    return source * SIZE + target % SIZE;
}

INLINE uint bits_for(const uint *from, int target) {
    return from[source_of(target) / 4] >> source_of(target) % 4 * 8;
}

INLINE ushort half_for(const uint *from, int target) {
    if (SIZE > 1) return (ushort)bits_for(from, target);
    return upsample((uchar)bits_for(from, target + 1), (uchar)bits_for(from, target));
}

INLINE uint word_for(const uint *from, int target) {
    if (SIZE > 2) return bits_for(from, target);
    return upsample(half_for(from, target + 2), half_for(from, target));
}

INLINE void rearrange(uint4 *units) {
    uint from[4 * PLANES];
    uint to[4 * PLANES];

    UNROLLED for (int i = 0; i < PLANES; i++) {
        from[4 * i] = units[i].x;
        from[4 * i + 1] = units[i].y;
        from[4 * i + 2] = units[i].z;
        from[4 * i + 3] = units[i].w;
    }
    UNROLLED for (int i = 0; i < 4 * PLANES; i++) to[i] = word_for(from, 4 * i);

    /* Oclgrind takes a vector that is built from its parts for an uninitialised one. */
    UNROLLED for (int i = 0; i < PLANES; i++) units[i] = vload4(i, to);
}

/* An odd distance between work-items' units keeps them in different banks. */
#define PITCH (PLANES | 1)

INLINE int padded(int index) {
    return index + index / PLANES * (PITCH - PLANES);
}

INLINE void split(global char *out, global const char *in, long plane_stride, int units,
                  local uint4 *room) {
    uint4 held[PLANES];

    UNROLLED for (int i = 0; i < PLANES; i++) {
        int index = i * GROUP + ITEM;
        held[i] = index < units * PLANES ? load_unit(in + 16 * index) : (uint4)0;
    }
    UNROLLED for (int i = 0; i < PLANES; i++) room[padded(i * GROUP + ITEM)] = held[i];
    group_sync();
    if (ITEM >= units) return;
    UNROLLED for (int i = 0; i < PLANES; i++) held[i] = room[ITEM * PITCH + i];
    rearrange(held);
    UNROLLED for (int i = 0; i < PLANES; i++) {
        store_unit(out + i * plane_stride + 16 * ITEM, held[i]);
    }
}

INLINE void weave(global char *out, global const char *in, long plane_stride, int units,
                  local uint4 *room) {
    uint4 held[PLANES];

    if (ITEM < units) {
        UNROLLED for (int i = 0; i < PLANES; i++) {
            held[i] = load_unit(in + i * plane_stride + 16 * ITEM);
        }
        rearrange(held);
        UNROLLED for (int i = 0; i < PLANES; i++) room[ITEM * PITCH + i] = held[i];
    }
    group_sync();
    UNROLLED for (int i = 0; i < PLANES; i++) {
        int index = i * GROUP + ITEM;
        if (index < units * PLANES) store_unit(out + 16 * index, room[padded(index)]);
    }
}

#endif

KERNEL void transpose_planes(ARRAY(out), ARRAY(in), matrices all, long length, long runs) {
    uint matrix = (uint)GROUP_ID / (uint)runs;
    long first = (GROUP_ID - matrix * runs) * RUN;
    int units = (int)min(length - first, (long)RUN);
    long plane_stride = SPLITS ? all.out_column : all.in_row;

    find_matrix(&all, matrix, &out_offset, &in_offset);
    global char *out = FIRST(char, out) + first * (SPLITS ? 16 : 16 * PLANES);
    global const char *in = FIRST(const char, in) + first * (SPLITS ? 16 * PLANES : 16);
#if ON_CPU
    move_run(out, in, plane_stride, units);
#else
    local uint4 room[GROUP * PITCH];
    if (SPLITS) split(out, in, plane_stride, units, room);
    else weave(out, in, plane_stride, units, room);
#endif
}
