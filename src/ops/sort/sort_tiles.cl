/* One pass of a radix sort from the lowest byte up, by tiles of GROUP * KEYS keys.
 *
 * Each band loads a run of the tile, a key for each lane at a time, and counts its digits. A scan
 * of those counts gives each band its first slot for each digit. Keys then go to their slots in
 * local memory, from where each digit's keys leave as one run. Values follow through the same
 * memory. A row's last tile is filled up with keys that sort last, so only loads and stores see its
 * end.
 *
 * Where a tile's runs go is found in one of two ways. If CHAINED, a group has one tile, and learns
 * it from the tiles before. Otherwise a group has a span of tiles, whose starts are in a table. */

#define TILE (GROUP * KEYS)

/* The first work-items each keep the books of OWNED digits. */
#define OWNED (GROUP < DIGITS ? DIGITS / GROUP : 1)
#define OWNS (GROUP <= DIGITS || ITEM < DIGITS)
#define OWN(i) (ITEM * OWNED + (i))

typedef struct {
    union {
        key_t keys[TILE];
        value_t values[TILE];
    } slots;
    uint counters[BANDS][DIGITS];
    place_t moves[DIGITS]; /* from a slot to its position in the row, modulo the type's range */
    uint scan[GROUP_ROOM];
    uint ticket;
} tile_room;

/* What a work-item holds of a tile. */
typedef struct {
    key_t keys[KEYS];
    uint slots[KEYS];
    uint counts[OWNED];
    uint firsts[OWNED]; /* slots */
} tile_share;

INLINE int first_loaded(void) {
    return BAND_ID * BAND * KEYS + BAND_LANE;
}

INLINE void clear_counters(local tile_room *room) {
    UNROLLED for (int i = 0; i < DIGITS / BAND; i++) {
        room->counters[BAND_ID][i * BAND + BAND_LANE] = 0;
    }
}

INLINE void load_keys(tile_share *share, global const key_t *keys, int count, key_t flip) {
    global const key_t *own = keys + first_loaded();

    if (count == TILE) {
        UNROLLED for (int i = 0; i < KEYS; i++) share->keys[i] = own[i * BAND];
    } else {
        UNROLLED for (int i = 0; i < KEYS; i++) {
            share->keys[i] = i * BAND < count - first_loaded() ? own[i * BAND] : last_key(flip);
        }
    }
}

INLINE void count_digits(local tile_room *room, tile_share *share, digit_rule rule) {
    local uint *counters = room->counters[BAND_ID];
    UNROLLED for (int i = 0; i < KEYS; i++) atomic_inc(counters + digit_of(share->keys[i], rule));
    group_sync();

    UNROLLED for (int i = 0; i < OWNED; i++) {
        share->counts[i] = 0;
        if (!OWNS) continue;
        UNROLLED for (int band = 0; band < BANDS; band++) {
            share->counts[i] += room->counters[band][OWN(i)];
        }
    }
}

/* Turns each counter into the first slot for its band and digit. */
INLINE void share_out_slots(local tile_room *room, tile_share *share) {
    uint own = 0;
    uint all;
    UNROLLED for (int i = 0; i < OWNED; i++) own += share->counts[i];
    uint next = group_scan(own, room->scan, &all);

    UNROLLED for (int i = 0; i < OWNED; i++) {
        share->firsts[i] = next;
        if (!OWNS) continue;
        UNROLLED for (int band = 0; band < BANDS; band++) {
            uint count = room->counters[band][OWN(i)];
            room->counters[band][OWN(i)] = next;
            next += count;
        }
    }
    group_sync();
}

INLINE void fill_slots(local tile_room *room, tile_share *share, digit_rule rule) {
    /* Hides that the digits were taken before, since keeping them would cost a register each. */
    rule.shift = warp_read(rule.shift, 0);

    OVER_BAND_STEPS for (int i = 0; i < KEYS; i++) {
        uint slot = take_slot(room->counters[BAND_ID], digit_of(share->keys[i], rule), i);
        room->slots.keys[slot] = share->keys[i];
        if (VALUE_BYTES) share->slots[i] = slot;
    }
}

INLINE void store_keys(local tile_room *room, global key_t *row, place_t *places, int count,
                       digit_rule rule) {
    UNROLLED for (int i = 0; i < KEYS; i++) {
        int slot = i * GROUP + ITEM;
        key_t key = room->slots.keys[slot];
        places[i] = room->moves[digit_of(key, rule)] + slot;
        if (count == TILE || slot < count) row[places[i]] = key;
    }
}

