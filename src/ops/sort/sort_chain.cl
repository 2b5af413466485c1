/* Passes each digit's position from tile to tile within one launch.
 *
 * A tile has a link for each digit: one word, with a state in its top two bits, so that no fence is
 * needed. It first posts its own count, and later the position at which its keys end. To find where
 * they start, it adds up the links before it, back to the nearest end. WINDOW links are loaded at a
 * time, because tiles finish much faster than one load returns.
 *
 * Tiles are handed out by ticket, so those that a tile waits for have started. Odd passes invert
 * the top bit. That makes the ends of the pass before read as empty, so the chain is zeroed once.
 *
 * The chain is a row of tickets, WINDOW rows that are only there to be loaded, and then the links.
 */

#define LINK_END ((place_t)1 << (8 * sizeof(place_t) - 1))
#define LINK_COUNT (LINK_END >> 1)

INLINE uint take_ticket(global place_t *chain, uint pass) {
    return atomic_inc((global uint *)chain + pass);
}

INLINE global place_t *links_of(global place_t *chain, uint ticket) {
    return chain + (1 + WINDOW + (long)ticket) * DIGITS;
}

INLINE place_t load_link(global place_t *link) {
#if PTX >= 70 && !WIDE
    uint word;
    __asm__ volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(word) : "l"(link));
    return word;
#else
    return *(volatile global place_t *)link;
#endif
}

INLINE void store_link(global place_t *link, place_t word) {
#if PTX >= 70 && !WIDE
    __asm__ volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(link), "r"(word));
#else
    *(volatile global place_t *)link = word;
#endif
}

INLINE place_t inversion_of(uint pass) {
    return pass % 2 ? LINK_END : 0;
}

INLINE void post(global place_t *link, place_t state, place_t number, uint pass) {
    store_link(link, (state | number) ^ inversion_of(pass));
}

/* Where the keys of this link start. The first tile of a row posts nothing but its end. */
INLINE place_t look_back(global place_t *link, uint pass) {
    place_t inversion = inversion_of(pass);
    place_t sum = 0;

    for (;; link -= WINDOW * DIGITS) {
        place_t words[WINDOW];
        UNROLLED for (int i = 0; i < WINDOW; i++) words[i] = load_link(link - (i + 1) * DIGITS);

        UNROLLED for (int i = 0; i < WINDOW; i++) {
            place_t word = words[i] ^ inversion;
            while (word < LINK_COUNT)
                word = load_link(link - (i + 1) * DIGITS) ^ inversion;
            sum += word;
            if (word >= LINK_END) return sum % LINK_COUNT;
        }
    }
}
