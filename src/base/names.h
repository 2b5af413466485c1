/* The names of arrays and kernels, each kept once for the life of the process. A name is a small
 * number, so a value or a record can hold one with nothing to free. */
#ifndef FY_BASE_NAMES_H
#define FY_BASE_NAMES_H

#include "base/text.h"

typedef uint32_t fy_name;

enum {
    FY_UNNAMED,
    FY_OTHER_NAMES, /* what is given once there is no room for more */
    FY_MOST_NAMES = 4096,
    FY_LONGEST_NAME = 127 /* bytes; the rest is dropped */
};

fy_name fy_name_of(const char *text);

/* "owner/part" */
fy_name fy_name_within(const char *owner, const char *part);

/* Takes any number. */
const char *fy_name_text(uint64_t name);

typedef struct fy_escaped {
    char text[6 * FY_LONGEST_NAME + 1];
} fy_escaped;

/* The start of `text`, fit for a JSON string and for a terminal: quotes and control characters are
 * escaped, and each byte that is not UTF-8 becomes U+FFFD. */
fy_escaped fy_escape(const char *text);

#endif