INLINE void move_values(local tile_room *room, const tile_share *share, global value_t *row,
                        global const value_t *values, const place_t *places, int count) {
    value_t loaded[KEYS];

    /* The filling gets copies of the last value, which are never stored. */
    UNROLLED for (int i = 0; i < KEYS; i++) {
        loaded[i] = values[min(first_loaded() + i * BAND, count - 1)];
    }
    group_sync();
    UNROLLED for (int i = 0; i < KEYS; i++) room->slots.values[share->slots[i]] = loaded[i];
    group_sync();
    UNROLLED for (int i = 0; i < KEYS; i++) {
        if (i * GROUP + ITEM < count) row[places[i]] = room->slots.values[i * GROUP + ITEM];
    }
}

INLINE void empty_slots(local tile_room *room, const tile_share *share, pairs row, pairs tile,
                        int count, digit_rule rule) {
    place_t places[KEYS];

    group_sync();
    if (count == TILE) store_keys(room, row.keys, places, TILE, rule);
    else store_keys(room, row.keys, places, count, rule);
#if VALUE_BYTES
    move_values(room, share, row.values, tile.values, places, count);
#endif
}

#if CHAINED

/* Asks for the tile that a group will start on soon. */
INLINE void fetch_ahead(global const key_t *keys, long left) {
#if PTX && AHEAD
    if (left < (AHEAD + 1L) * TILE) return;
    for (int i = ITEM * (128 / KEY_BYTES); i < TILE; i += GROUP * (128 / KEY_BYTES))
        __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(keys + AHEAD * TILE + i));
#endif
}

KERNEL void scatter_tiles(PAIRS(to), PAIRS(from), ARRAY(starts), long length, long span, long spans,
                          long flip, long pass, ARRAY(chain)) {
    local tile_room room;
    tile_share share;
    digit_rule rule = rule_of_pass(pass, flip);

    if (ITEM == 0) room.ticket = take_ticket(FIRST(place_t, chain), pass);
    clear_counters(&room);
    group_sync();

    uint ticket = room.ticket;
    uint tiles = ((place_t)length + TILE - 1) / TILE;
    long row = ticket < tiles ? 0 : ticket / tiles;
    long start = (long)(ticket - (uint)row * tiles) * TILE;
    int count = min((long)TILE, length - start);
    pairs tile = PAIRS_AT(from, row * length + start);
    load_keys(&share, tile.keys, count, flip);
    fetch_ahead(tile.keys, length - start);
    count_digits(&room, &share, rule);

    global place_t *links = links_of(FIRST(place_t, chain), ticket);
    UNROLLED for (int i = 0; i < OWNED; i++) {
        if (OWNS && start) post(links + OWN(i), LINK_COUNT, share.counts[i], pass);
    }
    share_out_slots(&room, &share);
    fill_slots(&room, &share, rule);

    global place_t *starts = FIRST(place_t, starts) + (row * KEY_BYTES + pass) * spans * DIGITS;
    UNROLLED for (int i = 0; i < OWNED; i++) {
        if (!OWNS) continue;
        place_t place = start ? look_back(links + OWN(i), pass) : starts[OWN(i)];
        post(links + OWN(i), LINK_END, place + share.counts[i], pass);
        room.moves[OWN(i)] = place - share.firsts[i];
    }
    empty_slots(&room, &share, PAIRS_AT(to, row * length), tile, count, rule);
}

#else

KERNEL void scatter_tiles(PAIRS(to), PAIRS(from), ARRAY(starts), long length, long span, long spans,
                          long flip, long pass) {
    local tile_room room;
    tile_share share;
    digit_rule rule = rule_of_pass(pass, flip);
    long row = row_of_group(spans);
    long start = span_of_group(spans) * span;
    long stop = min(start + span, length);

    place_t places[OWNED];
    UNROLLED for (int i = 0; i < OWNED; i++) {
        places[i] = OWNS ? FIRST(place_t, starts)[GROUP_ID * DIGITS + OWN(i)] : 0;
    }

    do {
        int count = min((long)TILE, stop - start);
        pairs tile = PAIRS_AT(from, row * length + start);
        clear_counters(&room);
        load_keys(&share, tile.keys, count, flip);
        group_sync();
        count_digits(&room, &share, rule);
        share_out_slots(&room, &share);

        UNROLLED for (int i = 0; i < OWNED; i++) {
            if (OWNS) room.moves[OWN(i)] = places[i] - share.firsts[i];
            places[i] += share.counts[i];
        }
        fill_slots(&room, &share, rule);
        empty_slots(&room, &share, PAIRS_AT(to, row * length), tile, count, rule);
        group_sync();
        start += TILE;
    } while (start < stop);
}

#endif
