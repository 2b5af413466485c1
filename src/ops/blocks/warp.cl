/* Warps: work-items that can pass values to each other without memory. Only NVIDIA's are known to
 * have them, and elsewhere each work-item is a warp of its own. All of a warp must make each call.
 */

#if PTX && GROUP >= 32

#define WARP 32

/* The word of another lane. */
INLINE uint warp_read(uint word, int lane) {
    uint result;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(result) : "r"(word), "r"(lane));
    return result;
}

/* The word of the lane that is `distance` lower, or this lane's own if there is none. */
INLINE uint warp_read_below(uint word, int distance) {
    uint result;
    __asm__ volatile("shfl.sync.up.b32 %0, %1, %2, 0, -1;"
                     : "=r"(result)
                     : "r"(word), "r"(distance));
    return result;
}

/* The sum of the words of the lanes up to and including this one. */
INLINE uint warp_sum_up(uint word) {
    UNROLLED for (int distance = 1; distance < WARP; distance *= 2) __asm__ volatile(
        "{ .reg .pred found; .reg .u32 below;"
        "shfl.sync.up.b32 below|found, %0, %1, 0, -1;"
        "@found add.u32 %0, %0, below; }" : "+r"(word) : "r"(distance));
    return word;
}

/* Orders local memory among the warp's lanes. */
INLINE void warp_sync(void) {
    __asm__ volatile("bar.warp.sync -1;" ::: "memory");
}

#else

#define WARP 1

INLINE uint warp_read(uint word, int lane) {
    return word;
}

INLINE uint warp_read_below(uint word, int distance) {
    return word;
}

INLINE uint warp_sum_up(uint word) {
    return word;
}

INLINE void warp_sync(void) {
}

#endif

#define WARPS (GROUP / WARP)
#define LANE (ITEM % WARP)
#define WARP_ID (ITEM / WARP)
