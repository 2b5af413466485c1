/* Pastes included files into a source, with #line marks that keep the compiler's messages true.
 *
 * The driver then needs no files. The text is the whole cache key, a saved program is complete, a
 * driver's own cache cannot miss an edited header, and include paths may have spaces. */
#ifndef FY_PROGRAM_SOURCE_H
#define FY_PROGRAM_SOURCE_H

#include "base/text.h"

enum { FY_LARGEST_SOURCE = 64 << 20 };

typedef struct fy_source {
    const char *name;
    const char *text; /* NULL: `name` is a file to read */
    const char *const *include_paths;
    size_t include_path_count;
    const char *flags; /* the compiler's, which may define macros */
} fy_source;

/* Appends to `out`. Where only the driver can follow the includes, it clears `*complete` and
 * appends the source as it is: when files are picked through a macro or __has_include, when pasting
 * repeats itself without bound, and when `*complete` is clear to begin with. */
ferry_status fy_source_flatten(const fy_source *source, fy_text *out, bool *complete);

#endif
