#include "transfer/host_copy.h"

#include "base/checked.h"
#include "base/clock.h"
#include "base/trace.h"

#define PIECE (512 * FY_KIB)
#define SMALLEST_SHARED (2 * FY_MIB)
#define SMALLEST_STREAMED                                                                          \
    (16 * FY_MIB) /* less than this may still be in a cache when it is read                        \
                   */

typedef struct task {
    const fy_layout *layout;
    char *to;
    const char *from;
    _Atomic int64_t next;
} task;

static void copy_pieces(void *argument) {
    task *shared = argument;
    int64_t bytes = shared->layout->bytes;

    for (int64_t at; (at = atomic_fetch_add(&shared->next, PIECE)) < bytes;)
        fy_layout_copy(shared->layout, shared->to, shared->from, at, fy_min(PIECE, bytes - at),
                       bytes >= SMALLEST_STREAMED);
}

static void share_out(fy_team *team, const fy_layout *layout, char *to, const char *from) {
    if (layout->bytes < SMALLEST_SHARED) {
        fy_layout_copy(layout, to, from, 0, layout->bytes, false);
        return;
    }

    task shared = {.layout = layout, .to = to, .from = from};
    fy_chore job = {.work = copy_pieces, .argument = &shared};
    fy_team_start(team, &job, layout->bytes / PIECE - 1);
    copy_pieces(&shared);
    fy_team_finish(team, &job);
}

void fy_host_copy(fy_team *team, const fy_layout *layout, char *to, const char *from) {
    const fy_subject *subject = fy_tracing() ? fy_current_subject() : NULL;
    int64_t start = subject ? fy_now() : 0;

    share_out(team, layout, to, from);
    if (subject) fy_tally_time(subject->row, fy_now() - start, 0);
}
