/* Reductions and scans over a warp and over a work-group, in a fixed order.
 *
 * They are sums of `total_t`, which is uint unless the program defines it. For anything else the
 * program defines COMBINE, `total_t identity(void)` and `total_t combine(earlier, later)`. All
 * work-items must make each call. `room` is local memory of GROUP_ROOM totals, and is free again on
 * return. */

#ifndef total_t
#define total_t uint
#endif

#ifndef COMBINE
INLINE total_t identity(void) {
    return 0;
}

INLINE total_t combine(total_t earlier, total_t later) {
    return earlier + later;
}
#endif

#define GROUP_ROOM WARPS
#define TOTAL_WORDS ((int)(sizeof(total_t) + 3) / 4)

typedef union {
    uint words[TOTAL_WORDS];
    total_t total;
} total_words;

/* The total of another lane: that one, or with `below`, the one that many lower. */
INLINE total_t total_of_lane(total_t total, int lane, bool below) {
#if WARP > 1
    total_words each = {{0}};
    each.total = total;
    UNROLLED for (int i = 0; i < TOTAL_WORDS; i++) each.words[i] =
        below ? warp_read_below(each.words[i], lane) : warp_read(each.words[i], lane);
    total = each.total;
#endif
    return total;
}

/* The total of the lanes up to and including this one. */
INLINE total_t warp_scan(total_t total) {
    UNROLLED for (int distance = 1; distance < WARP; distance *= 2) {
        total_t earlier = total_of_lane(total, distance, true);
        if (LANE >= distance) total = combine(earlier, total);
    }
    return total;
}

/* From the result of warp_scan(): the total of the lanes before this one, and that of all. */
INLINE total_t warp_before(total_t scanned) {
    total_t earlier = total_of_lane(scanned, 1, true);
    return LANE ? earlier : identity();
}

INLINE total_t warp_all(total_t scanned) {
    return total_of_lane(scanned, WARP - 1, false);
}

/* Takes one total from each warp's last lane. Gives the total of the warps before this one, and
 * that of the group in `*all`. */
INLINE total_t scan_warps(total_t own, local total_t *room, total_t *all) {
#if WARPS == 1
    *all = warp_all(own);
    return identity();
#else
    if (LANE == WARP - 1) room[WARP_ID] = own;
    group_sync();
#if WARPS <= WARP
    total_t scanned = warp_scan(LANE < WARPS ? room[LANE] : identity());
    total_t before = total_of_lane(warp_before(scanned), WARP_ID, false);
    *all = total_of_lane(scanned, WARPS - 1, false);
#else
    for (int distance = 1; distance < WARPS; distance *= 2) {
        if (ITEM >= distance) own = combine(room[ITEM - distance], own);
        group_sync();
        room[ITEM] = own;
        group_sync();
    }
    total_t before = ITEM ? room[ITEM - 1] : identity();
    *all = room[WARPS - 1];
#endif
    group_sync();
    return before;
#endif
}

/* The total of the work-items before this one, and that of the group in `*all`. */
INLINE total_t group_scan(total_t total, local total_t *room, total_t *all) {
    total_t scanned = warp_scan(total);
    total_t before = scan_warps(scanned, room, all);
    return WARP > 1 ? combine(before, warp_before(scanned)) : before;
}

INLINE total_t group_reduce(total_t total, local total_t *room) {
    total_t all;
    scan_warps(warp_scan(total), room, &all);
    return all;
}
