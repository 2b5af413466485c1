/* What is the same on every system. The rest is in posix/ and windows/. */
#include "base/file.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

fy_phrase fy_reason(int error) {
    return fy_phrase_of("%s", strerror(error));
}

char *fy_temporary_path(const char *path, int64_t process) {
    static atomic_uint serial;
    fy_text name = {0};

    fy_text_print(&name, "%s.tmp%" PRId64 "%u%" PRId64, path, process, atomic_fetch_add(&serial, 1),
                  fy_now() % 1000000);
    return fy_text_take(&name);
}
