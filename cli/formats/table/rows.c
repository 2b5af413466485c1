#include "formats/table/rows.h"

#include "formats/table/numeral.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE = 1 << 16 };

typedef struct walk {
    char delimiter;
    int64_t first;
    table_visitor *visit;
    void *state;
    bool is_over;
    bool is_too_wide;

    table_row row;
    bool is_filled;
    bool follows_cr;
    size_t quotes; /* in the row so far */
    size_t text_size;
    size_t text_room;
    size_t starts_room;
} walk;

static void *make_room(void *memory, size_t *room, size_t needed) {
    if (needed <= *room) return memory;

    *room = 2 * needed;
    memory = realloc(memory, *room);
    if (!memory) exit(cli_fail("out of memory for a table's row of %zu bytes", needed));
    return memory;
}

/* Takes a cell that ends with a NUL, and returns the size of what is left. */
static size_t trim(const char **cell) {
    size_t kept = 0;

    while (space_size(*cell))
        *cell += space_size(*cell);
    for (size_t at = 0; (*cell)[at];) {
        size_t space = space_size(*cell + at);

        /* In UTF-8, 0xa0 is no space but the end of some letters. */
        bool is_in_letter = (*cell)[at] == '\xa0' && kept == at && at && (*cell)[at - 1] & 0x80;
        at += space ? space : 1;
        if (!space || is_in_letter) kept = at;
    }
    return kept;
}

/* A spreadsheet's errors, such as #N/A and ####, are not comments. */
static bool starts_comment(const char *cell, char delimiter) {
    size_t hashes = strspn(cell, "#");
    return hashes && (cell[hashes] == ' ' || (delimiter == ' ' && !strcmp(cell, "#")));
}

static void end_cell(void *bytes, size_t size, void *state) {
    walk *at = state;
    table_row *row = &at->row;
    const char *cell = size ? bytes : "";

    if (at->is_over) return;
    size = trim(&cell);
    if (!row->count && starts_comment(cell, at->delimiter)) row->is_comment = true;
    if (at->delimiter == ' ' && (!size || (!row->count && !strcmp(cell, "#")))) return;
    if (row->count == TABLE_MOST_COLUMNS) {
        at->is_over = at->is_too_wide = true;
        return;
    }

    row->text = make_room(row->text, &at->text_room, at->text_size + size + 1);
    row->starts = make_room(row->starts, &at->starts_room, (row->count + 1) * sizeof *row->starts);
    row->starts[row->count++] = at->text_size;
    memcpy(row->text + at->text_size, cell, size);
    row->text[at->text_size + size] = '\0';
    at->text_size += size + 1;
    at->is_filled |= size > 0;
}

static void end_row(int ending, void *state) {
    walk *at = state;
    table_row *row = &at->row;
    bool completes_crlf = at->follows_cr && ending == '\n' && !row->count;

    if (at->is_over) return;
    row->is_void = !at->is_filled && row->count == 1;
    if (row->count == 1 && !strcmp(row->text, "#")) at->is_filled = false;
    if ((at->is_filled || row->is_void) && row->number >= at->first)
        at->is_over = !at->visit(at->state, row);
    row->number += !completes_crlf;
    row->count = at->text_size = at->quotes = 0;
    row->is_comment = row->has_spaced_comma = at->is_filled = false;
    at->follows_cr = ending == '\r';
}

/* A stray quote in a title does no harm, but one that is left open may mean a truncated file. */
static void finish(struct csv_parser *parser, walk *at) {
    int options = csv_get_opts(parser);

    csv_set_opts(parser, (unsigned char)(options | CSV_STRICT | CSV_STRICT_FINI));
    if (!csv_fini(parser, end_cell, end_row, at)) return;
    at->row.is_unclosed = at->is_filled = true;
    csv_set_opts(parser, (unsigned char)options);
    csv_fini(parser, end_cell, end_row, at);
}

/* libcsv stays within quotes after `"Big" run`, and would take the rows below into that cell. So a
 * line ends its row if the quotes are paired, or if it is a comment. */
static bool parse_line(struct csv_parser *parser, const char *line, size_t size, walk *at) {
    for (size_t i = 0; i < size; i++) {
        at->quotes += line[i] == '"';
        if (line[i] == ' ' && i && line[i - 1] == ',') at->row.has_spaced_comma = true;
    }
    if (csv_parse(parser, line, size, end_cell, end_row, at) != size) return false;

    bool is_ending = line[size - 1] == '\n' || line[size - 1] == '\r';
    if (is_ending && at->quotes && (at->quotes % 2 == 0 || at->row.is_comment)) {
        csv_fini(parser, end_cell, end_row, at);
        at->follows_cr = line[size - 1] == '\r';
    }
    return true;
}

/* With its ending. A long line comes in pieces. */
static size_t line_size(const char *text, size_t left) {
    size_t size = 1;

    while (size < left && size < PIECE && text[size - 1] != '\n' && text[size - 1] != '\r')
        size++;
    return size;
}

cli_result table_walk(const table_text *text, char delimiter, int64_t first, table_visitor *visit,
                      void *state) {
    walk at = {.delimiter = delimiter, .first = first, .visit = visit, .state = state};
    struct csv_parser parser;
    bool has_memory = true;

    at.row.number = 1;
    csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, PIECE);
    for (size_t done = 0, size; done < text->size && !at.is_over && has_memory; done += size) {
        size = line_size(text->data + done, text->size - done);
        has_memory = parse_line(&parser, text->data + done, size, &at);
    }
    if (has_memory && !at.is_over) finish(&parser, &at);
    csv_free(&parser);
    free(at.row.text);
    free(at.row.starts);

    if (has_memory && !at.is_too_wide) return CLI_OK;
    return cli_fail("%s, row %" PRId64 ": %s", text->name, at.row.number,
                    has_memory ? "it has over 2^24 columns, which is the limit"
                               : "the host has no room for one of its cells");
}
