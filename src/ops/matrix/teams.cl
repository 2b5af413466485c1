/* Teams: the work-items of a group that share some sums of the type sum_t.
 *
 * A team's size and place are arguments, so one program serves long sums and short ones, whether
 * their terms lie next to each other or the sums lie side by side. Either way, neighbouring
 * work-items read neighbouring memory. */

/* What fy_teams_run() passes. */
#define TEAMS long team_count, long teams_per_group, long team_lanes, long teams_interleave
#define JOIN_TEAM join_team(team_count, teams_per_group, team_lanes, teams_interleave)

/* Loops to a constant unroll before a call is inlined, which keeps the sums in registers. */
#define MOST_TEAM_SUMS 8

typedef struct {
    long number;
    int lane;
    int lanes;
    int spacing;  /* from one lane's work-item to the next's */
    int has_work; /* the others only keep the group's barriers */
} team_t;

INLINE team_t join_team(long count, int per_group, int lanes, bool interleaved) {
    int period = interleaved ? per_group : lanes;
    int slow = (uint)ITEM / (uint)period;
    int fast = ITEM - slow * period;
    int slot = interleaved ? fast : slow;
    team_t team;

    team.number = GROUP_ID * per_group + slot;
    team.lane = interleaved ? slow : fast;
    team.lanes = GROUP > 1 ? lanes : 1;
    team.spacing = interleaved ? per_group : 1;
    team.has_work = team.lane < lanes && team.number < count;
    return team;
}

/* Takes the fastest-changing index off a flat position. A GPU divides 32 bits far faster. */
INLINE long take_index(long *position, long length) {
    long whole = *position;

    *position = 0;
    if (whole < length) return whole;
    *position = whole >> 32 ? whole / length : (uint)whole / (uint)length;
    return whole - *position * length;
}

#define FOLDED_LANES 16

/* Lanes from `width` up to `end` hand their sums to those below `width`. */
INLINE void fold_lanes(team_t team, int width, int end, sum_t *sums, const int count,
                       local sum_t *room) {
    local sum_t *own = room + ITEM;

    UNROLLED for (int i = 0; i < MOST_TEAM_SUMS; i++) {
        if (i < count && team.lane >= width && team.lane < end) own[i * GROUP] = sums[i];
    }
    group_sync();
    if (team.lane >= width) end = 0;
    _Pragma("nounroll") for (int apart = width; team.lane + apart < end; apart += width) {
        UNROLLED for (int i = 0; i < MOST_TEAM_SUMS; i++) {
            if (i < count) sums[i] += own[i * GROUP + apart * team.spacing];
        }
    }
}

/* Adds `count` sums over the team, in a fixed order, and says whether this work-item has the
 * totals. `room` has `count` sums for each of the group's work-items, which must all make the call.
 */
INLINE bool add_over_team(team_t team, sum_t *sums, const int count, local sum_t *room) {
#if GROUP > 1
    fold_lanes(team, FOLDED_LANES, team.lanes, sums, count, room);
    fold_lanes(team, 1, min(team.lanes, FOLDED_LANES), sums, count, room);
#endif
    return team.has_work && !team.lane;
}
