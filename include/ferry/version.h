/* The version of these headers, and of the library that a program runs with. */
#ifndef FERRY_VERSION_H
#define FERRY_VERSION_H

#include <ferry/macros.h>

#define FERRY_VERSION_MAJOR 0
#define FERRY_VERSION_MINOR 1
#define FERRY_VERSION_PATCH 0

FERRY_BEGIN_

/* The running library's version, as "MAJOR.MINOR.PATCH". */
const char *ferry_version(void);

FERRY_END_

#endif
