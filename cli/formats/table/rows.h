/* Splits a table's text into rows and cells, through libcsv. */
#ifndef CLI_FORMATS_TABLE_ROWS_H
#define CLI_FORMATS_TABLE_ROWS_H

#include "formats/table/text.h"

enum { TABLE_MOST_COLUMNS = 1 << 24 };

typedef struct table_row {
    int64_t number; /* from 1, as in a spreadsheet: a line break within quotes starts no row */
    size_t count;   /* of cells, with the empty ones */
    bool is_comment;
    bool is_void;          /* it is only "", which is a missing number in a table of one column */
    bool is_unclosed;      /* the text ends within its last cell's quotes */
    bool has_spaced_comma; /* as prose has */
    char *text;
    size_t *starts;
} table_row;

/* Without its quotes, and the space around it. "" past the row's end. */
static inline const char *table_cell(const table_row *row, size_t column) {
    return column < row->count ? row->text + row->starts[column] : "";
}

/* Returns whether to go on. */
typedef bool table_visitor(void *state, const table_row *row);

/* Visits each row from `first` on that is not blank. A delimiter of NUL gives one column, and a
 * space stands for any number of them. */
cli_result table_walk(const table_text *text, char delimiter, int64_t first, table_visitor *visit,
                      void *state);

#endif
