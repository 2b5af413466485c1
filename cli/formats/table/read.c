/* Reads a table in three passes: to find its columns, to check every cell and settle the decimal
 * mark and the type, and to store the numbers. */
#include "formats/table/table.h"

#include "formats/options.h"
#include "formats/table/layout.h"
#include "formats/table/numeral.h"
#include "formats/table/rows.h"
#include "host.h"
#include "numbers.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

typedef struct place {
    int64_t row; /* 0 for none */
    size_t column;
    table_excerpt cell;
} place;

typedef struct reader {
    table_text text;
    table_layout layout;
    cli_result result;

    column_names header; /* with every cell of that row */
    bool *is_used;
    size_t span; /* of `is_used` */
    int64_t columns;
    int64_t rows;

    char mark;      /* NUL until something settles it */
    place witness;  /* the cell that did */
    place doubtful; /* the first that has a different value with each mark */
    char its_mark;  /* the point or comma in that one; NUL if such cells differ in it */
    bool has_complex;
    bool has_fraction;
    long double least, most; /* of the whole numbers */

    ferry_type type;
    char *next; /* element */
} reader;

static place place_of(const table_row *row, size_t column) {
    return (place){row->number, column, table_quote(table_cell(row, column))};
}

static const char *name_of(const reader *in, size_t column) {
    return column < in->header.count ? in->header.list[column] : "";
}

/* Returns false, which ends a walk. */
__attribute__((format(printf, 3, 4))) static bool refuse(reader *in, place at, const char *format,
                                                         ...) {
    const char *name = name_of(in, at.column);
    char cause[400];
    char advice[200] = "";
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    if (at.row < in->layout.model && (!in->layout.header || *at.cell.text) && !in->next)
        snprintf(advice, sizeof advice,
                 "; if that row is a title or a header, give --skip-rows %" PRId64, at.row);
    in->result = cli_fail("%s, row %" PRId64 ", column %zu%s%s%s: %s%s", in->text.name, at.row,
                          at.column + 1, *name ? " (" : "", table_quote(name).text,
                          *name ? ")" : "", cause, advice);
    return false;
}

static char *copy_of(const char *text) {
    return memcpy(cli_allocate(strlen(text) + 1, 1), text, strlen(text));
}

/* A column is used if the header or the model row has anything in it. */
static bool find_columns(void *state, const table_row *row) {
    reader *in = state;

    if (row->number == in->layout.header) {
        in->header.list = cli_allocate(row->count, sizeof *in->header.list);
        for (; in->header.count < row->count; in->header.count++)
            in->header.list[in->header.count] = copy_of(table_cell(row, in->header.count));
    }
    if (row->number < in->layout.model) return true;

    in->span = row->count > in->header.count ? row->count : in->header.count;
    in->is_used = cli_allocate(in->span, sizeof *in->is_used);
    for (size_t column = 0; column < in->span; column++) {
        in->is_used[column] = *table_cell(row, column) || *name_of(in, column);
        in->columns += in->is_used[column];
    }
    return false;
}

static const char *mark_name(char mark) {
    return mark == '.' ? "point" : "comma";
}

static char other_mark(char mark) {
    return mark == '.' ? ',' : '.';
}

static bool refuse_numeral(reader *in, const table_row *row, size_t column) {
    place at = place_of(row, column);
    const char *cell = table_cell(row, column);
    numeral number;

    if (strlen(cell) > LONGEST_NUMERAL)
        return refuse(in, at, "\"%s\" is not a number of at most %d characters", at.cell.text,
                      LONGEST_NUMERAL);
    if (!in->mark || !numeral_parse(cell, other_mark(in->mark), &number))
        return refuse(in, at, "\"%s\" is not a number", at.cell.text);
    if (!in->witness.row)
        return refuse(in, at, "\"%s\" is not a number with a decimal %s", at.cell.text,
                      mark_name(in->mark));
    return refuse(
        in, at, "\"%s\" needs a decimal %s, and \"%s\" in row %" PRId64 ", column %zu a decimal %s",
        at.cell.text, mark_name(other_mark(in->mark)), in->witness.cell.text, in->witness.row,
        in->witness.column + 1, mark_name(in->mark));
}

