/* How a tile of the Walsh-Hadamard transform is read and written.
 *
 * An element's index is its slab, its position and its column within a strip, as bits side by side.
 * A tile is all the indexes that differ in the lowest bits, so that it has neighbours in memory,
 * and in one higher run of bits. Rows, batches of short rows, columns and the late stages of long
 * lines are then all the same work. A work-item moves the HELD vectors of a tile that differ in a
 * window of HELD_BITS bits. */

#define HELD (1 << HELD_BITS)

/* The vectors that a GPU moves at once, from global memory or from the banks of local memory. */
#define LINE_BITS (ON_CPU ? 0 : 7 - WIDTH_BITS - (sizeof(real_t) == 8 ? 3 : 2))

typedef struct tile {
    int column_bits;
    int position_bits;
    int low_bits;  /* the tile's lowest bits are the index's, */
    int high_from; /* and its others start at this one */
    long first;    /* its lowest index */
    long end;      /* of all indexes */
    long columns;  /* from its strip's first to the slab's last */
} tile;

/* Both of these are sums over their argument's bits, so a window's part is worked out once. */
INLINE long index_in(tile cut, int vector) {
    int element = vector << WIDTH_BITS;
    return (element & LOW_BITS(cut.low_bits)) | (long)(element >> cut.low_bits) << cut.high_from;
}

INLINE long offset_of(tile cut, slabs array, long index) {
    long line = index >> cut.column_bits;
    long slab = line >> cut.position_bits;

    return slab * array.slab_stride + (line - (slab << cut.position_bits)) * array.position_stride +
           (index & LOW_BITS(cut.column_bits));
}

/* Keeps neighbouring work-items in different banks, wherever the window is. */
INLINE int slot_of(int vector) {
    return vector ^ (vector >> HELD_BITS & LOW_BITS(LINE_BITS));
}

INLINE void take(vector_t *values, local const vector_t *shared, int vector, int at) {
    UNROLLED for (int i = 0; i < HELD; i++) values[i] = shared[slot_of(vector) ^ slot_of(i << at)];
}

INLINE void put(local vector_t *shared, const vector_t *values, int vector, int at) {
    UNROLLED for (int i = 0; i < HELD; i++) shared[slot_of(vector) ^ slot_of(i << at)] = values[i];
}

/* What the bits of a window add to an index, and to an offset. */
typedef struct window {
    int at;
    long indexes[HELD_BITS];
    long offsets[HELD_BITS];
} window;

INLINE window window_at(tile cut, slabs array, int at) {
    window steps = {at};

    UNROLLED for (int bit = 0; bit < HELD_BITS; bit++) {
        steps.indexes[bit] = index_in(cut, 1 << (at + bit));
        steps.offsets[bit] = offset_of(cut, array, steps.indexes[bit]);
    }
    return steps;
}

INLINE long sum_of_steps(const long *steps, int held) {
    long sum = 0;

    UNROLLED for (int bit = 0; bit < HELD_BITS; bit++) sum += held >> bit & 1 ? steps[bit] : 0;
    return sum;
}

/* How many elements from an index on are in the array, if that is less than WIDTH. Only on a CPU
 * can a vector be partly inside. */
INLINE long lanes_inside(tile cut, long index) {
    long columns = cut.columns - (index & LOW_BITS(cut.column_bits));

    if (index >= cut.end) return 0;
    return cut.columns < 1 << cut.column_bits ? columns : cut.end - index;
}

#if ON_CPU && WIDTH > 1

INLINE vector_t load_inside(global const real_t *from, long count) {
    lanes value = {(vector_t)0};

    if (count >= WIDTH) return load_vector(from);
    UNROLLED for (int lane = 0; lane < WIDTH - 1; lane++) {
        if (lane < count) value.at[lane] = from[lane];
    }
    return value.all;
}

INLINE void store_inside(global real_t *to, vector_t value, long count) {
    lanes parts = {value};

    if (count >= WIDTH) {
        store_vector(to, value);
        return;
    }
    UNROLLED for (int lane = 0; lane < WIDTH - 1; lane++) {
        if (lane < count) to[lane] = parts.at[lane];
    }
}

#else

INLINE vector_t load_inside(global const real_t *from, long count) {
    return count > 0 ? load_vector(from) : 0;
}

INLINE void store_inside(global real_t *to, vector_t value, long count) {
    if (count > 0) store_vector(to, value);
}

#endif

/* Indexes grow with each bit, and so do columns: if the last vector is inside, all are. */
INLINE bool is_inside(tile cut, const window *steps, long index) {
    return lanes_inside(cut, index + sum_of_steps(steps->indexes, HELD - 1)) >= WIDTH;
}

/* At the array's edges vectors go through their slots, in a loop that takes few registers. */
#if ON_CPU
#define AT_EDGE _Pragma("unroll 1")
#else
#define AT_EDGE _Pragma("unroll 4")
#endif

INLINE void fetch(vector_t *values, local vector_t *shared, tile cut, slabs in, const window *steps,
                  int vector) {
    long index = cut.first + index_in(cut, vector);
    global const real_t *from = in.first + offset_of(cut, in, index);

    if (is_inside(cut, steps, index)) {
        UNROLLED for (int i = 0; i < HELD; i++) {
            values[i] = load_vector(from + sum_of_steps(steps->offsets, i));
        }
        return;
    }
    AT_EDGE for (int i = 0; i < HELD; i++) {
        shared[slot_of(vector | i << steps->at)] =
            load_inside(from + sum_of_steps(steps->offsets, i),
                        lanes_inside(cut, index + sum_of_steps(steps->indexes, i)));
    }
    take(values, shared, vector, steps->at);
}

INLINE void deliver(slabs out, const vector_t *values, local vector_t *shared, tile cut,
                    const window *steps, int vector) {
    long index = cut.first + index_in(cut, vector);
    global real_t *to = out.first + offset_of(cut, out, index);

    if (is_inside(cut, steps, index)) {
        UNROLLED for (int i = 0; i < HELD; i++) {
            store_vector(to + sum_of_steps(steps->offsets, i), values[i]);
        }
        return;
    }
    put(shared, values, vector, steps->at);
    AT_EDGE for (int i = 0; i < HELD; i++) {
        store_inside(to + sum_of_steps(steps->offsets, i), shared[slot_of(vector | i << steps->at)],
                     lanes_inside(cut, index + sum_of_steps(steps->indexes, i)));
    }
}
