/* What the guests share. A call that fails ends the process with status 1. */
#ifndef TESTS_GUESTS_GUEST_H
#define TESTS_GUESTS_GUEST_H

#include <ferry/ferry.h>
#include <stdio.h>
#include <stdlib.h>

/* Enough i32 for a copy to start Ferry's threads on any device. */
enum { LARGE = 5 << 18 };

static const char add_source[] =
    "kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }";

static inline void must(ferry_status status) {
    if (!status) return;
    fprintf(stderr, "%s\n", ferry_last_error());
    exit(1);
}

#endif
