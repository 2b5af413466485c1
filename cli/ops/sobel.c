/* ferry sobel */
#include "ops/image.h"

enum { DX, DY, MAGNITUDE, ALL_THREE };

static cli_result check_words(const op_words *words) {
    if (!words->options[OPTION_GRADIENTS])
        return words->output_count == 1 ? CLI_OK : cli_misuse("several -o need --gradients");
    if (words->output_count == 1)
        return cli_misuse("--gradients needs an -o for dx and one for dy");
    if (words->type != FERRY_U8 && words->type != FERRY_U16) return CLI_OK;
    return cli_misuse("gradients have signs, so --type takes i16 or f32 for them");
}

static ferry_status filter(const image_task *image) {
    const op_task *task = image->task;
    const ferry_array *out = task->results;

    if (task->output_count == 1) return ferry_sobel(task->queue, *out, image->in, &image->options);
    return ferry_sobel_gradients(task->queue, out[DX], out[DY],
                                 task->output_count > MAGNITUDE ? &out[MAGNITUDE] : NULL, image->in,
                                 &image->options);
}

static cli_result work(op_task *task) {
    image_task image;

    cli_result result = check_words(&task->words);
    if (!result) result = image_open(task, &image);
    if (result) return result;

    ferry_type type = image.type;
    if (task->output_count > 1 && type == FERRY_U8) type = FERRY_I16;
    if (task->output_count > 1 && type == FERRY_U16) type = FERRY_F32;
    for (int i = 0; i < task->output_count && !result; i++)
        result = image_make_result(&image, i, i == MAGNITUDE ? image.type : type);
    if (!result) result = image_start(&image);
    if (!result) result = task_check(filter(&image));
    if (!result) image_finish(&image, CHANGES_LEVEL | MAY_RISE);
    return result;
}

static cli_result run(int argc, char **argv) {
    return image_main(argc, argv, TAKES(OPTION_GRADIENTS) | EDGE_OPTIONS, ALL_THREE, work);
}

const cli_command cli_sobel = {
    "sobel",
    "Find an image's edges: the magnitude of Sobel's gradient.",
    "IN -o OUT [OPTION...]\n\n" IMAGE_HELP
    "  --gradients       save dx and dy with two -o, and the magnitude with a third;\n"
    "                    they are i16 for u8, and otherwise f32\n" EDGE_HELP,
    run,
};
