#include "base/names.h"

#include "base/hash.h"
#include "base/thread.h"

#include <stdio.h>
#include <string.h>

enum { FIRST_FREE = FY_OTHER_NAMES + 1, BUCKETS = 2 * FY_MOST_NAMES };

static fy_mutex lock = FY_MUTEX_INIT;
static char texts[FY_MOST_NAMES][FY_LONGEST_NAME + 1];
static uint16_t buckets[BUCKETS];
static _Atomic fy_name used = FIRST_FREE;

static bool continues(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* A long name is cut between characters. */
static size_t kept_size(const char *text) {
    size_t size = 0;

    while (size < FY_LONGEST_NAME && text[size])
        size++;
    for (int back = 0; back < 3 && size == FY_LONGEST_NAME - (size_t)back; back++)
        size -= continues(text[size]);
    return size;
}

fy_name fy_name_of(const char *text) {
    size_t size = text ? kept_size(text) : 0;
    if (!size || fy_forked()) return FY_UNNAMED;

    fy_hash hash = fy_hash_of(text, size);
    size_t at = (size_t)(hash.bytes[0] | hash.bytes[1] << 8) % BUCKETS;

    fy_lock(&lock);
    while (buckets[at] && (memcmp(texts[buckets[at]], text, size) != 0 || texts[buckets[at]][size]))
        at = (at + 1) % BUCKETS;
    if (!buckets[at] && used < FY_MOST_NAMES) {
        memcpy(texts[used], text, size);
        buckets[at] = (uint16_t)used++;
    }
    fy_name name = buckets[at] ? buckets[at] : FY_OTHER_NAMES;
    fy_unlock(&lock);
    return name;
}

fy_name fy_name_within(const char *owner, const char *part) {
    return fy_name_of(fy_phrase_of("%s/%s", owner, part).text);
}

const char *fy_name_text(uint64_t name) {
    if (name == FY_OTHER_NAMES) return "(others)";
    return name >= FIRST_FREE && name < used ? texts[name] : "(unnamed)";
}

/* The bytes of the character at `text`, or 0 if that is not UTF-8. */
static size_t decode(const char *text, uint32_t *code) {
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = (unsigned char)*text;
    size_t size = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;

    *code = first;
    if (first < 0x80) return 1;
    if (first < 0xC0 || first >= 0xF8) return 0;
    *code &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if (!continues(text[i])) return 0;
        *code = *code << 6 | ((unsigned char)text[i] & 0x3FU);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code >= lowest[size] && *code <= 0x10FFFF && !surrogate ? size : 0;
}

fy_escaped fy_escape(const char *text) {
    fy_escaped result;
    char *to = result.text;

    for (const char *end = text + kept_size(text); text < end;) {
        uint32_t code = 0;
        size_t size = decode(text, &code);

        if (!size || code < 0x20 || (code >= 0x7F && code < 0xA0)) {
            to += snprintf(to, sizeof "\\u0000", "\\u%04x", size ? (uint16_t)code : 0xFFFDU);
        } else {
            if (code == '"' || code == '\\') *to++ = '\\';
            memcpy(to, text, size);
            to += size;
        }
        text += size ? size : 1;
    }
    *to = '\0';
    return result;
}
