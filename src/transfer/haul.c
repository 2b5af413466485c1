/* Loads are cut into pieces, and each piece is an entry in a ring that names its load. A thread
 * reads an entry and then claims it; the owner overwrites only entries that have been claimed. */
#include "transfer/haul.h"

#include "base/checked.h"
#include "base/clock.h"

#include <stdlib.h>

#define PIECE (128 * FY_KIB)

enum { ENTRIES = 2048, CACHE_LINE = 64, LINGER_NANOSECONDS = 100000 };

struct fy_haul {
    fy_team *team;
    fy_chore job;
    bool always_streams;
    _Atomic int64_t claimed;
    char apart[CACHE_LINE];
    _Atomic int64_t added;
    atomic_bool stopping;
    _Atomic(fy_load *) entries[ENTRIES];
};

bool fy_haul_help(fy_haul *haul) {
    int64_t entry = atomic_load(&haul->claimed);
    fy_load *load = NULL;

    do {
        if (entry >= atomic_load(&haul->added)) return false;
        load = atomic_load(&haul->entries[entry % ENTRIES]);
    } while (!atomic_compare_exchange_weak(&haul->claimed, &entry, entry + 1));

    int64_t begin = atomic_fetch_add(&load->next, PIECE);
    fy_layout_copy(&load->layout, load->to, load->from, begin,
                   fy_min(PIECE, load->layout.bytes - begin), load->stream);
    atomic_fetch_sub(&load->pieces_left, 1);
    return true;
}

/* A helper with nothing to do soon leaves, and is invited again with the next load. */
static void work(void *argument) {
    fy_haul *haul = argument;
    fy_pacer pacer = {0};

    while (!atomic_load(&haul->stopping)) {
        if (fy_haul_help(haul)) pacer.start = 0;
        else if (pacer.start && fy_now() - pacer.start > LINGER_NANOSECONDS) return;
        else fy_pace(&pacer);
    }
}

ferry_status fy_haul_start(bool brief, fy_haul **haul) {
    fy_haul *made = calloc(1, sizeof *made);
    if (!made) return fy_no_host_memory();

    ferry_status status = fy_team_acquire(&made->team);
    if (status) {
        free(made);
        return status;
    }
    made->always_streams = brief || fy_team_size(made->team) < FY_MANY_THREADS;
    made->job = (fy_chore){.work = work, .argument = made};
    fy_team_start(made->team, &made->job, 0);
    *haul = made;
    return FERRY_OK;
}

void fy_haul_add(fy_haul *haul, fy_load *load, const ferry_array *to, const ferry_array *from) {
    if (!ferry_array_elements(*to)) return;

    load->layout = fy_layout_of(to, from, FY_TO);
    load->to = to->data;
    load->from = from->data;

    /* The bus reads a ring fastest from the caches, and results would only push it out of them. */
    load->stream = to->place != FERRY_PLACE_PINNED || haul->always_streams;
    int64_t pieces = fy_divide_up(load->layout.bytes, PIECE);
    atomic_store(&load->next, 0);
    atomic_store(&load->pieces_left, pieces);

    for (int64_t added = atomic_load(&haul->added); pieces;) {
        int64_t claimed = atomic_load(&haul->claimed);
        int64_t count = fy_min(pieces, ENTRIES - (added - claimed));
        for (int64_t i = 0; i < count; i++)
            atomic_store_explicit(&haul->entries[added++ % ENTRIES], load, memory_order_relaxed);
        atomic_store(&haul->added, added);
        pieces -= count;
        if (count) fy_team_invite(haul->team, &haul->job, added - claimed - 1);
        else fy_haul_help(haul);
    }
}

void fy_haul_stop(fy_haul *haul) {
    if (!haul) return;
    atomic_store(&haul->stopping, true);
    fy_team_finish(haul->team, &haul->job);
    fy_team_release(haul->team);
    free(haul);
}
