/* Resolves typedefs and structs. Drivers report only a type's name, so Ferry compiles the source
 * again with a small kernel after it, which asks the compiler what each name stands for. */
#ifndef FY_PROGRAM_PROBE_H
#define FY_PROGRAM_PROBE_H

#include "program/compiler.h"
#include "program/signature.h"

/* Does nothing where all types are built in. A name that cannot be probed stays unclassified. */
ferry_status fy_probe_types(fy_context *context, const fy_recipe *recipe, bool unoptimized,
                            fy_signatures *all);

#endif
