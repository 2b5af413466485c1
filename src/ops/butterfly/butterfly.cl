/* What the kernels of the Haar and Walsh-Hadamard transforms share.
 *
 * An array is a stack of slabs, each with positions down and columns across, and each column is a
 * line to transform. Columns are neighbours in memory; with only one, positions are. Elements are
 * real_t, and move in vectors of WIDTH. */

/* Fusing one level's product into the next one's sum would give a constant signal details. */
#pragma OPENCL FP_CONTRACT OFF

#if WIDTH == 1
typedef real_t vector_t;
#else
typedef PASTE(real_t, WIDTH) vector_t;
#endif

typedef union lanes {
    vector_t all;
    real_t at[WIDTH];
} lanes;

/* Strides are in elements. */
typedef struct slabs {
    global real_t *first;
    long slab_stride;
    long position_stride;
} slabs;

#define SLABS(name) ARRAY(name), long name##_slab_stride, long name##_position_stride
#define SLABS_OF(name)                                                                             \
    { FIRST(real_t, name), name##_slab_stride, name##_position_stride }

INLINE global real_t *element_at(slabs array, long slab, long position, long column) {
    return array.first + slab * array.slab_stride + position * array.position_stride + column;
}

/* A CPU's vectors may lie anywhere. A GPU's are aligned. */
INLINE vector_t load_vector(global const real_t *from) {
#if ON_CPU && WIDTH > 1
    return PASTE(vload, WIDTH)(0, from);
#else
    return *(global const vector_t *)from;
#endif
}

INLINE void store_vector(global real_t *to, vector_t value) {
#if ON_CPU && WIDTH > 1
    PASTE(vstore, WIDTH)(value, 0, to);
#else
    *(global vector_t *)to = value;
#endif
}

/* Follows the reading of a tile, whose elements other work-items may go on to overwrite. */
INLINE void finish_reading(void) {
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

/* For sets of bits in an int. */
#define LOW_BITS(count) ((1 << (count)) - 1)

/* Moves the bits from `at` on up by `count`, and leaves zeros in their place. */
INLINE int open_gap(int index, int at, int count) {
    return (index & LOW_BITS(at)) | (index >> at << (at + count));
}
