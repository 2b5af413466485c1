/* What every op's program starts with.
 *
 * The host defines GROUP, the work-group size; ON_CPU, for a device whose work-items are best given
 * long runs and no barriers; PTX, which is NVIDIA's compute capability (90 for 9.0) where its own
 * instructions may be used, and 0 elsewhere; and FAST_PATHS, without which a program keeps to
 * standard OpenCL C, and uses no builtins of one compiler. */

#if HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define INLINE static inline __attribute__((always_inline))
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define UNROLLED _Pragma("unroll")

#define PASTE(a, b) PASTE_(a, b)
#define PASTE_(a, b) a##b

/* An array is passed as its buffer and the bytes to its first element, so that a view can start
 * anywhere. */
#define ARRAY(name) global char *name##_buffer, long name##_offset
#define FIRST(type, name) ((global type *)(name##_buffer + name##_offset))

/* NVIDIA's global ids and sizes wrap at 2^31, so positions are worked out from these. */
#define GROUP_ID ((long)get_group_id(0))
#define ITEM (GROUP > 1 ? (int)get_local_id(0) : 0)

/* A store that bypasses a CPU's caches, where the compiler offers that. */
#define STREAM(pointer, value) (*(pointer) = (value))
#ifdef __has_builtin
#if __has_builtin(__builtin_nontemporal_store) && ON_CPU && FAST_PATHS
#undef STREAM
#define STREAM(pointer, value) __builtin_nontemporal_store(value, pointer)
#endif
#endif

/* Orders local memory among a group's work-items. All of them must reach it. */
INLINE void group_sync(void) {
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE long divide_up(long a, long b) {
    return (a + b - 1) / b;
}