/* The first cell that is a number with only one of the marks settles it for all. */
static bool parse_with_either_mark(reader *in, const table_row *row, size_t column,
                                   numeral *number) {
    const char *cell = table_cell(row, column);
    const char *mark = strpbrk(cell, ".,");
    if (!mark) return numeral_parse(cell, '.', number);

    bool takes_point = numeral_parse(cell, '.', number);
    bool takes_comma = numeral_parse(cell, ',', number);
    if (takes_point != takes_comma) {
        in->mark = takes_point ? '.' : ',';
        in->witness = place_of(row, column);
        return numeral_parse(cell, in->mark, number);
    }
    if (takes_point && (!in->doubtful.row || (*mark != in->its_mark && in->its_mark))) {
        in->its_mark = (char)(in->doubtful.row ? '\0' : *mark);
        in->doubtful = place_of(row, column);
    }
    return takes_point && numeral_parse(cell, *mark, number);
}

static bool check_cell(reader *in, const table_row *row, size_t column) {
    numeral number;
    element_number value;

    if (!(in->mark ? numeral_parse(table_cell(row, column), in->mark, &number)
                   : parse_with_either_mark(in, row, column, &number)))
        return refuse_numeral(in, row, column);

    in->has_complex |= number.is_complex;
    in->has_fraction |= !number.is_whole;
    if (in->has_fraction || !numeral_value(&number, FERRY_F64, &value)) return true;
    if (value.real < in->least) in->least = value.real;
    if (value.real > in->most) in->most = value.real;
    return true;
}

static bool refuse_shape(reader *in, const table_row *row, size_t column) {
    place at = place_of(row, column);

    if (in->layout.may_be_one_column)
        return refuse(in, at, "the rows differ in length; %s",
                      table_one_column_advice(&in->layout));
    if (*at.cell.text)
        return refuse(in, at, "\"%s\" is in a column that row %" PRId64 " does not have",
                      at.cell.text, in->layout.model);
    if (column >= row->count) return refuse(in, at, "the row ends before this column");
    return refuse(in, at, "the cell is empty; write nan for a missing number");
}

static bool check_row(void *state, const table_row *row) {
    reader *in = state;

    if (row->is_unclosed)
        return refuse(in, place_of(row, row->count ? row->count - 1 : 0),
                      "a quote opens here and never closes");
    if (row->is_comment || (row->is_void && in->columns > 1)) return true;

    for (size_t column = 0; column < row->count || column < in->span; column++) {
        bool is_used = column < in->span && in->is_used[column];
        bool is_filled = *table_cell(row, column);

        if (is_used != is_filled) return refuse_shape(in, row, column);
        if (is_used && !check_cell(in, row, column)) return false;
    }
    in->rows++;
    return true;
}

/* Where no cell tells, semicolons go with a decimal comma, and other delimiters with a point. */
static void settle_mark(reader *in) {
    if (in->mark) return;

    in->mark = in->layout.delimiter == ';' ? ',' : '.';
    if (in->doubtful.row && in->its_mark != in->mark)
        refuse(in, in->doubtful,
               "\"%s\" is ambiguous: it may have three decimals, or be thousands; give --decimal "
               "point or --decimal comma",
               in->doubtful.cell.text);
}

/* f64, unless that would change a whole number in a table of nothing else. */
static ferry_type own_type(const reader *in) {
    if (in->has_complex) return FERRY_C128;
    if (in->has_fraction || (in->least >= -0x1p53L && in->most <= 0x1p53L)) return FERRY_F64;
    if (in->least >= INT64_MIN && in->most <= INT64_MAX) return FERRY_I64;
    return in->least >= 0 && in->most <= UINT64_MAX ? FERRY_U64 : FERRY_F64;
}

static bool store_row(void *state, const table_row *row) {
    reader *in = state;
    size_t size = ferry_type_size(in->type);
    numeral number;
    element_number value;

    for (size_t column = 0; column < in->span && !row->is_comment && !row->is_void; column++) {
        if (!in->is_used[column]) continue;
        if (!numeral_parse(table_cell(row, column), in->mark, &number) ||
            !numeral_value(&number, in->type, &value) ||
            !element_store(in->next, in->type, value, false))
            return refuse(in, place_of(row, column), "\"%s\" does not fit %s",
                          table_quote(table_cell(row, column)).text, ferry_type_name(in->type));
        in->next += size;
    }
    return true;
}

