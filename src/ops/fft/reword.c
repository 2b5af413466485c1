/* Turns VkFFT's kernel into the body of a pass. */
#include "ops/fft/vkfft.h"

#include "base/checked.h"

#include <string.h>

enum { STORE, LOAD, QUOTED_BYTES = 40 };

/* The first that matches counts. Those that mean NULL are refused: they would bypass load() and
 * store(), ask about a launch that is not the body's own, or skip the end of the pass. */
static const struct {
    const char *said;
    const char *meant;
} rewordings[] = {
    [STORE] = {"outputs[inoutID] =", "store(&tile, inoutID,"},
    [LOAD] = {"inputs[inoutID]", "load(&tile, inoutID)"},
    {"unsigned int", "BODY_INDEX"},
    {"get_local_id", "BODY_ID"},
    {"get_global_id", "BODY_ORIGIN"},
    {"get_group_id", "BODY_ORIGIN"},
    {"barrier", "BODY_BARRIER"},
    {"native_cos", "BODY_COS"},
    {"native_sin", "BODY_SIN"},
    {"outputs", NULL},
    {"inputs", NULL},
    {"get_", NULL},
    {"native_", NULL},
    {"return", NULL},
};

static void append(fy_text *text, const char *string) {
    fy_text_append(text, string, strlen(string));
}

/* Its index, or -1. */
static int rewording_at(const char *at) {
    for (int i = 0; i < (int)FY_LENGTH(rewordings); i++) {
        const char *said = rewordings[i].said;
        if (*at == *said && !strncmp(at, said, strlen(said))) return i;
    }
    return -1;
}

static ferry_status reword_body(fy_text *text, const char *at, const char *end) {
    bool has_load = false;
    bool has_store = false;
    bool is_storing = false;

    while (at < end) {
        int found = rewording_at(at);
        if (found < 0) {
            if (is_storing && *at == ';') append(text, ")");
            is_storing &= *at != ';';
            fy_text_append(text, at++, 1);
            continue;
        }
        if (!rewordings[found].meant)
            return fy_fail(FERRY_ERROR_UNSUPPORTED,
                           "VkFFT wrote `%.*s`, which Ferry cannot use; build with VkFFT 1.2.26",
                           (int)fy_min(QUOTED_BYTES, (int64_t)strcspn(at, ";\n")), at);
        append(text, rewordings[found].meant);
        at += strlen(rewordings[found].said);
        has_load |= found == LOAD;
        has_store |= found == STORE;
        is_storing |= found == STORE;
    }
    if (has_load && has_store) return FERRY_OK;
    return fy_fail(FERRY_ERROR_UNSUPPORTED, "VkFFT wrote a kernel without `%s`",
                   rewordings[has_load ? STORE : LOAD].said);
}

ferry_status fy_vkfft_reword(fy_text *text, const char *source) {
    const char *head = strstr(source, "__kernel");
    const char *body = head ? strchr(head, '{') : NULL;
    const char *end = body ? strrchr(body, '}') : NULL;

    if (!end) return fy_fail(FERRY_ERROR_UNSUPPORTED, "VkFFT wrote a program without a kernel");
    append(text, "\n#line 1 \"VkFFT\"\n");
    fy_text_append(text, source, (size_t)(head - source));
    append(text, "BEGIN_PASS");
    ferry_status status = reword_body(text, body + 1, end);
    append(text, "\nEND_PASS\n");
    return status;
}
