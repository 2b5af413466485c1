#include "formats/table/sample.h"

#include "formats/table/numeral.h"
#include "formats/table/rows.h"

#include <stdio.h>
#include <string.h>

/* Wide tables need fewer rows to show their form. */
enum { ENOUGH_NUMBERS = 1 << 16, LEAST_FULL_ROWS = 3 };

/* In a lone column, "about 1.5" right below a name may be data, and not a header below a title. */
static bool may_be_worded_number(const row_summary *above, const table_row *row) {
    const char *cell = table_cell(row, 0);
    const char *space = strrchr(cell, ' ');

    return row->count == 1 && !row->is_comment && above->number + 1 == row->number &&
           above->count == 1 && !above->is_comment && is_heading(above) && space &&
           cell_classify(space + 1) == CELL_NUMBER;
}

/* Whether it has two numbers or more, and nothing else, if every delimiter counts. */
static bool is_list(const table_row *row) {
    static const char delimiters[] = "\t;|, ";
    char piece[LONGEST_NUMERAL + 1];
    size_t numbers = 0;

    for (size_t column = 0; column < row->count; column++) {
        const char *at = table_cell(row, column);

        for (size_t size; *(at += strspn(at, delimiters)); at += size, numbers++) {
            size = strcspn(at, delimiters);
            if (size > LONGEST_NUMERAL) return false;
            *(char *)mempcpy(piece, at, size) = '\0';
            if (cell_classify(piece) != CELL_NUMBER) return false;
        }
    }
    return numbers > 1;
}

static bool is_numbering(const table_row *row) {
    char expected[24];

    for (size_t column = 0; column < row->count; column++) {
        snprintf(expected, sizeof expected, "%zu", column);
        if (strcmp(table_cell(row, column), expected) != 0) return false;
    }
    return row->count > 1;
}

static bool summarise(void *state, const table_row *row) {
    sample *seen = state;

    if (row->is_void && !seen->void_row) seen->void_row = row->number;
    if (row->is_void) return true;

    row_summary *summary = &seen->rows[seen->count++];
    *summary = (row_summary){
        .number = row->number,
        .start = seen->void_row ? seen->void_row : row->number,
        .count = row->count,
        .is_comment = row->is_comment,
        .is_unclosed = row->is_unclosed,
        .has_spaced_comma = row->has_spaced_comma,
        .starts_empty = !*table_cell(row, 0),
        .lone_start = (char)(strlen(table_cell(row, 0)) == 1 ? *table_cell(row, 0) : '\0'),
        .is_numbering = is_numbering(row),
        .has_lone_comma = row->count == 1 && strchr(table_cell(row, 0), ','),
    };
    for (size_t column = 0; column < row->count; column++) {
        const char *cell = table_cell(row, column);
        cell_kind kind = *cell && row->is_comment ? CELL_WORDS : cell_classify(cell);

        summary->filled += kind != CELL_EMPTY;
        summary->numbers += kind == CELL_NUMBER;
        summary->words += kind == CELL_WORDS;
        summary->has_point |= kind == CELL_NUMBER && strchr(cell, '.');
        summary->has_padded_cell |= column && cell[0] == '0' && cell[1] >= '0' && cell[1] <= '9';
    }
    summary->is_list = !is_full(summary) && !row->is_comment && is_list(row);
    if (seen->count > 1 && may_be_worded_number(summary - 1, row)) summary->words = 0;
    seen->void_row = 0;
    seen->full_rows += is_full(summary);
    seen->numbers += summary->numbers;
    return seen->count < SAMPLED_ROWS &&
           (seen->numbers < ENOUGH_NUMBERS || seen->full_rows < LEAST_FULL_ROWS);
}

cli_result table_take_sample(const table_text *text, char delimiter, int64_t first, sample *seen) {
    memset(seen, 0, sizeof *seen);
    seen->delimiter = delimiter;
    return table_walk(text, delimiter, first, summarise, seen);
}
