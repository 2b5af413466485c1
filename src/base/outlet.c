#include "base/outlet.h"

#include "base/file.h"
#include "base/settings.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Programs that this one starts do not inherit the file. */
#ifdef _WIN32
#define MODE "wbN"
#else
#define MODE "wbe"
#endif

static ferry_status create(fy_outlet *outlet, const char *path) {
    outlet->file = fopen(path, MODE);
    if (!outlet->file)
        return fy_fail(FERRY_ERROR_FILE, "%s names %s, which cannot be created: %s",
                       outlet->variable, path, fy_reason(errno).text);

    /* A forked child would write a buffer's contents a second time. */
    setvbuf(outlet->file, NULL, _IONBF, 0);
    return FERRY_OK;
}

ferry_status fy_outlet_open(fy_outlet *outlet) {
    const char *pattern = fy_environment(outlet->variable);
    fy_text path = {0};

    if (!pattern || outlet->file) return FERRY_OK;
    if (!strcmp(pattern, "-")) {
        outlet->file = stderr;
        return FERRY_OK;
    }
    for (const char *mark; (mark = strstr(pattern, "%p")); pattern = mark + 2)
        fy_text_print(&path, "%.*s%ld", (int)(mark - pattern), pattern, (long)getpid());
    fy_text_print(&path, "%s", pattern);

    ferry_status status = path.failed ? fy_no_host_memory() : create(outlet, path.data);
    fy_text_free(&path);
    return status;
}

void fy_outlet_write(fy_outlet *outlet, const char *bytes, size_t size) {
    if (!outlet->file || fwrite(bytes, 1, size, outlet->file) == size) return;

    fprintf(stderr, "ferry: the file of %s ends early: %s\n", outlet->variable,
            fy_reason(errno).text);
    if (outlet->file != stderr) fclose(outlet->file);
    outlet->file = NULL;
}
