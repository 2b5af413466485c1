/* Whether a program's parameters can be taken at their word.
 *
 * A CPU device works on host arrays in place. That is safe for FERRY_IN memory only if the kernel
 * cannot write through its const pointer, and for a loosely aligned pointer only if the kernel does
 * not read it as a wider type. Both need a cast or something like one, so Ferry looks for those. It
 * errs toward "yes", which costs a copy and never a wrong result. */
#ifndef FY_PROGRAM_CASTS_H
#define FY_PROGRAM_CASTS_H

#include "program/recipe.h"

typedef struct fy_casts {
    bool change_type;
    bool drop_const;
} fy_casts;

/* `log` is the compiler's, which warns of conversions that have no cast. */
fy_casts fy_find_casts(const fy_recipe *recipe, const char *log);

#endif
