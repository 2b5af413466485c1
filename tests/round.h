/* One call of each kind of op on the same input, for tests of what holds for all of them. They are
 * on integers, so that checking them waits for nothing until the trial ends. */
#ifndef TESTS_ROUND_H
#define TESTS_ROUND_H

#include "oracles.h"

enum {
    MAPPED,
    TOTAL,
    POSITION,
    DOWN,
    ACROSS,
    SCANNED,
    SCANNED_DOWN,
    SCANNED_ACROSS,
    SELECTED,
    KEPT
};
enum { OUTPUTS = KEPT + 1 };

typedef struct op_round {
    specimen *in;
    specimen *row; /* broadcast against `in` */
    specimen *out[OUTPUTS];
} op_round;

/* `shape` has two axes. */
op_round new_round(ferry_shape shape, site from, site to);

/* Makes the calls, and puts the right results in the models. */
void check_round(const op_round *round);

/* Makes the same calls and no more, so any thread may. */
ferry_status run_round(const op_round *round);

#endif
