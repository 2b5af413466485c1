#include "base/settings.h"

#include "base/checked.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_STRUCT = 65536 };

static ferry_status check_struct_size(uint64_t size, size_t word) {
    if (size >= word && size <= LARGEST_STRUCT && size % word == 0) return FERRY_OK;
    return fy_invalid("`struct_size` is %" PRIu64 "; make the struct with FERRY_INIT", size);
}

ferry_status fy_options_read(const void *given, void *known, size_t known_size) {
    uint32_t size = 0;

    memset(known, 0, known_size);
    if (!given) return FERRY_OK;
    memcpy(&size, given, sizeof size);
    ferry_status status = check_struct_size(size, sizeof size);
    if (status) return status;

    const unsigned char *bytes = given;
    for (size_t i = known_size; i < size; i++) {
        if (bytes[i])
            return fy_fail(FERRY_ERROR_UNSUPPORTED,
                           "an option at byte %zu is set, and this version of Ferry knows only the "
                           "first %zu bytes; upgrade the library",
                           i, known_size);
    }
    memcpy(known, given, size < known_size ? size : known_size);
    return FERRY_OK;
}

ferry_status fy_option_switch(const char *name, uint64_t value) {
    if (value <= 1) return FERRY_OK;
    return fy_invalid("the option `%s` is %" PRIu64 "; it takes 0 or 1", name, value);
}

ferry_status fy_report_write(void *given, const void *known, size_t known_size) {
    uint64_t size = 0;

    memcpy(&size, given, sizeof size);
    ferry_status status = check_struct_size(size, sizeof size);
    if (status) return status;

    memset(given, 0, size);
    memcpy(given, known, size < known_size ? size : known_size);
    memcpy(given, &size, sizeof size);
    return FERRY_OK;
}

const char *fy_environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool parse_unit(const char *text, int64_t *unit) {
    static const char letters[] = "KMGT";

    *unit = 1;
    if (!*text || fy_equals_folded(text, "B")) return true;
    for (const char *letter = letters; *letter; letter++) {
        *unit *= 1024;
        if (fy_equals_folded(text, fy_phrase_of("%c", *letter).text) ||
            fy_equals_folded(text, fy_phrase_of("%cB", *letter).text) ||
            fy_equals_folded(text, fy_phrase_of("%ciB", *letter).text))
            return true;
    }
    return false;
}

bool fy_parse_size(const char *text, int64_t *bytes) {
    int64_t whole = 0;
    int64_t unit = 1;
    double fraction = 0;

    if (!fy_is_digit(*text)) return false;
    for (; fy_is_digit(*text); text++) {
        if (!fy_multiply(whole, 10, &whole) || !fy_add(whole, *text - '0', &whole)) return false;
    }
    if (*text == '.') {
        double place = 1;
        for (text++; fy_is_digit(*text); text++) {
            place *= 10;
            fraction += (*text - '0') / place;
        }
    }
    if (*text == ' ') text++;
    return parse_unit(text, &unit) && fy_multiply(whole, unit, &whole) &&
           fy_add(whole, (int64_t)(fraction * (double)unit), bytes);
}

ferry_status fy_environment_size(const char *name, int64_t *bytes) {
    const char *value = fy_environment(name);
    if (!value || fy_parse_size(value, bytes)) return FERRY_OK;
    return fy_invalid("%s is \"%s\", which is not a size; write it as 256M or 2G", name, value);
}
