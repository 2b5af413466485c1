#include "formats/options.h"

#include "numbers.h"

#include <string.h>

file_settings file_options;

/* Takes a character among `allowed` by its name or as it is. */
static bool take_character(const char *text, const char *allowed, char *character) {
    static const char *const names[][2] = {
        {"comma", ","}, {"semicolon", ";"}, {"tab", "\t"},  {"\\t", "\t"},
        {"space", " "}, {"bar", "|"},       {"point", "."},
    };

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (!strcmp(text, names[i][0])) text = names[i][1];
    }
    *character = *text;
    return *text && !text[1] && strchr(allowed, *text);
}

static cli_result take_delimiter(const char *text) {
    file_options.has_delimiter = true;
    file_options.delimiter = '\0';
    if (!strcmp(text, "none") || take_character(text, ",;\t |:", &file_options.delimiter))
        return CLI_OK;
    return cli_misuse("--delimiter takes comma, semicolon, tab, space, bar, : or none, not \"%s\"",
                      text);
}

bool file_has_option(int option) {
    return *file_option_help(option);
}

cli_result file_take_option(int option, const char *text) {
    ferry_shape number;
    bool is_number = parse_lengths(text, &number) && number.ndim == 1;

    switch (option) {
    case CLI_DELIMITER: return take_delimiter(text);
    case CLI_DECIMAL:
        if (take_character(text, ".,", &file_options.decimal)) return CLI_OK;
        return cli_misuse("--decimal takes point or comma, not \"%s\"", text);
    case CLI_SKIP_ROWS:
        if (!is_number) return cli_misuse("--skip-rows takes a number of rows, not \"%s\"", text);
        file_options.skipped_rows = number.lengths[0];
        return CLI_OK;
    case CLI_QUALITY:
        if (!is_number || number.lengths[0] < 1 || number.lengths[0] > 100)
            return cli_misuse("--quality takes a number from 1 to 100, not \"%s\"", text);
        file_options.quality = (int)number.lengths[0];
        return CLI_OK;
    default:
        file_options.format = format_named(text);
        if (file_options.format) return CLI_OK;
        return cli_misuse("--format takes " FORMAT_NAMES ", not \"%s\"", text);
    }
}

const char *file_option_help(int option) {
    switch (option) {
    case CLI_DELIMITER:
        return "  --delimiter NAME  between a table's cells: comma, semicolon, tab, space, bar, : "
               "or "
               "none\n";
    case CLI_DECIMAL: return "  --decimal NAME    a table's decimal mark: point or comma\n";
    case CLI_SKIP_ROWS: return "  --skip-rows N     pass over a table's first N rows\n";
    case CLI_FORMAT:
        return "  --format NAME     of an output whose extension does not tell; npy by default, "
               "or\n"
               "                    png, jpg, bmp, pbm, pgm, ppm, pnm, pam, csv or tsv\n";
    case CLI_QUALITY: return "  --quality N       of a JPEG output, from 1 to 100; 95 by default\n";
    default: return "";
    }
}
