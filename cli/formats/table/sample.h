/* Sums up a table's first rows, which is all that its layout is judged by. */
#ifndef CLI_FORMATS_TABLE_SAMPLE_H
#define CLI_FORMATS_TABLE_SAMPLE_H

#include "formats/table/text.h"

enum { SAMPLED_ROWS = 1000 };

typedef struct row_summary {
    int64_t number;
    int64_t start; /* the first of any void rows just above it, or else itself */
    size_t count;
    size_t filled;
    size_t numbers;
    size_t words;
    bool is_comment;
    bool is_unclosed;
    bool has_spaced_comma;
    bool is_list; /* of numbers, whatever divides them */
    bool has_point;
    bool starts_empty;
    char lone_start;      /* its first cell, if that is one character */
    bool is_numbering;    /* it is 0, 1, 2 and so on */
    bool has_padded_cell; /* one after the first starts as 05 does */
    bool has_lone_comma;  /* its only cell has a comma */
} row_summary;

/* The first rows, as one delimiter divides them. */
typedef struct sample {
    char delimiter;
    row_summary rows[SAMPLED_ROWS];
    size_t count;
    int64_t void_row; /* the first since the last of those, or 0 */
    size_t full_rows; /* those with numbers alone */
    size_t numbers;
} sample;

static inline bool is_full(const row_summary *row) {
    return row->numbers && row->numbers == row->filled;
}

static inline bool is_heading(const row_summary *row) {
    return row->words && !row->numbers;
}

/* From row `first` on. */
cli_result table_take_sample(const table_text *text, char delimiter, int64_t first, sample *seen);

#endif
