/* The first line of a Y4M stream: words that each start with a letter, which says what follows. */
#include "formats/y4m.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool y4m_refuse(y4m_problem *problem, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    if (!*problem->text) vsnprintf(problem->text, sizeof problem->text, format, arguments);
    va_end(arguments);
    return false;
}

/* A word as text that can be shown. One that is too long to be valid ends in dots. */
typedef struct word {
    char text[40];
} word;

static word word_of(const char *bytes, size_t size) {
    word shown = {{0}};
    size_t most = sizeof shown.text - sizeof "...";

    for (size_t i = 0; i < size && i < most; i++)
        shown.text[i] = isprint((unsigned char)bytes[i]) ? bytes[i] : '?';
    if (size > most) memcpy(shown.text + most, "...", sizeof "...");
    return shown;
}

/* Reads digits, and gives what follows them; NULL if there are none. It stops growing at 2^32. */
static const char *read_whole(const char *text, int64_t *number) {
    const char *at = text;

    for (*number = 0; isdigit((unsigned char)*at); at++)
        *number = *number > UINT32_MAX ? *number : *number * 10 + (*at - '0');
    return at > text ? at : NULL;
}

static bool take_side(const word *given, const char *name, int64_t *side, y4m_problem *problem) {
    if (!*given->text) return y4m_refuse(problem, "has no %s in its header", name);

    const char *end = read_whole(given->text + 1, side);
    if (end && !*end && *side >= 1 && *side <= Y4M_LONGEST_SIDE) return true;
    return y4m_refuse(problem, "has \"%s\" in its header, and the %s must be from 1 to %d",
                      given->text, name, Y4M_LONGEST_SIDE);
}

static bool take_rate(const word *given, y4m_header *header, y4m_problem *problem) {
    if (!*given->text) return true;

    const char *end = read_whole(given->text + 1, &header->frames);
    end = end && *end == ':' ? read_whole(end + 1, &header->seconds) : NULL;
    if (!end || *end || header->frames > UINT32_MAX || header->seconds > UINT32_MAX)
        return y4m_refuse(problem,
                          "has \"%s\" in its header, and the rate must be two whole numbers "
                          "below 2^32, as F30000:1001",
                          given->text);
    if (!header->frames || !header->seconds) header->frames = header->seconds = 0;
    return true;
}

typedef struct sampling {
    const char *name;
    const char *before_depth; /* NULL if there are only 8 bits */
    int planes;               /* after the luma */
    int across, down;         /* pixels to each of their samples */
} sampling;

static const sampling *find_sampling(const char *name, int *depth) {
    static const sampling all[] = {
        {"420", "420p", 2, 2, 2},    {"420jpeg", NULL, 2, 2, 2}, {"420mpeg2", NULL, 2, 2, 2},
        {"420paldv", NULL, 2, 2, 2}, {"422", "422p", 2, 2, 1},   {"444", "444p", 2, 1, 1},
        {"444alpha", NULL, 3, 1, 1}, {"411", NULL, 2, 4, 1},     {"mono", "mono", 0, 1, 1},
    };

    for (const sampling *each = all; each < all + sizeof all / sizeof *all; each++) {
        size_t length = each->before_depth ? strlen(each->before_depth) : 0;
        int64_t bits = 8;

        if (strcasecmp(name, each->name) != 0) {
            if (!length || strncasecmp(name, each->before_depth, length) != 0) continue;
            const char *end = read_whole(name + length, &bits);
            if (!end || *end || bits < 8 || bits > 16) continue;
        }
        *depth = (int)bits;
        return each;
    }
    return NULL;
}

static bool take_sampling(const char *name, y4m_header *header, y4m_problem *problem) {
    const sampling *found = find_sampling(name, &header->depth);
    if (!found)
        return y4m_refuse(problem,
                          "has the colour format \"%s\", which is not 420, 422, 444 or mono at 8 "
                          "to 16 bits, 411 or 444alpha",
                          name);

    int64_t size = header->depth > 8 ? 2 : 1;
    int64_t rows = found->planes * ((header->height + found->down - 1) / found->down);
    header->luma_bytes = header->width * header->height * size;
    header->other_bytes = rows * ((header->width + found->across - 1) / found->across) * size;
    if (size == 2 && header->width % found->across) header->doubtful_bytes = rows;
    return true;
}

enum { WIDTH, HEIGHT, RATE, COLOURS, OLD_COLOURS, RANGE, TAGS };
static const char *const tags[TAGS] = {"W", "H", "F", "C", "XYSCSS=", "XCOLORRANGE="};

/* Other words, such as the interlacing and the pixels' shape, change no figure. */
static bool find_words(const char *line, size_t size, word words[TAGS], y4m_problem *problem) {
    for (size_t start = 0, stop = 0; start < size; start = stop + 1) {
        for (stop = start; stop < size && line[stop] != ' ';)
            stop++;
        word next = word_of(line + start, stop - start);

        for (int i = 0; i < TAGS; i++) {
            if (strncmp(next.text, tags[i], strlen(tags[i])) != 0) continue;
            if (*words[i].text && strcmp(words[i].text, next.text) != 0)
                return y4m_refuse(problem, "has both \"%s\" and \"%s\" in its header",
                                  words[i].text, next.text);
            words[i] = next;
        }
    }
    return true;
}

static const char *value_of(const word words[TAGS], int tag, const char *otherwise) {
    return *words[tag].text ? words[tag].text + strlen(tags[tag]) : otherwise;
}

bool y4m_parse_header(const char *line, size_t size, y4m_header *header, y4m_problem *problem) {
    word words[TAGS] = {{{0}}};

    *header = (y4m_header){0};
    if (size && line[size - 1] == '\r')
        return y4m_refuse(problem, "has a header that ends in CR LF; it was written or copied as "
                                   "text, which damages the frames");
    if (!find_words(line, size, words, problem) ||
        !take_side(&words[WIDTH], "width", &header->width, problem) ||
        !take_side(&words[HEIGHT], "height", &header->height, problem) ||
        !take_rate(&words[RATE], header, problem))
        return false;
    if (header->width * header->height > Y4M_MOST_PIXELS)
        return y4m_refuse(problem,
                          "has frames of %" PRId64 " x %" PRId64 ", and the limit is 2^28 pixels",
                          header->width, header->height);

    const char *range = value_of(words, RANGE, "LIMITED");
    header->full_range = !strcasecmp(range, "FULL");
    if (!header->full_range && strcasecmp(range, "LIMITED") != 0)
        return y4m_refuse(problem, "has the colour range \"%s\", which is not FULL or LIMITED",
                          range);
    return take_sampling(value_of(words, COLOURS, value_of(words, OLD_COLOURS, "420")), header,
                         problem);
}
