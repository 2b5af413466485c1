/* Shared libraries, loaded at run time. They are never unloaded: drivers crash when they are. */
#ifndef FY_BASE_LIBRARY_H
#define FY_BASE_LIBRARY_H

#include "base/text.h"

typedef void (*fy_function)(void);

/* NULL on failure, with the system's reason in `why`. */
void *fy_library_open(const char *name, fy_phrase *why);

/* NULL if the library lacks it. */
fy_function fy_library_function(void *library, const char *name);

#endif
