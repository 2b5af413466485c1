/* A lease: the record, on a block, that the host has locked part of it. These need the lock. */
#ifndef FY_MEMORY_LEASE_H
#define FY_MEMORY_LEASE_H

#include "memory/operand.h"

typedef struct fy_lease {
    bool writes;

    /* Filled in on admission. */
    uint64_t loan; /* a handle, which the host's array carries */
    ferry_array region;
    fy_timeline *timeline; /* borrowed: the lease's owner keeps it */
    uint64_t waits_before;

    /* The first use that was let in because a signal held it back. */
    fy_timeline *held_back;
    uint64_t held_back_waits;
    struct fy_lease *next;
} fy_lease;

/* Refuses a use of the operand that clashes with a lease. With `lease`, the use is a lock, and that
 * is entered. */
ferry_status fy_lease_admit(fy_block *block, fy_timeline *timeline, const fy_operand *operand,
                            fy_lease *lease);

/* The lease with this loan, or NULL. */
fy_lease *fy_lease_find(uint64_t loan);

/* Whether work that was held back has been let go, and so may have run, during the lease. */
bool fy_lease_was_breached(const fy_lease *lease);

void fy_lease_end(fy_lease *lease);

#endif
