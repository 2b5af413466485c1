/* The sum of all earlier tiles' totals, within one launch. Work-groups wait for each other here, so
 * it is only for devices on which that is safe.
 *
 * The totals form a tree with 32 children to a node, which is stored level by level. A tile adds up
 * its earlier siblings, then its parent's, and so on, and a last child publishes its parent. So no
 * wait is more than a few steps deep, and the order of the additions depends on the tile's number
 * alone. A total of type `link_t` is stored 32 bits to a word, each with a flag, so it needs no
 * fence. The words start as zeros. */

#if CHAINED

#define LINK_WORDS ((int)sizeof(link_t) / 4)
#define CHILDREN 32
#define READY ((ulong)1 << 32)

typedef union {
    uint halves[LINK_WORDS];
    link_t link;
} link_halves;

#if WARP > 1

INLINE ulong load_shared_word(global const ulong *word) {
    ulong value;
    __asm__ volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
}

INLINE void store_shared_word(global ulong *word, ulong value) {
    __asm__ volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

/* The tiles just before this one are seldom ready yet, and asking holds up their stores. */
INLINE void pause(void) {
    __asm__ volatile("nanosleep.u32 %0;" ::"r"(PAUSE_NS));
}

#else

INLINE ulong load_shared_word(global const ulong *word) {
    return *(volatile global const ulong *)word;
}

INLINE void store_shared_word(global ulong *word, ulong value) {
    *(volatile global ulong *)word = value;
}

#endif

INLINE void publish(global ulong *node, link_t total) {
    link_halves each = {.link = total};
    UNROLLED for (int i = 0; i < LINK_WORDS; i++) {
        store_shared_word(node + i, READY | each.halves[i]);
    }
}

INLINE void peek(global const ulong *node, ulong *words) {
    UNROLLED for (int i = 0; i < LINK_WORDS; i++) {
        words[i] = load_shared_word(node + i);
    }
}

INLINE bool is_ready(const ulong *words) {
    ulong all = READY;
    UNROLLED for (int i = 0; i < LINK_WORDS; i++) {
        all &= words[i];
    }
    return all;
}

#if WARP > 1

INLINE link_t sum_of_lanes(const ulong *words) {
    link_halves sum;

    UNROLLED for (int i = 0; i < LINK_WORDS; i++) {
        sum.halves[i] = (uint)words[i];
    }
    UNROLLED for (int distance = 1; distance < WARP; distance *= 2) {
        link_halves other;
        UNROLLED for (int i = 0; i < LINK_WORDS; i++) {
            other.halves[i] = warp_read(sum.halves[i], LANE ^ distance);
        }
        sum.link += other.link;
    }
    return sum.link;
}

/* One warp calls this for tile `tile` of `tiles`, which is at most 32^LEVELS. */
INLINE link_t sum_of_earlier(global ulong *tree, uint tile, uint tiles, link_t own) {
    global ulong *nodes[LEVELS];
    ulong words[LEVELS][LINK_WORDS];
    link_t earlier = 0;
    bool publishes = true;

    if (LANE == 0) publish(tree + (ulong)tile * LINK_WORDS, own);
    if (tiles > WARP) pause();
    UNROLLED for (int level = 0; level < LEVELS; level++) {
        uint node = tile >> 5 * level;
        nodes[level] = tree + (ulong)(node / WARP * WARP + LANE) * LINK_WORDS;
        UNROLLED for (int i = 0; i < LINK_WORDS; i++) {
            words[level][i] = READY;
        }
        if (LANE < node % WARP) peek(nodes[level], words[level]);
        tree += (ulong)tiles * LINK_WORDS;
        tiles = (tiles + WARP - 1) / WARP;
    }
    UNROLLED for (int level = 0; level < LEVELS; level++) {
        uint node = tile >> 5 * level;
        if (!node) break;
        while (!is_ready(words[level]))
            peek(nodes[level], words[level]);

        link_t siblings = sum_of_lanes(words[level]);
        earlier += siblings;
        own += siblings;
        publishes &= node % WARP == WARP - 1;
        if (level + 1 < LEVELS && publishes && LANE == node / WARP % WARP)
            publish(nodes[level + 1], own);
    }
    return earlier;
}

#else

INLINE link_t wait_for(global const ulong *node) {
    ulong words[LINK_WORDS];
    link_halves total;

    do {
        peek(node, words);
    } while (!is_ready(words));
    UNROLLED for (int i = 0; i < LINK_WORDS; i++) {
        total.halves[i] = (uint)words[i];
    }
    return total.link;
}

/* Without warps, one work-item reads the siblings in turn. */
INLINE link_t sum_of_earlier(global ulong *tree, uint tile, uint tiles, link_t own) {
    link_t earlier = 0;
    bool publishes = true;

    for (uint level = 0, node = tile; level < LEVELS; level++, node /= CHILDREN) {
        link_t siblings = 0;

        if (publishes) publish(tree + (ulong)node * LINK_WORDS, own);
        for (uint sibling = node / CHILDREN * CHILDREN; sibling < node; sibling++)
            siblings += wait_for(tree + (ulong)sibling * LINK_WORDS);
        earlier += siblings;
        own += siblings;
        publishes &= node % CHILDREN == CHILDREN - 1;
        tree += (ulong)tiles * LINK_WORDS;
        tiles = (tiles + CHILDREN - 1) / CHILDREN;
    }
    return earlier;
}

#endif

/* Numbers the work-groups in the order in which they start, so that none waits for one that has yet
 * to. */
INLINE uint take_ticket(global ulong *counter, local uint *room) {
    if (ITEM == 0) *room = atomic_inc((global uint *)counter);
    group_sync();
    return *room;
}

#endif
