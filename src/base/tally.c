#include "base/tally.h"

#include "base/thread.h"

#include <string.h>

enum { ROOM = FY_MOST_ROWS + FERRY_ACTIVITY_COPY };

static fy_mutex lock = FY_MUTEX_INIT;
static ferry_summary_row rows[ROOM];
static size_t size;
static fy_row first = 1;

static size_t find(ferry_activity activity, const char *name, const char *route) {
    size_t at = 0;

    while (at < size && (rows[at].name != name || rows[at].activity != activity ||
                         strcmp(rows[at].route, route) != 0))
        at++;
    return at;
}

fy_row fy_tally_count(ferry_activity activity, fy_name name, const char *route, uint64_t bytes,
                      uint64_t items) {
    fy_lock(&lock);
    size_t at = find(activity, fy_name_text(name), route);
    if (at == size && size >= FY_MOST_ROWS) {
        name = FY_OTHER_NAMES;
        route = "";
        at = find(activity, fy_name_text(name), route);
    }
    if (at == size)
        rows[size++] = FERRY_INIT(ferry_summary_row, .activity = activity,
                                  .name = fy_name_text(name), .route = route);
    rows[at].count++;
    rows[at].bytes += bytes;
    rows[at].items += items;
    fy_row row = first + at;
    fy_unlock(&lock);
    return row;
}

void fy_tally_time(fy_row row, int64_t nanoseconds, int untimed) {
    fy_lock(&lock);
    if (row >= first) {
        rows[row - first].seconds += (double)nanoseconds * 1e-9;
        rows[row - first].untimed += (uint64_t)(int64_t)untimed;
    }
    fy_unlock(&lock);
}

void fy_tally_clear(void) {
    fy_lock(&lock);
    first += size;
    size = 0;
    fy_unlock(&lock);
}

size_t fy_tally_size(void) {
    fy_lock(&lock);
    size_t now = size;
    fy_unlock(&lock);
    return now;
}

bool fy_tally_read(size_t index, ferry_summary_row *row) {
    fy_lock(&lock);
    bool found = index < size;
    if (found) *row = rows[index];
    fy_unlock(&lock);
    return found;
}
