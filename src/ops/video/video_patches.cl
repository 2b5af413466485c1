/* Sums frames on a GPU. A work-item takes one patch through a run of frames, and keeps it in
 * registers for the next, so that memory is read once.
 *
 * A frame is first compared with the one before. That frees the older patch's registers, and the
 * next frame is loaded into them while the rest of the sums are taken. Each warp adds its sums to
 * the group's in local memory, and those go out at the end of the run. */

INLINE void sum_changes(uint *sums, const survey *all, const patch *now, const patch *before) {
    counter changed = counter_above(all->tolerance);

    UNROLLED for (int row = 0; row < ROWS; row++) {
        UNROLLED for (int i = 0; i < 4; i++) {
            uint change = gaps(now->words[row][i], before->words[row][i]);
            sums[DIFFERENCE] = add_pixels(sums[DIFFERENCE], change, ALL_PIXELS);
            count_word(&changed, change);
        }
    }
    sums[CHANGED] = counted(&changed, ROWS * COLUMNS);
}

INLINE void sum_levels(uint *sums, const survey *all, const patch *now) {
    counter brighter = counter_above(all->black_level);

    UNROLLED for (int row = 0; row < ROWS; row++) {
        UNROLLED for (int i = 0; i < 4; i++) {
            sums[BRIGHTNESS] = add_pixels(sums[BRIGHTNESS], now->words[row][i], ALL_PIXELS);
            count_word(&brighter, now->words[row][i]);
        }
    }
    sums[BRIGHTER] = counted(&brighter, ROWS * COLUMNS);
}

INLINE void sum_steps_down(uint *sums, const outline *own, const patch *now) {
    bool on_border = ROWS == BLOCK_SIDE || own->top % BLOCK_SIDE == 0;
    uint first = 0;

    UNROLLED for (int i = 0; i < 4; i++) {
        first = add_gaps(first, now->words[0][i], now->above[i]);
    }
    sums[BORDER_STEPS] += on_border ? first : 0;
    sums[INNER_STEPS] = on_border ? 0 : first;
    UNROLLED for (int row = 1; row < ROWS; row++) {
        uint sum = sums[INNER_STEPS];
        UNROLLED for (int i = 0; i < 4; i++) {
            sum = add_gaps(sum, now->words[row][i], now->words[row - 1][i]);
        }
        if (row < own->rows) sums[INNER_STEPS] = sum;
    }
}

INLINE void sum_steps_across(uint *sums, const outline *own, const patch *now, const uint *lefts) {
    UNROLLED for (int row = 0; row < ROWS; row++) {
        const uint *words = now->words[row];
        uint left = lefts[row];

        UNROLLED for (int i = 0; i < 4; i++) {
            uint shifted = shifted_in(left, words[i], i || (LANE && own->left)) & inside(own, i);
            left = words[i];
            if (i * PER_WORD % BLOCK_SIDE) {
                sums[INNER_STEPS] = add_gaps(sums[INNER_STEPS], words[i], shifted);
                continue;
            }
            uint steps = gaps(words[i], shifted);
            sums[BORDER_STEPS] = add_pixels(sums[BORDER_STEPS], steps, FIRST_PIXEL);
            sums[INNER_STEPS] = add_pixels(sums[INNER_STEPS], steps, LATER_PIXELS);
        }
    }
}

/* A work-item on its way through a run. */
typedef struct {
    outline own, first; /* of its patch, and of its warp's first */
    bool is_spare;      /* it is past the last patch, and repeats that for nothing */
    spot frame;
    int to_come; /* frames after this one */
    local uint *totals;
} walker;

INLINE void deliver(walker *item, const uint *sums) {
#if WARP > 1
    uint own = 0;

    /* In C this becomes sums[LANE], which puts the sums in memory. */
    UNROLLED for (int i = 0; i < SUMS; i++) {
        __asm__("{ .reg .pred is; setp.eq.s32 is, %2, %3; selp.b32 %0, %1, %0, is; }"
                : "+r"(own)
                : "r"(sums[i]), "r"((int)LANE), "r"(i));
    }
    if (LANE < SUMS) atomic_add(item->totals + LANE, own);
#else
    UNROLLED for (int i = 0; i < SUMS; i++) atomic_add(item->totals + i, sums[i]);
#endif
    item->totals += SUMS;
}

