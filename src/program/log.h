/* Makes a compiler's log speak of the user's files. */
#ifndef FY_PROGRAM_LOG_H
#define FY_PROGRAM_LOG_H

#include <stddef.h>

/* NVIDIA's compiler ignores #line, and counts the lines of all that it was given as "<kernel>:N".
 * This follows the marks in `source`, which came after `prologue`. Gives a new string, or NULL if
 * memory ran out. */
char *fy_log_translate(const char *log, const char *prologue, const char *source);

#endif
