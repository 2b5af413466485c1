/* A tally for more bins than a table is worth: elements go straight to the global counts.
 *
 * Two things keep skewed data from queueing at one address. A work-item merges its runs of equal
 * bins. And the first bin to reach each slot of a hash table in local memory is counted there;
 * frequent bins tend to be the first. */

#define SLOTS (ROOM / 2)

typedef struct {
    local uint *owners;
    local uint *amounts;
    uint bin;
    uint run;
} tally;

INLINE tally tally_begin(local uint *room, global uint *scratch, uint slice, uint rows,
                         uint columns) {
    tally own = {room, room + SLOTS, NO_BIN, 0};
    for (uint slot = ITEM; slot < SLOTS; slot += GROUP) {
        own.owners[slot] = NO_BIN;
        own.amounts[slot] = 0;
    }
    group_sync();
    return own;
}

INLINE void end_run(tally *own, binning rule, global uint *counts) {
    if (own->bin == NO_BIN) return;

    uint slot = mul_hi(own->bin * 0x9e3779b1u, (uint)SLOTS);
    uint owner = atomic_cmpxchg(own->owners + slot, NO_BIN, own->bin);
    if (owner == NO_BIN || owner == own->bin) atomic_add(own->amounts + slot, own->run);
    else deliver(rule, counts, own->bin, own->run);
}

INLINE void tally_add(tally *own, binning rule, global uint *counts, uint bin, int turn) {
    if (bin != own->bin) {
        end_run(own, rule, counts);
        own->bin = bin;
        own->run = 0;
    }
    own->run++;
}

INLINE void tally_end(tally *own, binning rule, global uint *counts) {
    end_run(own, rule, counts);
    group_sync();
    for (uint slot = ITEM; slot < SLOTS; slot += GROUP)
        deliver(rule, counts, own->owners[slot], own->amounts[slot]);
}
