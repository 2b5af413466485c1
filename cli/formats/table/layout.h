/* Finds, from a table's first rows, what divides its cells and where its numbers start. */
#ifndef CLI_FORMATS_TABLE_LAYOUT_H
#define CLI_FORMATS_TABLE_LAYOUT_H

#include "formats/table/text.h"

/* Rows are counted as in table_row, and 0 is none. */
typedef struct table_layout {
    char delimiter;
    int titles; /* how many other rows come before the numbers, comments aside */
    int64_t header;
    int64_t first;           /* every row from here on must have numbers */
    int64_t model;           /* the first that has them all, and so shows which columns are used */
    bool may_be_one_column;  /* whose numbers have the delimiter in them */
    bool may_have_row_names; /* as R's write.table gives, below a header that is one short */
    bool may_start_with_names; /* as pandas gives to columns that have none: 0, 1, 2 */
} table_layout;

cli_result table_find_layout(const table_text *text, table_layout *layout);

/* How to say which of the two is meant, for a message. */
const char *table_one_column_advice(const table_layout *layout);

#endif
