/* One thread reads offsets several times more slowly than a GPU takes their messages, so many are
 * shared out among the host's threads. */
#include "ops/digest/survey.h"

#include "base/checked.h"
#include "base/team.h"

#include <inttypes.h>

enum { SHARE_LENGTH = 1 << 16, FEWEST_SHARES = 4 };

typedef struct survey {
    const ferry_array *offsets;
    fy_offset_bounds allowed;
    _Atomic int64_t next;
    atomic_bool found;
} survey;

static ferry_status refuse(ferry_type type, int64_t index, int64_t offset, int64_t before,
                           fy_offset_bounds allowed) {
    if (offset < 0 && type != FERRY_U64)
        return fy_invalid("`offsets`[%" PRId64 "] is %" PRId64 ", and must not be negative", index,
                          offset);
    if (offset < 0 || offset > allowed.limit)
        return fy_invalid("`offsets`[%" PRId64 "] is %" PRIu64 ", and `bytes` has only %" PRId64,
                          index, (uint64_t)offset, allowed.limit);
    if (offset < before)
        return fy_invalid("`offsets`[%" PRId64 "] is %" PRId64
                          ", and must not be less than the one before it, %" PRId64,
                          index, offset, before);
    return fy_fail(FERRY_ERROR_MEMORY,
                   "message %" PRId64 " cannot be split, so it needs %s of device memory, and "
                   "there is room for %s; free some arrays, or raise FERRY_MEMORY_LIMIT",
                   index - 1, fy_bytes((uint64_t)(offset - before)).text,
                   fy_bytes((uint64_t)allowed.longest).text);
}

/* The first wrong index from `start` up to `stop`, or `stop`. */
static int64_t find_wrong(const survey *all, int64_t start, int64_t stop) {
    const ferry_array offsets = *all->offsets;
    const fy_offset_bounds allowed = all->allowed;
    int64_t before = fy_max(0, fy_offset_at(&offsets, fy_max(0, start - 1)));

    for (int64_t i = start; i < stop; i++) {
        int64_t offset = fy_offset_at(&offsets, i);
        if (offset < before || offset > allowed.limit || offset - before > allowed.longest)
            return i;
        before = offset;
    }
    return stop;
}

static void take_shares(void *argument) {
    survey *all = argument;
    int64_t count = all->offsets->shape[0];

    while (!atomic_load(&all->found)) {
        int64_t start = atomic_fetch_add(&all->next, SHARE_LENGTH);
        int64_t stop = fy_min(count, start + SHARE_LENGTH);
        if (start >= count) return;
        if (find_wrong(all, start, stop) < stop) atomic_store(&all->found, true);
    }
}

static ferry_status share_out(survey *all, int64_t shares) {
    fy_chore job = {.work = take_shares, .argument = all};
    fy_team *team = NULL;

    ferry_status status = fy_team_acquire(&team);
    if (status) return status;
    fy_team_start(team, &job, fy_min(fy_team_size(team), shares) - 1);
    take_shares(all);
    fy_team_finish(team, &job);
    fy_team_release(team);
    return FERRY_OK;
}

ferry_status fy_offsets_survey(const ferry_array *offsets, int64_t first,
                               fy_offset_bounds allowed) {
    survey all = {.offsets = offsets, .allowed = allowed};
    int64_t count = offsets->shape[0];

    if (count / SHARE_LENGTH >= FEWEST_SHARES) {
        ferry_status status = share_out(&all, count / SHARE_LENGTH);
        if (status || !atomic_load(&all.found)) return status;
    }
    int64_t index = find_wrong(&all, 0, count);
    if (index == count) return FERRY_OK;
    return refuse(offsets->type, first + index, fy_offset_at(offsets, index),
                  fy_offset_at(offsets, fy_max(0, index - 1)), allowed);
}
