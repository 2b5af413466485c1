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

INLINE void move_run(global char *restrict out, global const char *restrict in, long plane_stride,
                     int units) {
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

/* What moves as one: an element, or a word of a large one. */
#define PIECE (SIZE < 4 ? SIZE : 4)

INLINE void rearrange(uint4 *units) {
    uint from[4 * PLANES];
    uint to[4 * PLANES];

    UNROLLED for (int i = 0; i < PLANES; i++) {
        from[4 * i] = units[i].x;
        from[4 * i + 1] = units[i].y;
        from[4 * i + 2] = units[i].z;
        from[4 * i + 3] = units[i].w;
    }
    UNROLLED for (int i = 0; i < 4 * PLANES; i++) to[i] = 0;
    UNROLLED for (int planar = 0; planar < 16 * PLANES; planar += PIECE) {
        int woven = (planar % 16 / SIZE * PLANES + planar / 16) * SIZE + planar % SIZE;
        int source = SPLITS ? woven : planar;
        int target = SPLITS ? planar : woven;
        uint piece = from[source / 4] >> source % 4 * 8 & 0xffffffffu >> (32 - 8 * PIECE);
        to[target / 4] |= piece << target % 4 * 8;
    }
    UNROLLED for (int i = 0; i < PLANES; i++) {
        units[i] = (uint4)(to[4 * i], to[4 * i + 1], to[4 * i + 2], to[4 * i + 3]);
    }
}

/* An odd distance between work-items' units keeps them in different banks. */
#define PITCH (PLANES | 1)

INLINE int padded(int index) {
    return index / PLANES * PITCH + index % PLANES;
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