static cli_result pass(reader *in, int64_t first, table_visitor *visit) {
    cli_result result = table_walk(&in->text, in->layout.delimiter, first, visit, in);
    return result ? result : in->result;
}

static void keep_names(const reader *in, column_names *names) {
    names->has_mark = in->text.had_mark;
    names->list = cli_allocate((size_t)in->columns, sizeof *names->list);
    for (size_t column = 0; column < in->span; column++) {
        if (!in->is_used[column]) continue;
        names->list[names->count++] = copy_of(name_of(in, column));
        if (names->count == 1 && !*name_of(in, column))
            cli_say("warning: %s: column %zu has no name, so may be an index; it is read as data",
                    in->text.name, column + 1);
    }
}

static void note_titles(const reader *in) {
    const table_layout *layout = &in->layout;

    if (layout->titles)
        cli_say("%s: the numbers start in row %" PRId64 ", after %d title row%s%s", in->text.name,
                layout->first, layout->titles, layout->titles == 1 ? "" : "s",
                layout->header ? " and a header" : "");
    if (layout->may_have_row_names)
        cli_say("warning: %s: column 1 may be an index, since row %" PRId64
                " has one name too few; it is read as data",
                in->text.name, layout->first - 1);
    if (layout->may_start_with_names)
        cli_say("warning: %s: row %" PRId64
                " counts from 0, so may be a header; it is read as data "
                "unless you give --skip-rows %" PRId64,
                in->text.name, layout->first, layout->first);
}

static cli_result allocate(reader *in, ferry_type wanted, ferry_shape shape, loaded *out) {
    in->type = ferry_type_size(wanted) && !is_opaque_type(wanted) ? wanted : own_type(in);
    return host_allocate(in->text.name, in->type, shape, &out->memory, &out->array);
}

/* A blank file is more often what a failed program left, so only this says that it is meant. */
static bool is_marked_empty(const table_text *text, ferry_shape *shape) {
    char line[64] = "";
    size_t size = text->size;

    while (size && strchr("\r\n", text->data[size - 1]))
        size--;
    if (!size || size >= sizeof line) return false;
    memcpy(line, text->data, size);
    return !strncmp(line, TABLE_EMPTY, strlen(TABLE_EMPTY)) &&
           parse_lengths(line + strlen(TABLE_EMPTY), shape) && shape->ndim <= 2 &&
           (!shape->lengths[0] || !shape->lengths[shape->ndim - 1]);
}

static cli_result read_numbers(reader *in, ferry_type wanted, loaded *out) {
    cli_result result = table_find_layout(&in->text, &in->layout);
    if (!result) result = pass(in, 1, find_columns);
    if (!result) result = pass(in, in->layout.first, check_row);
    if (!result) settle_mark(in);
    if (result || in->result) return CLI_FAILED;

    ferry_shape shape =
        in->columns == 1 ? FERRY_SHAPE(in->rows) : FERRY_SHAPE(in->rows, in->columns);
    result = allocate(in, wanted, shape, out);
    in->next = out->array.data;
    if (!result) result = pass(in, in->layout.first, store_row);
    if (!result) note_titles(in);
    if (!result && in->layout.header) keep_names(in, &out->names);
    return result;
}

cli_result table_read(loaded *in, ferry_type wanted) {
    reader table = {.mark = file_options.decimal};
    ferry_shape shape;

    in->is_table = true;
    cli_result result = table_decode(&in->file, &table.text);
    if (!result)
        result = is_marked_empty(&table.text, &shape) ? allocate(&table, wanted, shape, in)
                                                      : read_numbers(&table, wanted, in);

    column_names_free(&table.header);
    free(table.is_used);
    free(table.text.memory);
    return result;
}

void column_names_free(column_names *names) {
    for (size_t i = 0; i < names->count; i++)
        free(names->list[i]);
    free(names->list);
}
