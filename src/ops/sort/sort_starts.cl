/* Turns a table of counts[span][digit] into the position in the row at which each span's keys of
 * each digit start. A group takes one table, and a work-item one digit at a time. */

#define DIGITS 256
#define AT_ONCE 16

KERNEL void find_starts(ARRAY(counts), long spans) {
    local place_t starts[DIGITS];
    global place_t *table = FIRST(place_t, counts) + GROUP_ID * spans * DIGITS;

    for (int digit = ITEM; digit < DIGITS; digit += GROUP) {
        place_t total = 0;
        _Pragma("unroll 16") for (int span = 0; span < (int)spans; span++) {
            total += table[span * DIGITS + digit];
        }
        starts[digit] = total;
    }
    group_sync();

    if (ITEM == 0) {
        place_t next = 0;
        for (int digit = 0; digit < DIGITS; digit++) {
            place_t total = starts[digit];
            starts[digit] = next;
            next += total;
        }
    }
    group_sync();

    for (int digit = ITEM; digit < DIGITS; digit += GROUP) {
        place_t next = starts[digit];
        for (int span = 0; span < (int)spans; span += AT_ONCE) {
            global place_t *column = table + span * DIGITS + digit;
            place_t counts[AT_ONCE];
            UNROLLED for (int i = 0; i < AT_ONCE; i++) {
                counts[i] = span + i < (int)spans ? column[i * DIGITS] : 0;
            }
            UNROLLED for (int i = 0; i < AT_ONCE; i++) {
                if (span + i < (int)spans) column[i * DIGITS] = next;
                next += counts[i];
            }
        }
    }
}
