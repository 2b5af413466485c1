/* The options of every command that reads or writes arrays. */
#ifndef CLI_FORMATS_OPTIONS_H
#define CLI_FORMATS_OPTIONS_H

#include "formats/format.h"

/* All zeros are the defaults. */
typedef struct file_settings {
    bool has_delimiter;
    char delimiter; /* NUL for a table of one column */
    char decimal;   /* NUL if each table's numbers must tell */
    int64_t skipped_rows;
    file_format format; /* of outputs whose names do not tell */
    int quality;        /* of JPEG, from 1 to 100 */
} file_settings;

extern file_settings file_options;

/* clang-format off */
#define FILE_INPUT_OPTIONS                                   \
    {"delimiter", required_argument, NULL, CLI_DELIMITER},   \
    {"decimal", required_argument, NULL, CLI_DECIMAL},       \
    {"skip-rows", required_argument, NULL, CLI_SKIP_ROWS}
#define FILE_OUTPUT_OPTIONS                                  \
    {"format", required_argument, NULL, CLI_FORMAT},         \
    {"quality", required_argument, NULL, CLI_QUALITY}
/* clang-format on */

bool file_has_option(int option);
cli_result file_take_option(int option, const char *text);

/* The line of --help for one of them; "" for any other option. */
const char *file_option_help(int option);

#endif
