/* Hands out a tile's slots to keys, in a stable order.
 *
 * A band is 32 neighbouring work-items: a warp where there are any, and otherwise kept in step by
 * the group's barrier. It has a counter for each digit, which holds the next free slot. All of a
 * band come with one key each. Those with the same digit are peers, and take slots in lane order.
 *
 * Peers are found through local memory or, in a warp, by votes. The one loads the memory pipe and
 * the other the integer pipe, so VOTES of every four keys take the second way. */

#define BAND 32
#define BANDS (GROUP / BAND)
#define BAND_ID ((uint)ITEM / BAND)
#define BAND_LANE ((uint)ITEM % BAND)

#if WARP == BAND
#define OVER_BAND_STEPS UNROLLED
#else
/* Some compilers take minutes over many copies of a barrier. */
#define OVER_BAND_STEPS _Pragma("unroll 1")
#endif

INLINE void band_sync(void) {
#if WARP == BAND
    warp_sync();
#else
    group_sync();
#endif
}

/* Each peer inverts its own bit of the counter, so the change in the counter names them all. */
INLINE uint peers_by_marks(local uint *counter, uint before) {
    band_sync();
    atomic_xor(counter, 1u << BAND_LANE);
    band_sync();
    return *counter ^ before;
}

#if WARP == BAND

/* The lanes whose digit has the same value in this bit. */
INLINE uint lanes_alike(uint digit, uint bit) {
    uint lanes;
    __asm__ volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                     "  vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                     : "=r"(lanes)
                     : "r"(digit), "r"(bit));
    return lanes;
}

/* One instruction, which the compiler does not find by itself. */
INLINE uint all_three(uint a, uint b, uint c) {
    uint result;
    __asm__("lop3.b32 %0, %1, %2, %3, 0x80;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
    return result;
}

INLINE uint peers_by_votes(uint digit) {
    uint peers = lanes_alike(digit, 1);
    UNROLLED for (uint bit = 2; bit < DIGITS / 2; bit *= 4) {
        peers = all_three(peers, lanes_alike(digit, bit), lanes_alike(digit, 2 * bit));
    }
    return peers & lanes_alike(digit, DIGITS / 2);
}

#endif

INLINE uint find_peers(local uint *counter, uint before, uint digit, int step) {
#if WARP == BAND
    if (step * VOTES % 4 < VOTES) return peers_by_votes(digit);
#endif
    return peers_by_marks(counter, before);
}

/* `step` counts the work-item's keys. The last of the peers moves the counter on. */
INLINE uint take_slot(local uint *counters, uint digit, int step) {
    uint up_to_own = (2u << BAND_LANE) - 1;
    uint first = counters[digit];
    uint peers = find_peers(counters + digit, first, digit, step);
    uint next = first + popcount(peers & up_to_own);

    band_sync();
    if (peers <= up_to_own) counters[digit] = next;
    band_sync();
    return next - 1;
}
