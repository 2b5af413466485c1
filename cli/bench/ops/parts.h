/* Shares a loop among the host's processors, so that data and checks cost about as much as the
 * transfers. */
#ifndef CLI_BENCH_PARTS_H
#define CLI_BENCH_PARTS_H

#include <stdint.h>

enum { MOST_PARTS = 32 };

typedef struct part {
    int index;
    int64_t start, stop;
} part;

typedef uint64_t part_function(const void *state, part range);

/* Cuts 0 to `count` into parts, the same way each time, and adds up what the function gives for
 * them. The sum wraps. */
uint64_t parts_sum(int64_t count, part_function *function, const void *state);

#endif
