/* The options and the step that `inspect` and `run` share: building the user's file. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "command.h"

enum { SOURCE_FLAGS = CLI_FIRST_OWN_OPTION, SOURCE_RETRY, SOURCE_NEXT_OPTION };

#define SOURCE_LETTERS "D:I:"

/* clang-format off */
#define SOURCE_OPTIONS                                  \
    {"flags", required_argument, NULL, SOURCE_FLAGS},   \
    {"retry-unoptimized", no_argument, NULL, SOURCE_RETRY}
/* clang-format on */

#define SOURCE_HELP                                                                                \
    "  -D NAME[=VALUE]   define a macro\n"                                                         \
    "  -I FOLDER         look there for included files\n"                                          \
    "  --flags FLAGS     pass these to the compiler\n"                                             \
    "  --retry-unoptimized  if the build fails, try again with -cl-opt-disable\n"

typedef struct cli_source {
    ferry_build_options options;
    ferry_define *defines;
    const char **include_paths;
} cli_source;

/* With room for as many options as there are arguments. */
cli_source source_create(int argc);
void source_free(cli_source *source);

/* Takes one of the options above, whose value it may cut in two. */
void source_take_option(cli_source *source, int option, char *value);

/* `path` may be "-". Prints the compiler's warnings. */
cli_result source_build(const cli_source *source, ferry_queue *queue, const char *path,
                        ferry_program **program);

#endif
