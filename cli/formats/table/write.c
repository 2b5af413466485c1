#include "formats/table/table.h"

#include "formats/table/numeral.h"
#include "formats/table/text.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool is_word_of_dates(const char *word, size_t size) {
    static const char *const words[] = {"january",  "february", "march",  "april",     "may",
                                        "june",     "july",     "august", "september", "october",
                                        "november", "december", "am",     "pm",        NULL};

    for (const char *const *each = words; *each; each++) {
        if ((size >= 3 || size == strlen(*each)) && !strncasecmp(word, *each, size)) return true;
    }
    return false;
}

/* As Jan-24, MARCH1 and 5 pm are. */
static bool is_worded_date(const char *name) {
    for (size_t size; *(name += strcspn(name, LETTERS)); name += size) {
        size = strspn(name, LETTERS);
        if (!is_word_of_dates(name, size)) return false;
    }
    return true;
}

/* Whether a spreadsheet would take it for a formula, a number, a date or a truth value. */
static bool needs_guard(const char *name) {
    if (*name && strchr("=+-@", *name)) return true;
    if (!strcasecmp(name, "true") || !strcasecmp(name, "false")) return true;
    if (*name == '\'' || !strpbrk(name, "0123456789")) return false;
    return strpbrk(name, LETTERS) ? is_worded_date(name) : cell_classify(name) != CELL_WORDS;
}

/* Any character that some spreadsheet divides cells at is kept within quotes. */
static void write_name(FILE *stream, const char *name) {
    char *guarded = cli_allocate(strlen(name) + 2, 1);
    size_t size = (size_t)(stpcpy(stpcpy(guarded, needs_guard(name) ? "'" : ""), name) - guarded);

    if (strpbrk(guarded, ",;|\t\"\r\n")) csv_fwrite(stream, guarded, size);
    else fputs(guarded, stream);
    free(guarded);
}

void table_write(FILE *stream, ferry_array array, char delimiter, const column_names *names) {
    size_t columns = array.ndim == 2 ? (size_t)array.shape[1] : 1;
    size_t size = ferry_type_size(array.type);
    const char *end = (const char *)array.data + (size_t)ferry_array_elements(array) * size;

    if (!ferry_array_elements(array)) {
        fprintf(stream, TABLE_EMPTY "%" PRId64, array.shape[0]);
        if (array.ndim == 2) fprintf(stream, "x%" PRId64, array.shape[1]);
        putc('\n', stream);
        return;
    }
    if (names && names->count == columns) {
        if (names->has_mark) fputs(TABLE_MARK, stream);
        for (size_t column = 0; column < columns; column++) {
            write_name(stream, names->list[column]);
            putc(column + 1 < columns ? delimiter : '\n', stream);
        }
    }
    for (const char *at = array.data; at < end && !ferror(stream);) {
        for (size_t column = 0; column < columns; column++, at += size) {
            fputs(element_format(at, array.type).text, stream);
            putc(column + 1 < columns ? delimiter : '\n', stream);
        }
    }
}
