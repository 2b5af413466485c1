/* What the transposing kernels share.
 *
 * Memory is read and written in units of UNIT bytes, each with SIDE elements of SIZE bytes. A CPU
 * takes a unit at any address; elsewhere the host has checked that units are aligned. */

#define SIDE (UNIT / SIZE)
#define BATCH_AXES 6

#if UNIT == 16
typedef uint4 unit_t;
#elif UNIT == 8
typedef ulong unit_t;
#elif UNIT == 4
typedef uint unit_t;
#elif UNIT == 2
typedef ushort unit_t;
#else
typedef uchar unit_t;
#endif

/* As in launch.c. The rows and columns are the input's, and strides are in bytes. */
typedef struct {
    long rows;
    long columns;
    long in_row;
    long in_column;
    long out_row;
    long out_column;
    long batch_axes;
    long lengths[BATCH_AXES];
    long in_strides[BATCH_AXES];
    long out_strides[BATCH_AXES];
} matrices;

#if ON_CPU

typedef struct __attribute__((packed)) {
    unit_t unit;
} anywhere;

#else

typedef struct {
    unit_t unit;
} anywhere;

#endif

INLINE unit_t load_unit(global const char *at) {
    return ((global const anywhere *)at)->unit;
}

INLINE void store_unit(global char *at, unit_t unit) {
    ((global anywhere *)at)->unit = unit;
}

/* Moves both offsets to one matrix of the batch. */
INLINE void find_matrix(const matrices *all, uint number, long *out_offset, long *in_offset) {
    UNROLLED for (int axis = 0; axis < BATCH_AXES; axis++) {
        if (axis < all->batch_axes) {
            uint rest = number / (uint)all->lengths[axis];
            uint index = number - rest * (uint)all->lengths[axis];
            *out_offset += index * all->out_strides[axis];
            *in_offset += index * all->in_strides[axis];
            number = rest;
        }
    }
}
