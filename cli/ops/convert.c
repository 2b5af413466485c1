/* ferry convert. It works on the host, so it needs no device. */
#include "formats/pictures/picture.h"
#include "host.h"
#include "ops/task.h"

#include <string.h>

static cli_result check_words(const op_words *words) {
    const char *depth = words->options[OPTION_DEPTH];

    if (depth && strcmp(depth, "8") != 0 && strcmp(depth, "16") != 0)
        return cli_misuse("--depth takes 8 or 16, not \"%s\"", depth);
    if (depth && words->type)
        return cli_misuse("give --type, which keeps the values, or --depth, which scales them");
    if (words->options[OPTION_CLIP] && !words->type) return cli_misuse("--clip needs --type");
    return CLI_OK;
}

static cli_result drop_alpha(ferry_array *array) {
    int channels = picture_channels(ferry_array_shape(*array));

    if (!channels) return cli_fail("--drop-alpha is for a picture, with 1 to 4 channels");
    if (channels == 2) *array = ferry_view_index(*array, 2, 0);
    if (channels == 4) *array = ferry_view_slice(*array, 2, 0, 3);
    return CLI_OK;
}

/* Leaves it in C order. */
static cli_result change_type(op_task *task, ferry_type type, ferry_array *array) {
    ferry_array given = *array;
    bool clips = task->words.options[OPTION_CLIP];
    host_misfit misfit;

    if (type == given.type && host_is_in_c_order(given)) return CLI_OK;
    if (type != given.type && is_opaque_type(given.type))
        return cli_fail("the input holds records, not numbers");
    if (task_allocate(task, type, ferry_array_shape(given), array)) return CLI_FAILED;
    if (host_convert(*array, given, clips, &misfit)) return CLI_OK;

    bool clipping_helps = !strchr(misfit.value.text, 'j') && !strstr(misfit.value.text, "nan");
    return cli_fail("the input has %s at %s, which does not fit %s%s", misfit.value.text,
                    misfit.position, ferry_type_name(type),
                    clipping_helps ? "; --clip takes the nearest value that does" : "");
}

static cli_result change_depth(op_task *task, ferry_type type, ferry_array *array) {
    ferry_array given = *array;

    if (given.type != FERRY_U8 && given.type != FERRY_U16)
        return cli_fail("--depth is for u8 and u16, and the input is %s; use --type",
                        ferry_type_name(given.type));
    if (type == given.type) return CLI_OK;
    if (task_allocate(task, type, ferry_array_shape(given), array)) return CLI_FAILED;

    uint8_t *shallow = type == FERRY_U8 ? array->data : given.data;
    char *deep = type == FERRY_U8 ? given.data : array->data;
    for (int64_t i = ferry_array_elements(given); i--;) {
        uint16_t sample = picture_scale(shallow[i], UINT8_MAX, UINT16_MAX);

        if (type == FERRY_U16) memcpy(deep + 2 * i, &sample, 2);
        else {
            memcpy(&sample, deep + 2 * i, 2);
            shallow[i] = (uint8_t)picture_scale(sample, UINT16_MAX, UINT8_MAX);
        }
    }
    return CLI_OK;
}

static cli_result work(op_task *task) {
    const op_words *words = &task->words;
    const char *depth = words->options[OPTION_DEPTH];
    ferry_array *array = &task->results[0];

    if (!words->options[OPTION_CLIP]) task->table_type = words->type;
    cli_result result = check_words(words);
    if (!result) result = task_prepare(task);
    if (!result) result = task_read(task, words->operands[0], array);
    if (!result && words->options[OPTION_DROP_ALPHA]) result = drop_alpha(array);
    if (!result) result = change_type(task, words->type ? words->type : array->type, array);
    if (!result && depth) result = change_depth(task, *depth == '8' ? FERRY_U8 : FERRY_U16, array);
    task->outputs[0].names = &task->inputs[0].names;
    return result;
}

static cli_result run(int argc, char **argv) {
    static const op_form form = {FROM_ONE_INPUT(1),
                                 .options = TAKES(OPTION_TYPE) | TAKES(OPTION_CLIP) |
                                            TAKES(OPTION_DEPTH) | TAKES(OPTION_DROP_ALPHA)};
    return task_main(argc, argv, &form, work);
}

const cli_command cli_convert = {
    "convert",
    "Save an array, a picture or a table in another format.",
    "IN -o OUT [OPTION...]\n\n"
    "IN is .npy, PNG, JPEG, BMP, PNM, CSV or TSV. Nothing is dropped unless an option says so.\n\n"
    "  -o OUT            its extension names the format; - is standard output\n"
    "  --type TYPE       keep the values, in a type such as u8 or f32\n"
    "  --clip            with --type, round and clip the values that do not fit\n"
    "  --depth 8|16      scale a picture's samples to that many bits\n"
    "  --drop-alpha      leave out a picture's alpha channel\n",
    run,
};
