#include "formats/table/layout.h"

#include "formats/options.h"
#include "formats/table/sample.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Whether 1,5 alone in a row is one number, and not two. */
static bool favours_decimal_comma(const table_text *text) {
    return file_options.decimal == ',' || format_named(format_extension(text->name)) == FORMAT_TSV;
}

/* Most rows of numbers alone win, and then most numbers in those. Without such rows, numbers and
 * cells that look like them count, which puts the blame on the right cell. */
static uint64_t score(const table_text *text, const sample *seen) {
    bool comma_yields = favours_decimal_comma(text);
    uint64_t rows = 0;
    uint64_t numbers = 0;
    uint64_t likeness = seen->numbers;

    for (const row_summary *row = seen->rows; row < seen->rows + seen->count; row++) {
        likeness += row->filled - row->words;
        if (!is_full(row) || (row->has_lone_comma && seen->delimiter != ',' && !comma_yields))
            continue;
        rows++;
        numbers += seen->delimiter == ',' && comma_yields ? 1 : row->numbers;
    }
    return rows << 40 | (rows ? numbers : likeness);
}

static cli_result choose_delimiter(const table_text *text, int64_t first, sample *seen,
                                   table_layout *layout) {
    static const char candidates[] = {'\0', '\t', ';', '|', ',', ' '};
    uint64_t best = 0;
    size_t rows_as_one_column = 0;

    for (size_t i = 0; i < sizeof candidates; i++) {
        if (i && !memchr(text->data, candidates[i], text->size)) continue;
        if (table_take_sample(text, candidates[i], first, seen)) return CLI_FAILED;
        if (!i) rows_as_one_column = seen->full_rows;

        uint64_t points = score(text, seen);
        if (points <= best) continue;
        best = points;
        layout->delimiter = candidates[i];
        layout->may_be_one_column = i && seen->full_rows && rows_as_one_column >= seen->full_rows &&
                                    strchr(", ", candidates[i]);
    }
    return CLI_OK;
}

/* Excel's first line "sep=;". */
static bool names_delimiter(const table_text *text, char *delimiter) {
    size_t at = text->size && text->data[0] == '"';

    if (text->size < at + 6 || strncasecmp(text->data + at, "sep=", 4) != 0) return false;
    *delimiter = text->data[at + 4];
    return !strchr("\"\r\n", *delimiter) && strchr(at ? "\"" : "\r\n", text->data[at + 5]);
}

/* Rows of numbers alone come first, then those with some, and then those with something like one.
 */
static int rank(const row_summary *row) {
    return is_full(row) ? 3 : row->numbers ? 2 : row->filled > row->words;
}

/* The first of the best rows that have the commonest width, which is the greater one in a tie. */
static const row_summary *find_model(const sample *seen) {
    const row_summary *end = seen->rows + seen->count;
    const row_summary *model = NULL;
    size_t most = 0;
    int best = 1;

    for (const row_summary *row = seen->rows; row < end; row++)
        best = rank(row) > best ? rank(row) : best;
    for (const row_summary *row = seen->rows; row < end; row++) {
        size_t alike = 0;

        if (rank(row) < best || (model && row->filled == model->filled)) continue;
        for (const row_summary *other = row; other < end; other++)
            alike += rank(other) == best && other->filled == row->filled;
        if (model && (alike < most || (alike == most && row->filled < model->filled))) continue;
        model = row;
        most = alike;
    }
    return model;
}

/* The last heading above the model with a name for each column. pandas gives its index none. */
static const row_summary *find_header(const sample *seen, const row_summary *model) {
    for (const row_summary *row = model; row-- > seen->rows;) {
        bool may_be_prose = row->is_comment || seen->delimiter == ' ';

        if (!is_heading(row)) continue;
        if (row->filled == model->filled || (row->filled > model->filled && !may_be_prose))
            return row;
        if (row->starts_empty && row->filled + 1 == model->filled) return row;
    }
    return NULL;
}

/* A row that may be damaged data is never passed over, unless a header comes after it. */
static bool is_title(const row_summary *row, const row_summary *header, const row_summary *model) {
    if (header && row < header) return !is_full(row) || row->filled == 1;
    if (row->is_list) return false;
    return is_heading(row) || (!header && !row->numbers && row->filled < model->filled);
}

