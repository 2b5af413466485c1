/* A file that an environment variable names, which Ferry writes as the program runs. */
#ifndef FY_BASE_OUTLET_H
#define FY_BASE_OUTLET_H

#include "base/text.h"

#include <stdio.h>

/* Its owner takes care of locking. */
typedef struct fy_outlet {
    const char *variable;
    FILE *file; /* NULL if the variable is unset, or after a failure */
} fy_outlet;

/* Creates the file, unless it is open. "%p" in its name is the process's id, and "-" is standard
 * error. */
ferry_status fy_outlet_open(fy_outlet *outlet);

/* Writes at once. No call could return a failure of this, so it is told on standard error, and
 * ends the file. */
void fy_outlet_write(fy_outlet *outlet, const char *bytes, size_t size);

#endif