/* Leaves the next frame's patch in `other`, and says whether there is one.
 *
 * The two branches keep the loads ahead of the arithmetic that hides them. Given the choice,
 * NVIDIA's assembler puts them behind it, to save registers. The warp's exchanges stand in line
 * with the loads, so those go first. */
INLINE bool sum_frame(walker *item, const survey *all, patch *now, patch *other) {
    uint sums[SUMS] = {0};
    uint lefts[ROWS];
    bool goes_on = item->to_come-- > 0;

    if (RAGGED) trim(now, &item->own);
    UNROLLED for (int row = 0; row < ROWS; row++) {
        lefts[row] = warp_read_below(now->words[row][3], 1);
    }
    sum_changes(sums, all, now, other);
    sums[CHANGED] = warp_sum(item->is_spare ? 0 : sums[CHANGED]);
    sums[DIFFERENCE] = warp_sum(item->is_spare ? 0 : sums[DIFFERENCE]);
    sums[BORDER_STEPS] = steps_on_seam(now);

    item->frame.at += all->frame_step;
    if (goes_on) load_patch(other, &item->own, &item->first, item->frame);
    if (!item->is_spare) {
        sum_levels(sums, all, now);
        sum_steps_down(sums, &item->own, now);
        sum_steps_across(sums, &item->own, now, lefts);
    }

    UNROLLED for (int i = 0; i < SUMS; i++) {
        if (i != CHANGED && i != DIFFERENCE) sums[i] = warp_sum(sums[i]);
    }
    deliver(item, sums);
    return goes_on;
}

INLINE void walk(walker *item, const survey *all, spot before) {
    patch even = {{{0}}}, odd = {{{0}}};

    load_rows(&odd, &item->own, moved(before, item->own.top, item->own.left));
    load_patch(&even, &item->own, &item->first, item->frame);
    if (RAGGED) trim(&odd, &item->own);
#if PTX
    /* The patches take turns, which saves moving one into the other. */
    while (sum_frame(item, all, &even, &odd) && sum_frame(item, all, &odd, &even)) {}
#else
    for (int left = item->to_come; left >= 0; left--) {
        sum_frame(item, all, &even, &odd);
        patch next = odd;
        odd = even;
        even = next;
    }
#endif
}

KERNEL void sum_tiles(ARRAY(partials), ARRAY(frames), ARRAY(previous), survey all) {
    local uint totals[LONGEST_RUN * SUMS];
    uint run = (uint)GROUP_ID / (uint)all.tiles;
    uint tile = (uint)GROUP_ID - run * (uint)all.tiles;
    long start = run * all.run;
    int length = min(all.run, all.count - start);

    for (int i = ITEM; i < length * SUMS; i += GROUP)
        totals[i] = 0;
    group_sync();

    if (LOAD > 1) all.column_step = all.previous_column_step = SIZE;
    long part = (long)tile * GROUP + ITEM;
    bool warp_has_work = part - LANE < all.parts;
    walker item = {outline_of(&all, min(part, all.parts - 1)),
                   outline_of(&all, warp_has_work ? part - LANE : 0),
                   part >= all.parts,
                   frame_of(&all, FIRST(char, frames), start),
                   length - 1,
                   totals};
    item.first.has_left &= warp_has_work;

    /* Behind a branch, each of a warp's exchanges would first check that its lanes are together. */
    if (warp_has_work || WARP > 1)
        walk(&item, &all, frame_before(&all, FIRST(char, frames), FIRST(char, previous), start));

    group_sync();
    for (int i = ITEM; i < length * SUMS; i += GROUP)
        FIRST(ulong, partials)[(start * SUMS + i) * all.tiles + tile] = totals[i];
}
