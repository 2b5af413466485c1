#include "program/log.h"

#include "base/text.h"
#include "program/lexer.h"

#include <stdlib.h>
#include <string.h>

/* Appends "NAME:LINE" for a line of the source, counted from 1. False if no mark comes before it.
 */
static bool locate(fy_text *out, const char *source, long wanted) {
    static const char mark[] = "#line ";
    const char *name = NULL;
    long line = 0;

    for (long number = 1; number < wanted && *source; number++, source = fy_next_line(source)) {
        line++;
        if (strncmp(source, mark, strlen(mark)) != 0) continue;
        char *rest = NULL;
        line = strtol(source + strlen(mark), &rest, 10);
        if (!strncmp(rest, " \"", 2)) name = rest + 2;
    }
    if (!name) return false;

    for (; *name && *name != '"' && *name != '\n'; name++) {
        if (*name == '\\' && name[1]) name++;
        fy_text_append(out, name, 1);
    }
    fy_text_print(out, ":%ld", line);
    return true;
}

char *fy_log_translate(const char *log, const char *prologue, const char *source) {
    static const char origin[] = "<kernel>:";
    fy_text out = {0};
    long skipped = 0;

    for (; *prologue; prologue++)
        skipped += *prologue == '\n';
    for (const char *found; (found = strstr(log, origin));) {
        char *rest = NULL;
        long line = strtol(found + strlen(origin), &rest, 10);
        fy_text_append(&out, log, (size_t)(found - log));
        if (!locate(&out, source, line - skipped))
            fy_text_append(&out, found, (size_t)(rest - found));
        log = rest;
    }
    fy_text_append(&out, log, strlen(log));
    return fy_text_take(&out);
}
