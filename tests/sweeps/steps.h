/* Between the steps of one run, and the sweep that judges it. */
#ifndef TESTS_SWEEPS_STEPS_H
#define TESTS_SWEEPS_STEPS_H

#include "sweep.h"

#include "base/hash.h"

typedef struct run_record {
    ferry_status status; /* of the first step that failed */
    char message[1024];
    const char *wrong; /* the first expectation that did not hold */
    fy_hash results;
} run_record;

extern run_record record;

/* Clears the record and `output`, and fills `input` with one of two sets of data. */
void begin_run(int data);

void release_step_objects(void);

#endif
