/* Helper threads for host copies, shared by the whole process and started on first need. */
#ifndef FY_BASE_TEAM_H
#define FY_BASE_TEAM_H

#include "base/thread.h"

/* With this many, a copy is held back by main memory and no longer by each core. */
enum { FY_MANY_THREADS = 12 };

typedef struct fy_team fy_team;

/* Helpers join a job only if they are free, and may come late or never. So the thread that starts a
 * job must be able to finish it alone. */
typedef struct fy_chore {
    void (*work)(void *argument);
    void *argument;

    /* The team's own. */
    int vacancies;
    atomic_int running;
    struct fy_chore *next;
} fy_chore;

/* The threads end with the last release. */
ferry_status fy_team_acquire(fy_team **team);
void fy_team_release(fy_team *team);

/* How many threads may work on one job, counting the caller: FERRY_THREADS, or by the processors.
 */
int fy_team_size(const fy_team *team);

/* Invites up to `helpers` threads to call job->work once each. */
void fy_team_start(fy_team *team, fy_chore *job, int64_t helpers);

/* Invites helpers to a started job again, until up to `helpers` are at work on it. */
void fy_team_invite(fy_team *team, fy_chore *job, int64_t helpers);

/* Withdraws the invitation and waits for the helpers that came. */
void fy_team_finish(fy_team *team, fy_chore *job);

#endif
