/* Counting and failing the library's host allocations, and the threads that it starts. */
#ifndef TESTS_SWEEPS_HEAP_H
#define TESTS_SWEEPS_HEAP_H

#include <stdbool.h>

/* Fails the Nth request from now and, if `lasting`, all after it. N = 0 fails none. */
void heap_fail(long n, bool lasting);

/* The requests that were failed so far. */
long heap_faults(void);

/* Blocks that were allocated, less those that were freed. */
long heap_live(void);

#endif
