/* The text of a tuning file; docs/tuning.md describes it. Every later release must open version 1.
 */
#ifndef FY_OPS_TUNING_FILE_H
#define FY_OPS_TUNING_FILE_H

#include "ops/tuning/tuning.h"

#define FY_TUNING_MAGIC "ferry-tuning"
enum { FY_TUNING_VERSION = 1, FY_LARGEST_TUNING_FILE = 1 << 20 };

/* Some of a file's text. */
typedef struct fy_excerpt {
    const char *start;
    size_t size;
} fy_excerpt;

bool fy_excerpt_is(fy_excerpt excerpt, const char *text);

typedef enum fy_line_kind {
    FY_LINE_BLANK,
    FY_LINE_VERSION,
    FY_LINE_SECTION,
    FY_LINE_VALUE,
    FY_LINE_END
} fy_line_kind;

/* Walks the lines of a text, which it borrows. Start from {.rest = {text, size}}. */
typedef struct fy_tuning_reader {
    fy_excerpt rest;
    bool started, ended;

    /* The line that was read last. */
    int number;
    fy_excerpt line; /* with its ending */
    fy_line_kind kind;
    fy_excerpt scope, family, knob, value;

    ferry_status status;
    fy_phrase problem;
} fy_tuning_reader;

/* False after the last line, or with `status` and `problem` set. */
bool fy_tuning_next_line(fy_tuning_reader *reader);

/* The knob of `family` that the line sets, or -1. */
int fy_tuning_line_knob(const fy_tuning_reader *reader, const fy_op_family *family);

/* The choice that the line gives its knob, or 0 if it is none. */
int32_t fy_tuning_line_choice(const fy_tuning_reader *reader, const fy_knob *knob);

/* Reads a whole file and checks it. `text` is left empty if it is missing or refused; a refusal is
 * explained in `problem`. */
ferry_status fy_tuning_file_read(const char *path, fy_text *text, fy_text *problem);

#endif
