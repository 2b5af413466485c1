#include "formats/table/text.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

/* The name of an encoding with NULs in it, or NULL. One without a mark shows in its first two
 * characters, if those are ASCII. */
static const char *wide_encoding(const char *bytes, size_t size) {
    if (size >= 4 && !memcmp(bytes, "\xff\xfe\0\0", 4)) return "UTF-32LE";
    if (size >= 4 && !memcmp(bytes, "\0\0\xfe\xff", 4)) return "UTF-32BE";
    if (size >= 2 && !memcmp(bytes, "\xff\xfe", 2)) return "UTF-16LE";
    if (size >= 2 && !memcmp(bytes, "\xfe\xff", 2)) return "UTF-16BE";
    if (size >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) return "UTF-16LE";
    if (size >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]) return "UTF-16BE";
    return NULL;
}

bool table_is_text(const char *bytes, size_t size) {
    return wide_encoding(bytes, size) || !memchr(bytes, 0, size);
}

static cli_result recode(const input *file, const char *encoding, table_text *text) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return cli_fail("%s is in %s, which this system cannot convert", file->name, encoding);

    char *from = file->data;
    size_t unread = file->size;
    size_t room = file->size / 2 * 3;
    char *to = text->memory = cli_allocate(room, 1);
    int error = iconv(converter, &from, &unread, &to, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);

    text->data = text->memory;
    text->size = (size_t)(to - text->memory);
    if (!error) return CLI_OK;
    return cli_fail("%s starts as %s, and is %s at byte %zu", file->name, encoding,
                    error == EINVAL ? "truncated" : "something else", file->size - unread);
}

cli_result table_decode(const input *file, table_text *text) {
    enum { MARK_SIZE = sizeof TABLE_MARK - 1, END_OF_DOS_FILE = 26 };
    const char *encoding = wide_encoding(file->data, file->size);

    *text = (table_text){.name = file->name, .data = file->data, .size = file->size};
    if (encoding && recode(file, encoding, text)) return CLI_FAILED;
    while (text->size >= MARK_SIZE && !memcmp(text->data, TABLE_MARK, MARK_SIZE)) {
        text->had_mark = true;
        text->data += MARK_SIZE;
        text->size -= MARK_SIZE;
    }
    if (text->size && text->data[text->size - 1] == END_OF_DOS_FILE) text->size--;

    const char *zero = memchr(text->data, 0, text->size);
    if (!zero) return CLI_OK;
    size_t line = 1;
    for (const char *at = text->data; at < zero; at++)
        line += *at == '\n';
    return cli_fail("%s has a NUL in line %zu, so it is damaged, or is not a table in text",
                    file->name, line);
}

/* 0 for a control character, or for bytes that are not UTF-8. */
static size_t printable_size(const unsigned char *at) {
    if (*at < 0x80) return *at >= ' ' && *at != 0x7f;
    if (*at < 0xc2 || *at > 0xf3 || *at == 0xed || (*at == 0xc2 && at[1] < 0xa0)) return 0;
    if ((*at == 0xe0 && at[1] < 0xa0) || (*at == 0xf0 && at[1] < 0x90)) return 0;

    size_t size = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < size; i++) {
        if (at[i] >> 6 != 2) return 0;
    }
    return size;
}

table_excerpt table_quote(const char *cell) {
    enum { LONGEST = 40 };
    table_excerpt excerpt = {{0}};
    size_t at = 0;

    while (cell[at] && at < LONGEST) {
        size_t size = printable_size((const unsigned char *)cell + at);

        memcpy(excerpt.text + at, size ? cell + at : "?", size ? size : 1);
        at += size ? size : 1;
    }
    if (cell[at]) memcpy(excerpt.text + at, "...", 3);
    return excerpt;
}