const char *table_one_column_advice(const table_layout *layout) {
    if (layout->delimiter == ',')
        return "give --delimiter comma if the commas divide columns, or --delimiter none if they "
               "are part of the numbers";
    return "give --delimiter space if the spaces divide columns, or --delimiter none if they are "
           "part of the numbers";
}

/* Rows such as 1,5 are two columns, unless one name stands above them, or one is like 1,05. */
static cli_result check_columns(const table_text *text, const sample *seen,
                                const row_summary *first, const table_layout *layout) {
    bool is_doubtful = first > seen->rows && first[-1].count == 1 && !first[-1].is_comment;

    for (const row_summary *row = first; row < seen->rows + seen->count; row++)
        is_doubtful |= row->has_padded_cell;
    if (!layout->may_be_one_column || layout->header || !is_doubtful) return CLI_OK;
    return cli_fail("%s, row %" PRId64 ", column 1: it is ambiguous whether the rows have one "
                    "number or several; %s",
                    text->name, first->number, table_one_column_advice(layout));
}

/* A table that seems to have no header may have one that is short, or of numbers. */
static cli_result check_headless(const table_text *text, const sample *seen,
                                 const row_summary *first, table_layout *layout) {
    const row_summary *end = seen->rows + seen->count;
    bool has_point = false;

    for (const row_summary *row = first; row < end; row++)
        has_point |= row->has_point;
    layout->may_start_with_names = first->is_numbering && first + 1 < end && first[1].has_point;
    if (first == seen->rows || !is_full(first)) return CLI_OK;

    const row_summary *above = first - 1;
    if (above->number + 1 != first->number || !is_heading(above) || above->is_comment)
        return CLI_OK;
    layout->may_have_row_names = above->count + 1 == first->count && first->lone_start == '1' &&
                                 first + 1 < end && first[1].lone_start == '2';
    if (seen->delimiter != ',' || file_options.has_delimiter || has_point ||
        above->has_spaced_comma || above->count >= first->count ||
        2 * above->count < first->count || above->count == 1)
        return CLI_OK;
    return cli_fail("%s, row %" PRId64 ", column %zu: row %" PRId64 " has no name for this column, "
                    "so some commas may be decimal marks; if not, give --delimiter comma",
                    text->name, first->number, above->count + 1, above->number);
}

static cli_result place_rows(const table_text *text, const sample *seen, table_layout *layout) {
    const row_summary *model = find_model(seen);
    const row_summary *last = seen->rows + (seen->count ? seen->count - 1 : 0);

    if (!model && last->is_unclosed)
        return cli_fail("%s, row %" PRId64 ", column %zu: a quote opens here and never closes",
                        text->name, last->number, last->count);
    if (!model && !seen->count)
        return cli_fail("%s has no numbers: it is blank%s", text->name,
                        file_options.skipped_rows ? " after the rows that are skipped" : "");
    if (!model)
        return cli_fail("%s has no numbers: from row %" PRId64 ", column 1 to row %" PRId64
                        " it has only text, and it is not a .npy file or a picture",
                        text->name, seen->rows[0].number, last->number);

    const row_summary *header = find_header(seen, model);
    const row_summary *first = seen->rows;
    while (first < model && is_title(first, header, model))
        first++;

    layout->model = model->number;
    layout->first = model->filled == 1 ? first->start : first->number;
    layout->header = header && header < first ? header->number : 0;
    layout->may_be_one_column &= model->filled > 1 || seen->numbers > seen->full_rows;
    for (const row_summary *row = seen->rows; row < first; row++)
        layout->titles += row != header && !row->is_comment;
    if (check_columns(text, seen, first, layout)) return CLI_FAILED;
    return layout->header ? CLI_OK : check_headless(text, seen, first, layout);
}

cli_result table_find_layout(const table_text *text, table_layout *layout) {
    sample *seen = cli_allocate(1, sizeof *seen);
    char named = '\0';
    bool is_named = names_delimiter(text, &named);
    int64_t skipped = file_options.skipped_rows ? file_options.skipped_rows : is_named;
    int64_t first = skipped < INT64_MAX ? skipped + 1 : skipped;
    cli_result result = CLI_OK;

    *layout = (table_layout){0};
    if (file_options.has_delimiter) layout->delimiter = file_options.delimiter;
    else if (is_named) layout->delimiter = named;
    else result = choose_delimiter(text, first, seen, layout);

    if (!result) result = table_take_sample(text, layout->delimiter, first, seen);
    if (!result) result = place_rows(text, seen, layout);
    free(seen);
    return result;
}
