/* A recipe: all that it takes to build a program, on any device. */
#ifndef FY_PROGRAM_RECIPE_H
#define FY_PROGRAM_RECIPE_H

#include <ferry/program.h>

typedef struct fy_recipe {
    char *name;
    char *source; /* with its defines and included files */
    char *flags;
    bool retry_unoptimized;
    bool cached;
    bool trusted;  /* it is Ferry's own, so its parameters' types are not worked out */
    bool complete; /* false if the driver will read files that Ferry could not follow */
} fy_recipe;

/* From a string, or from the file at `path` if `text` is NULL. Free it even after a failure. */
ferry_status fy_recipe_create(const char *text, const char *path, const ferry_build_options *given,
                              fy_recipe *recipe);
void fy_recipe_free(fy_recipe *recipe);

#endif
