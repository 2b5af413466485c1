/* The disk cache's files. Nothing here fails a build or touches the error message. */
#ifndef FY_PROGRAM_CACHE_H
#define FY_PROGRAM_CACHE_H

#include "base/text.h"
#include "program/recipe.h"

bool fy_cache_is_usable(void);

/* False on a miss. The caller checks what it gets. */
bool fy_cache_read(const fy_recipe *recipe, const char *identity, fy_text *file);

/* Stores an entry, and removes the least recently used ones that pass the limit. */
void fy_cache_write(const fy_recipe *recipe, const char *identity, const fy_text *file);

#endif
