/* The driver's compiler. */
#ifndef FY_PROGRAM_COMPILER_H
#define FY_PROGRAM_COMPILER_H

#include "device/context.h"
#include "program/recipe.h"

/* Compiles the recipe's source with `epilogue` after it. If the source is at fault, the status is
 * FERRY_ERROR_BUILD. Either way `*log`, which the caller frees, has what the compiler said. */
ferry_status fy_compile_source(fy_context *context, const fy_recipe *recipe, const char *epilogue,
                               bool unoptimized, cl_program *result, char **log);

/* NULL if the driver refuses it. Some crash on a damaged binary, so check it first. */
cl_program fy_load_binary(fy_context *context, const fy_recipe *recipe, bool unoptimized,
                          const void *binary, size_t size);

/* PoCL renames a kernel or parameter that is called as a built-in function is, such as `length`.
 * This gives the name as the user wrote it, and fy_create_kernel takes that name. */
const char *fy_name_as_written(const char *reported);
ferry_status fy_create_kernel(cl_program program, const char *name, cl_kernel *kernel);

/* Appends a program's binary. */
cl_int fy_read_binary(cl_program program, fy_text *binary);

/* Appends everything besides a recipe that a binary depends on. */
void fy_compiler_identity(const fy_device *device, fy_text *identity);

#endif
