#include "fuzz.h"

#include "ops/tuning/file.h"

/* Saving rewrites a file line by line, so the lines must cover it with nothing between them. */
static void walk(const fy_text *text) {
    fy_tuning_reader reader = {.rest = {text->data, text->size}};
    const char *next = text->data;

    while (fy_tuning_next_line(&reader)) {
        require(reader.line.start == next);
        next += reader.line.size;
        for (const fy_op_family *const *family = fy_op_families; *family; family++) {
            int index = fy_tuning_line_knob(&reader, *family);
            if (index < 0) continue;

            const fy_knob *knob = &(*family)->knobs[index];
            require(fy_knob_position(knob, fy_tuning_line_choice(&reader, knob)) >= 0);
        }
    }
    require(!reader.status && next == text->data + text->size);
}

bool fuzz_one(const uint8_t *bytes, size_t size) {
    fy_text text = {0};
    fy_text problem = {0};

    bool accepted = !fy_tuning_file_read(fuzz_file(bytes, size), &text, &problem);
    require(accepted == !problem.size);
    if (accepted && size) walk(&text);
    fy_text_free(&text);
    fy_text_free(&problem);
    return accepted;
}
