#include <ferry/version.h>

#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)

const char *ferry_version(void) {
    return TEXT(FERRY_VERSION_MAJOR) "." TEXT(FERRY_VERSION_MINOR) "." TEXT(FERRY_VERSION_PATCH);
}
