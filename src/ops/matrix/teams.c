#include "ops/matrix/teams.h"

fy_teams fy_teams_along(int64_t group, int64_t count, int64_t lanes) {
    int64_t size = 1;

    while (size < fy_min(lanes, group))
        size *= 2;
    return (fy_teams){count, group / size, size, false};
}

fy_teams fy_teams_across(int64_t group, int64_t count, int64_t lanes, int64_t width) {
    width = fy_min(width, group);
    if (lanes >= group / width) return (fy_teams){count, width, group / width, true};
    return (fy_teams){count, group / lanes, lanes, true};
}

int64_t fy_teams_fit_group(const fy_device *device, int64_t wanted, int64_t bytes) {
    return fy_fit_group(device, fy_min(wanted, (int64_t)device->about.local_memory / bytes));
}

ferry_status fy_teams_run(fy_job *job, const char *kernel, const fy_teams *teams) {
    fy_job_long(job, teams->count);
    fy_job_long(job, teams->per_group);
    fy_job_long(job, teams->lanes);
    fy_job_long(job, teams->interleaved);
    return fy_job_run(job, kernel, fy_teams_groups(teams));
}
