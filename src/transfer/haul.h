/* A haul: host copies that helper threads make in order, while their owner does other things. */
#ifndef FY_TRANSFER_HAUL_H
#define FY_TRANSFER_HAUL_H

#include "base/team.h"
#include "transfer/layout.h"

/* One copy. All zeros counts as done. */
typedef struct fy_load {
    fy_layout layout;
    char *to;
    const char *from;
    bool stream;
    _Atomic int64_t next;
    _Atomic int64_t pieces_left;
} fy_load;

typedef struct fy_haul fy_haul;

/* A `brief` haul stages past the caches: all its bytes would still be in the cores' own, which the
 * bus is slow to read. */
ferry_status fy_haul_start(bool brief, fy_haul **haul);

/* Starts a copy between two host arrays, using a load that is done. */
void fy_haul_add(fy_haul *haul, fy_load *load, const ferry_array *to, const ferry_array *from);

static inline bool fy_load_is_done(const fy_load *load) {
    return !atomic_load(&load->pieces_left);
}

/* Copies one piece on the calling thread; false if none is waiting. Helpers may never come, so the
 * owner calls this whenever it has nothing else to do. */
bool fy_haul_help(fy_haul *haul);

/* Drops the pieces that have not begun, and waits for the others. Takes NULL. */
void fy_haul_stop(fy_haul *haul);

#endif
