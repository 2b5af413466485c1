/* What the filters' commands share: the image, its edges and alpha, and the results' types. A
 * command opens the task, makes its results, starts, calls the library, and finishes. */
#ifndef CLI_OPS_IMAGE_H
#define CLI_OPS_IMAGE_H

#include "ops/task.h"

typedef struct image_task {
    op_task *task;
    ferry_array given; /* in the file's type */
    ferry_array in;    /* of u8, u16 or f32 */
    ferry_type type;   /* of the result, from --type or else as `in` */
    ferry_filter_options options;
    bool is_column;   /* a table with one axis, which has been given a second */
    bool keeps_alpha; /* by --alpha-channel keep */
} image_task;

/* What a filter may do to the values, besides taking means of them. */
enum { CHANGES_LEVEL = 1, MAY_RISE = 2, MAY_FALL = 4 };

#define EDGE_OPTIONS (TAKES(OPTION_EDGE) | TAKES(OPTION_CONSTANT) | TAKES(OPTION_ALPHA_CHANNEL))

#define IMAGE_HELP                                                                                 \
    "Integers round to nearest and saturate. Give --device several times to share the work.\n\n"   \
    "  -o OUT            the result; - is standard output\n"                                       \
    "  --type TYPE       u8, u16, i16 or f32; by default the input's u8 or u16, or else f32\n"
#define EDGE_HELP                                                                                  \
    "  --edge EDGE       beyond the image: repeat (the default), mirror, reflect, wrap, "          \
    "constant\n"                                                                                   \
    "  --constant VALUE  the value there; 0 by default\n"                                          \
    "  --alpha-channel keep|filter\n"                                                              \
    "                    copy the last of 2 or 4 channels, or treat it like the others\n"

/* task_main() for IN, with --type and any number of devices. */
cli_result image_main(int argc, char **argv, uint64_t options, int most_outputs,
                      cli_result (*work)(op_task *));

/* Takes the shared options, prepares the outputs and reads the image. */
cli_result image_open(op_task *task, image_task *image);

cli_result image_make_result(image_task *image, int index, ferry_type type);
cli_result image_start(image_task *image);

/* `effects` are those of the filter. */
void image_finish(image_task *image, unsigned effects);

/* Does all that follows image_open(), for a filter whose output must have its input's type. */
typedef ferry_status image_filter(const image_task *image, ferry_array out, const void *settings);
cli_result image_run_in_one_type(image_task *image, image_filter *filter, const void *settings);

#endif
