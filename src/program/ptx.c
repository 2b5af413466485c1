#include "program/ptx.h"

#include <string.h>

/* A block is `.metadata N { "title", item, ... }`. The one that gathers a kernel's lists has the
 * number of parameters among its items. */
static bool is_empty(const char *block, const char *end) {
    const char *title = strchr(block, '"');
    const char *count = strstr(block, ".b32 0,");

    if (!title || strncmp(title, "\"cl_kernel_arg_", 15) != 0) return false;
    return !memchr(block, ',', (size_t)(end - block)) || (count && count < end);
}

bool fy_ptx_drop_empty_lists(const char *ptx, fy_text *mended) {
    const char *section = strstr(ptx, ".metadata_section");
    const char *copied = ptx;
    bool kept = false;

    for (const char *block = section; block && (block = strstr(block + 1, "\n.metadata "));) {
        const char *end = strstr(block, "\n}");
        if (!end) return false;
        if (!is_empty(block, end)) {
            kept = true;
            continue;
        }
        fy_text_append(mended, copied, (size_t)(block - copied));
        copied = end + 2;
    }
    if (copied == ptx) return false;

    /* The section is the end of the text, and goes too if nothing is left in it. */
    if (!kept) mended->size = (size_t)(section - ptx);
    fy_text_append(mended, copied, kept ? strlen(copied) : 0);
    return !mended->failed;
}

bool fy_ptx_allow_warpgroups(const char *ptx, fy_text *mended) {
    static const char target[] = "\n.target sm_90";
    const char *line = strstr(ptx, target);

    if (!line || !strstr(line, "wgmma.")) return false;
    const char *rest = line + strlen(target);
    if (*rest == 'a') return false;

    fy_text_append(mended, ptx, (size_t)(rest - ptx));
    fy_text_append(mended, "a", 1);
    fy_text_append(mended, rest, strlen(rest));
    return !mended->failed;
}
