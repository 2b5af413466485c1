/* After this header, a call of Ferry's that fails ends the program, and names its line. */
#ifndef DOCS_CHECKED_H
#define DOCS_CHECKED_H

#include <ferry/ferry.h>
#include <stdio.h>
#include <stdlib.h>

/* The next call must fail, and the program goes on. */
static bool next_call_fails;

static inline ferry_status example_checked(ferry_status status, const char *file, int line) {
    if ((status != FERRY_OK) != next_call_fails) {
        fprintf(stderr, "%s:%d: %s\n", file, line, status ? ferry_last_error() : "it was to fail");
        exit(99);
    }
    next_call_fails = false;
    return status;
}

/* The test writes this one from Ferry's headers. */
#include "statuses.h"

#endif
