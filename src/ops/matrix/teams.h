/* The host's side of teams.cl: work-groups cut into teams, each of which adds up some sums. */
#ifndef FY_OPS_TEAMS_H
#define FY_OPS_TEAMS_H

#include "ops/core/job.h"

typedef struct fy_teams {
    int64_t count;
    int64_t per_group;
    int64_t lanes; /* the work-items of one team */
    bool interleaved;
} fy_teams;

/* For sums whose terms lie next to each other, and so do a team's work-items. A team has about
 * `lanes` of them, or the whole group. */
fy_teams fy_teams_along(int64_t group, int64_t count, int64_t lanes);

/* For sums that lie side by side. A group takes at least `width` teams, so that it reads long
 * enough runs, and their work-items take turns. */
fy_teams fy_teams_across(int64_t group, int64_t count, int64_t lanes, int64_t width);

static inline int64_t fy_teams_groups(const fy_teams *teams) {
    return fy_divide_up(teams->count, teams->per_group);
}

/* The largest group up to `wanted` whose work-items each have `bytes` of local memory. */
int64_t fy_teams_fit_group(const fy_device *device, int64_t wanted, int64_t bytes);

/* Adds the arguments that TEAMS declares, which come last, and queues the kernel. */
ferry_status fy_teams_run(fy_job *job, const char *kernel, const fy_teams *teams);

extern const fy_embedded fy_teams_cl;

#endif
