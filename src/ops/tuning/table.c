/* Finds a family's values for a device, and remembers them until the file is read again. */
#include "base/thread.h"
#include "base/trace.h"
#include "ops/tuning/file.h"

#include <ferry/op.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ANSWERS = 128 };

typedef struct answer {
    const fy_device *device;
    const fy_op_family *family;
    fy_tuning tuning;
} answer;

static fy_mutex lock = FY_MUTEX_INIT;
static bool file_was_read;
static fy_text file;
static answer answers[MOST_ANSWERS];
static size_t answers_given;
static answer trial;

fy_phrase fy_tuning_scope(const fy_device *device, int rank) {
    switch (rank) {
    case 0: return fy_phrase_of("default");
    case 1: return fy_phrase_of("kind %s", fy_is_host(device) ? "cpu" : "gpu");
    case 2: return fy_phrase_of("vendor %s", device->maker);
    case 3: return fy_phrase_of("architecture %s", device->architecture.text);
    default: break;
    }

    /* A section's name is one line, with no comment mark, and no blanks at its end. */
    fy_phrase scope = fy_phrase_of("device %s", device->about.name);
    size_t size = strcspn(scope.text, "\r\n");
    while (scope.text[size - 1] == ' ' || scope.text[size - 1] == '\t')
        size--;
    scope.text[size] = '\0';
    for (char *mark = strchr(scope.text, '#'); mark; mark = strchr(mark, '#'))
        *mark = '_';
    return scope;
}

static void apply_presets(const fy_op_family *family, const char *scope, fy_tuning *tuning) {
    for (const fy_preset *preset = family->presets; preset->scope; preset++) {
        if (strcmp(preset->scope, scope) != 0) continue;
        for (int i = 0; i < FY_MOST_KNOBS; i++) {
            if (preset->tuning.values[i]) tuning->values[i] = preset->tuning.values[i];
        }
    }
}

static void apply_file(const fy_op_family *family, const char *scope, fy_tuning *tuning) {
    fy_tuning_reader reader = {.rest = {file.data, file.size}};

    while (fy_tuning_next_line(&reader)) {
        int knob = fy_tuning_line_knob(&reader, family);
        if (knob < 0 || !fy_excerpt_is(reader.scope, scope)) continue;
        int32_t value = fy_tuning_line_choice(&reader, &family->knobs[knob]);
        if (value) tuning->values[knob] = value;
    }
}

static ferry_status read_file(fy_text *problem) {
    char *path = NULL;

    fy_text_free(&file);
    answers_given = 0;
    file_was_read = true;
    ferry_status status = fy_tuning_path(&path);
    if (path) status = fy_tuning_file_read(path, &file, problem);
    free(path);
    return status;
}

static fy_tuning work_out(const fy_device *device, const fy_op_family *family) {
    fy_tuning tuning = {0};

    if (!file_was_read) {
        fy_text problem = {0};
        read_file(&problem);
        fy_text_free(&problem);
    }
    for (int rank = 0; rank < FY_TUNING_SCOPES; rank++) {
        fy_phrase scope = fy_tuning_scope(device, rank);
        apply_presets(family, scope.text, &tuning);
        apply_file(family, scope.text, &tuning);
    }
    return tuning;
}

static const answer *find_answer(const fy_device *device, const fy_op_family *family) {
    if (trial.device == device && trial.family == family) return &trial;
    for (size_t i = 0; i < answers_given && i < MOST_ANSWERS; i++) {
        if (answers[i].device == device && answers[i].family == family) return &answers[i];
    }

    fy_tuning tuning = work_out(device, family);
    answer *oldest = &answers[answers_given++ % MOST_ANSWERS];
    *oldest = (answer){device, family, tuning};
    return oldest;
}

fy_tuning fy_tuning_for(const fy_device *device, const fy_op_family *family) {
    fy_lock(&lock);
    fy_tuning tuning = find_answer(device, family)->tuning;
    fy_unlock(&lock);
    return tuning;
}

void fy_tuning_try(const fy_device *device, const fy_op_family *family, const fy_tuning *tuning) {
    fy_lock(&lock);
    trial = tuning ? (answer){device, family, *tuning} : (answer){0};
    fy_unlock(&lock);
}

ferry_status ferry_tuning_reload(void) {
    FY_TRACE_CALL();
    fy_text problem = {0};

    ferry_status status = fy_check_process();
    if (status) return fy_within(status, __func__);

    fy_lock(&lock);
    status = read_file(&problem);
    fy_unlock(&lock);
    if (status == FERRY_ERROR_MEMORY) status = fy_no_host_memory();
    else if (status) fy_set_message("%s. The whole file is ignored", fy_text_string(&problem));
    fy_text_free(&problem);
    return fy_within(status, __func__);
}
