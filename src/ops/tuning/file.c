/* Finds, reads and rewrites the tuning file. */
#include "ops/tuning/file.h"

#include "base/file.h"
#include "base/home.h"
#include "base/settings.h"

#include <errno.h>
#include <ferry/op.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTE = 40 };

ferry_status fy_tuning_path(char **path) {
    const char *chosen = fy_environment("FERRY_TUNING_FILE");
    fy_home home = fy_config_home();
    fy_text text = {0};

    *path = NULL;
    if (chosen) fy_text_print(&text, "%s", chosen);
    else if (home.base) fy_text_print(&text, "%s%s/ferry/tuning.txt", home.base, home.below);
    else return FERRY_OK;
    *path = fy_text_take(&text);
    return *path ? FERRY_OK : fy_no_host_memory();
}

static void check_choice(fy_tuning_reader *reader, const fy_op_family *family) {
    int index = fy_tuning_line_knob(reader, family);
    if (index < 0 || fy_tuning_line_choice(reader, &family->knobs[index])) return;

    const fy_knob *knob = &family->knobs[index];
    int quoted = reader->value.size < LONGEST_QUOTE ? (int)reader->value.size : LONGEST_QUOTE;
    reader->status = FERRY_ERROR_FILE;
    reader->problem = fy_phrase_of("%s.%s is %.*s, and must be one of %s", family->name, knob->name,
                                   quoted, reader->value.start, fy_knob_choices(knob).text);
}

static ferry_status check_text(const char *path, const fy_text *text, fy_text *problem) {
    fy_tuning_reader reader = {.rest = {fy_text_string(text), text->size}};

    while (fy_tuning_next_line(&reader)) {
        for (const fy_op_family *const *family = fy_op_families; *family; family++)
            check_choice(&reader, *family);
    }
    if (reader.status)
        fy_text_print(problem, "%s, line %d: %s", path, reader.number, reader.problem.text);
    return reader.status;
}

ferry_status fy_tuning_file_read(const char *path, fy_text *text, fy_text *problem) {
    ferry_status status = FERRY_ERROR_FILE;
    fy_file_identity identity;

    int error = fy_file_read(path, FY_LARGEST_TUNING_FILE, text);
    bool null_device = !error && !text->size && !fy_file_identify(path, &identity);
    if (error == ENOENT || error == ENOTDIR || null_device) status = FERRY_OK;
    else if (!error) status = check_text(path, text, problem);
    else if (error == EFBIG)
        fy_text_print(problem, "%s is too large: a tuning file has at most %s", path,
                      fy_bytes(FY_LARGEST_TUNING_FILE).text);
    else fy_text_print(problem, "cannot read %s: %s", path, fy_reason(error).text);

    if (status) fy_text_free(text);
    return error == ENOMEM ? FERRY_ERROR_MEMORY : status;
}

/* What is saved. */
typedef struct entry {
    fy_phrase scope;
    const fy_op_family *family;
    const fy_tuning *tuning;
} entry;

/* The last line of the scope that is not blank, or 0. */
static int find_last_line(fy_excerpt old, const char *scope) {
    fy_tuning_reader reader = {.rest = old};
    int last = 0;

    while (fy_tuning_next_line(&reader)) {
        bool filled = reader.kind == FY_LINE_SECTION || reader.kind == FY_LINE_VALUE;
        if (filled && fy_excerpt_is(reader.scope, scope)) last = reader.number;
    }
    return last;
}

static void write_values(fy_text *text, const entry *saved, const char *newline) {
    const fy_op_family *family = saved->family;

    for (int i = 0; family->knobs[i].name; i++)
        fy_text_print(text, "%s.%s = %s%s", family->name, family->knobs[i].name,
                      fy_knob_value(&family->knobs[i], saved->tuning->values[i]).text, newline);
}

/* Every line that is not replaced is kept byte for byte. */
static void rewrite(fy_excerpt old, const entry *saved, fy_text *text) {
    const char *newline = strstr(old.start, "\r\n") ? "\r\n" : "\n";
    int last = find_last_line(old, saved->scope.text);
    fy_tuning_reader reader = {.rest = old};

    while (fy_tuning_next_line(&reader)) {
        bool replaced = fy_excerpt_is(reader.scope, saved->scope.text) &&
                        fy_tuning_line_knob(&reader, saved->family) >= 0;
        if (reader.kind == FY_LINE_END && !last) {
            fy_text_print(text, "[%s]%s", saved->scope.text, newline);
            write_values(text, saved, newline);
        }
        if (!replaced) fy_text_append(text, reader.line.start, reader.line.size);
        if (reader.number == last) write_values(text, saved, newline);
    }
}

static ferry_status write_file(const char *path, const fy_text *text) {
    char *folder = fy_string_copy(path, fy_path_folder_size(path));
    if (!folder) return fy_no_host_memory();

    /* A folder that others share will do, and any other failure shows in the write. */
    if (*folder) fy_folder_make_private(folder);
    free(folder);

    char *target = fy_path_resolve(path); /* a link stays a link */
    int error = text->size > FY_LARGEST_TUNING_FILE
                    ? EFBIG
                    : fy_file_replace(target ? target : path, text->data, text->size, false);
    free(target);
    if (!error) return FERRY_OK;
    return fy_fail(FERRY_ERROR_FILE, "cannot write %s: %s", path, fy_reason(error).text);
}

static ferry_status save_at(const char *path, const entry *saved) {
    fy_text old = {0}, problem = {0}, text = {0};

    ferry_status status = fy_tuning_file_read(path, &old, &problem);
    if (status) fy_set_message("%s", fy_text_string(&problem));
    if (!status && !old.size) fy_text_print(&old, FY_TUNING_MAGIC " %d\nend\n", FY_TUNING_VERSION);
    if (!status) rewrite((fy_excerpt){fy_text_string(&old), old.size}, saved, &text);
    if (!status) status = old.failed || text.failed ? fy_no_host_memory() : write_file(path, &text);

    fy_text_free(&old);
    fy_text_free(&problem);
    fy_text_free(&text);
    return status;
}

ferry_status fy_tuning_save(const fy_device *device, const fy_op_family *family,
                            const fy_tuning *tuning) {
    entry saved = {fy_tuning_scope(device, FY_TUNING_SCOPES - 1), family, tuning};
    char *path = NULL;

    ferry_status status = fy_tuning_path(&path);
    if (!status && !path)
        status =
            fy_fail(FERRY_ERROR_FILE,
                    "there is no place for a tuning file: none of FERRY_TUNING_FILE, %s is set",
                    fy_config_home().variables);
    if (!status) status = save_at(path, &saved);
    free(path);
    return status ? status : ferry_tuning_reload();
}
