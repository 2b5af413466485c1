/* Takes the lines of a tuning file apart. */
#include "ops/tuning/file.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

bool fy_excerpt_is(fy_excerpt excerpt, const char *text) {
    return excerpt.size == strlen(text) &&
           (!excerpt.size || !memcmp(excerpt.start, text, excerpt.size));
}

static fy_excerpt after(fy_excerpt text, size_t count) {
    return (fy_excerpt){text.start + count, text.size - count};
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static fy_excerpt trimmed(fy_excerpt text) {
    while (text.size && is_blank(text.start[0]))
        text = after(text, 1);
    while (text.size && is_blank(text.start[text.size - 1]))
        text.size--;
    return text;
}

static fy_excerpt without_comment(fy_excerpt text) {
    const char *mark = memchr(text.start, '#', text.size);
    if (mark) text.size = (size_t)(mark - text.start);
    return trimmed(text);
}

/* Steps over `prefix`, if the text starts with it. */
static bool take(fy_excerpt *text, const char *prefix) {
    size_t size = strlen(prefix);
    if (text->size < size || memcmp(text->start, prefix, size) != 0) return false;
    *text = after(*text, size);
    return true;
}

static fy_excerpt take_word(fy_excerpt *text) {
    fy_excerpt word = {text->start, 0};
    while (word.size < text->size && fy_is_word(word.start[word.size]))
        word.size++;
    *text = after(*text, word.size);
    return word;
}

/* 0 unless it is a number of up to nine digits. */
static int32_t number_of(fy_excerpt text) {
    int32_t number = 0;

    if (text.size > 9) return 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!fy_is_digit(text.start[i])) return 0;
        number = number * 10 + (text.start[i] - '0');
    }
    return number;
}

static bool refuse(fy_tuning_reader *reader, const char *problem) {
    reader->status = FERRY_ERROR_FILE;
    reader->problem = fy_phrase_of("%s", problem);
    return false;
}

static bool read_version(fy_tuning_reader *reader, fy_excerpt text) {
    int32_t version = take(&text, FY_TUNING_MAGIC " ") ? number_of(trimmed(text)) : 0;

    if (!version) return refuse(reader, "a tuning file starts with `" FY_TUNING_MAGIC " 1`");
    if (version > FY_TUNING_VERSION) {
        reader->status = FERRY_ERROR_UNSUPPORTED;
        reader->problem = fy_phrase_of("the file has version %d, which is newer than this Ferry's "
                                       "%d; upgrade the library",
                                       version, FY_TUNING_VERSION);
        return false;
    }
    reader->kind = FY_LINE_VERSION;
    reader->started = true;
    return true;
}

static bool is_scope(fy_excerpt scope) {
    if (fy_excerpt_is(scope, "default")) return true;
    if (fy_excerpt_is(scope, "kind cpu") || fy_excerpt_is(scope, "kind gpu")) return true;
    if (take(&scope, "device ")) return true;
    if (!take(&scope, "vendor ") && !take(&scope, "architecture ")) return false;

    /* Later releases may know more of these, but none that is spelled so. */
    for (size_t i = 0; i < scope.size; i++) {
        if (is_blank(scope.start[i]) || (scope.start[i] >= 'A' && scope.start[i] <= 'Z'))
            return false;
    }
    return true;
}

static bool read_section(fy_tuning_reader *reader, fy_excerpt text) {
    if (text.size && text.start[text.size - 1] == ']') {
        reader->kind = FY_LINE_SECTION;
        reader->scope = trimmed((fy_excerpt){text.start, text.size - 1});
        if (is_scope(reader->scope)) return true;
    }
    return refuse(
        reader,
        "a section is [default], [kind cpu], [kind gpu], [vendor NAME], "
        "[architecture NAME] or [device NAME]; only a device's name has capitals or spaces");
}

static bool read_value(fy_tuning_reader *reader, fy_excerpt text) {
    reader->family = take_word(&text);
    bool dotted = take(&text, ".");
    reader->knob = take_word(&text);
    text = trimmed(text);
    bool assigned = take(&text, "=");
    reader->value = trimmed(text);

    if (!reader->family.size || !dotted || !reader->knob.size || !assigned || !reader->value.size)
        return refuse(reader, "expected `FAMILY.KNOB = VALUE`, a [section] or `end`");
    if (!reader->scope.size) return refuse(reader, "a value needs a section, such as [default]");
    reader->kind = FY_LINE_VALUE;
    return true;
}

static bool read_line(fy_tuning_reader *reader, fy_excerpt text) {
    reader->kind = FY_LINE_BLANK;
    if (memchr(text.start, '\0', text.size))
        return refuse(reader, "there is a zero byte; a tuning file is UTF-8 text");
    text = without_comment(text);
    if (!text.size) return true;
    if (!reader->started) return read_version(reader, text);
    if (reader->ended) return refuse(reader, "there is more after `end`");
    if (take(&text, "[")) return read_section(reader, text);
    if (!fy_excerpt_is(text, "end")) return read_value(reader, text);
    reader->kind = FY_LINE_END;
    reader->ended = true;
    return true;
}

bool fy_tuning_next_line(fy_tuning_reader *reader) {
    if (reader->status) return false;
    if (!reader->rest.size) {
        if (!reader->number) reader->number = 1;
        return !reader->ended && refuse(reader, "the file is cut short: `end` is missing");
    }

    const char *newline = memchr(reader->rest.start, '\n', reader->rest.size);
    reader->line = reader->rest;
    if (newline) reader->line.size = (size_t)(newline - reader->rest.start) + 1;
    reader->rest = after(reader->rest, reader->line.size);

    fy_excerpt text = reader->line;
    if (!reader->number++) take(&text, BYTE_ORDER_MARK);
    return read_line(reader, text);
}

int fy_tuning_line_knob(const fy_tuning_reader *reader, const fy_op_family *family) {
    if (reader->kind != FY_LINE_VALUE || !fy_excerpt_is(reader->family, family->name)) return -1;
    for (int i = 0; family->knobs[i].name; i++) {
        if (fy_excerpt_is(reader->knob, family->knobs[i].name)) return i;
    }
    return -1;
}

int32_t fy_tuning_line_choice(const fy_tuning_reader *reader, const fy_knob *knob) {
    int32_t value = number_of(reader->value);

    if (fy_knob_is_switch(knob) && fy_excerpt_is(reader->value, "off")) value = FY_OFF;
    if (fy_knob_is_switch(knob) && fy_excerpt_is(reader->value, "on")) value = FY_ON;
    return fy_knob_position(knob, value) < 0 ? 0 : value;
}
