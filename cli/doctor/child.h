/* Work in a process of its own, so that a driver that crashes or hangs costs one finding.
 *
 * The doctor's own process never loads a driver, which is what lets it fork. */
#ifndef CLI_DOCTOR_CHILD_H
#define CLI_DOCTOR_CHILD_H

#include "doctor/report.h"

typedef struct child_task {
    void (*run)(const void *state);
    const void *state;
    bool exits_fully; /* with the exit handlers of Ferry and the drivers, as a program does */
} child_task;

typedef struct child_fate {
    bool hung;
    sentence story; /* as "crashed (Aborted)", with the last that it printed */
} child_fate;

/* How long a child may go without reporting anything. */
void child_set_patience(double seconds);

/* False, with `fate` filled in, unless the task ran to its end. Whatever the child prints goes to
 * standard error. */
bool child_run(child_task task, child_fate *fate);

#endif
