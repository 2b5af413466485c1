#include "ops/image.h"

#include "formats/pictures/picture.h"
#include "host.h"
#include "numbers.h"

cli_result image_main(int argc, char **argv, uint64_t options, int most_outputs,
                      cli_result (*work)(op_task *)) {
    op_form form = {FROM_ONE_INPUT(most_outputs), .options = options | TAKES(OPTION_TYPE)};

    cli.shares_work = true;
    return task_main(argc, argv, &form, work);
}

static bool is_pixel_type(ferry_type type) {
    return type == FERRY_U8 || type == FERRY_U16 || type == FERRY_F32;
}

static bool is_picture_format(file_format format) {
    return format != FORMAT_NPY && !format_is_table(format);
}

static cli_result take_edge(const op_words *words, ferry_filter_options *options) {
    static const char *const edges[] = {
        [FERRY_EDGE_REPEAT] = "repeat",     [FERRY_EDGE_MIRROR] = "mirror",
        [FERRY_EDGE_REFLECT] = "reflect",   [FERRY_EDGE_WRAP] = "wrap",
        [FERRY_EDGE_CONSTANT] = "constant", NULL};
    const char *name = words->options[OPTION_EDGE], *constant = words->options[OPTION_CONSTANT];
    int edge = constant ? FERRY_EDGE_CONSTANT : FERRY_EDGE_REPEAT;

    if (name && words_choose(name, edges, &edge)) return CLI_MISUSED;
    options->edge = (uint32_t)edge;
    if (!constant) return CLI_OK;
    if (edge != FERRY_EDGE_CONSTANT) return cli_misuse("--constant is not for --edge %s", name);
    if (parse_real(constant, &options->constant)) return CLI_OK;
    return cli_misuse("--constant takes a number, not \"%s\"", constant);
}

static cli_result take_words(const op_words *words, image_task *image) {
    static const char *const treatments[] = {"filter", "keep", NULL};
    const char *alpha = words->options[OPTION_ALPHA_CHANNEL];
    int keeps = 0;

    if (words->type && !is_pixel_type(words->type) && words->type != FERRY_I16)
        return cli_misuse("--type takes u8, u16, i16 or f32 here");
    if (alpha && words_choose(alpha, treatments, &keeps)) return CLI_MISUSED;
    image->keeps_alpha = keeps;
    return take_edge(words, &image->options);
}

static const char *name_of(const image_task *image) {
    return image->task->inputs[0].file.name;
}

static cli_result make_real(image_task *image) {
    ferry_array given = image->in;
    host_misfit misfit;

    if (task_allocate(image->task, FERRY_F32, ferry_array_shape(given), &image->in))
        return CLI_FAILED;
    if (host_convert(image->in, given, false, &misfit)) return CLI_OK;
    return cli_fail("%s has %s at %s, which does not fit f32, the widest type that filters take",
                    name_of(image), misfit.value.text, misfit.position);
}

static cli_result take_image(image_task *image) {
    const op_task *task = image->task;
    ferry_type given = image->in.type;

    image->is_column = task->inputs[0].is_table && image->in.ndim == 1;
    if (image->is_column)
        image->in = ferry_view_reshape(image->in, FERRY_SHAPE(image->in.shape[0], 1));
    image->given = image->in;
    if (!picture_channels(ferry_array_shape(image->in)))
        return cli_fail("%s is no image: it must be height x width, or height x width x 1 to 4 "
                        "channels",
                        name_of(image));
    if (is_opaque_type(given) || is_complex_type(given))
        return cli_fail("%s must be of integers or reals", name_of(image));
    if (is_pixel_type(given)) return CLI_OK;

    if (ferry_type_size(given) > 2 && !task->words.type)
        cli_say("warning: %s is %s, and is filtered and saved as f32, which has about 7 digits; "
                "give --type f32 to accept that",
                name_of(image), ferry_type_name(given));
    return make_real(image);
}

cli_result image_open(op_task *task, image_task *image) {
    *image = (image_task){.task = task, .options = FERRY_INIT(ferry_filter_options)};

    cli_result result = take_words(&task->words, image);
    if (!result) result = task_prepare(task);
    if (!result) result = task_read(task, task->words.operands[0], &image->in);
    if (!result) result = take_image(image);
    image->type = task->words.type ? task->words.type : image->in.type;
    return result;
}

cli_result image_make_result(image_task *image, int index, ferry_type type) {
    op_task *task = image->task;
    ferry_shape shape = ferry_array_shape(image->in);

    if (save_check(&task->outputs[index], type, shape)) return CLI_FAILED;
    return task_allocate(task, type, shape, &task->results[index]);
}

cli_result image_start(image_task *image) {
    image->options.other_queues = image->task->other_queues;
    image->options.other_queue_count = cli.device_count ? cli.device_count - 1 : 0;
    return task_start(image->task);
}

/* A filter that changes the level of a flat area would make an opaque picture transparent. Of an
 * array that neither was nor will be a picture, the last channel may be anything. */
static bool keeps_alpha(const image_task *image, const destination *to, unsigned effects) {
    const op_task *task = image->task;

    if (picture_channels(ferry_array_shape(image->in)) % 2) return false;
    if (task->words.options[OPTION_ALPHA_CHANNEL]) return image->keeps_alpha;
    return effects & CHANGES_LEVEL && (is_picture_format(to->format) || task->inputs[0].is_picture);
}

/* What scales white from one depth of pictures to the other; 1 for any other types. */
static double depth_scale(ferry_type to, ferry_type from) {
    if (to == FERRY_U16 && from == FERRY_U8) return (double)UINT16_MAX / UINT8_MAX;
    return to == FERRY_U8 && from == FERRY_U16 ? (double)UINT8_MAX / UINT16_MAX : 1;
}

/* A picture stays as opaque as it was, at either depth. */
static void copy_alpha(ferry_array to, ferry_array from, bool is_picture) {
    double scale = is_picture ? depth_scale(to.type, from.type) : 1;
    int64_t last = from.shape[2] - 1;

    for (int64_t y = 0; y < from.shape[0]; y++) {
        char *target = (char *)to.data + y * to.strides[0] + last * to.strides[2];
        const char *source = (char *)from.data + y * from.strides[0] + last * from.strides[2];

        for (int64_t x = 0; x < from.shape[1]; x++) {
            element_number alpha = element_load(source + x * from.strides[1], from.type);

            alpha.real *= scale;
            element_store(target + x * to.strides[1], to.type, alpha, true);
        }
    }
}

/* Of a result of u8 or u16. */
static bool touches_limit(ferry_array result, bool skips_alpha, unsigned effects) {
    int channels = picture_channels(ferry_array_shape(result));
    int most = result.type == FERRY_U8 ? UINT8_MAX : UINT16_MAX;
    int64_t count = ferry_array_elements(result);

    for (int64_t pixel = 0; pixel < count; pixel += channels) {
        for (int64_t i = pixel; i < pixel + channels - skips_alpha; i++) {
            int value = result.type == FERRY_U8 ? ((const uint8_t *)result.data)[i]
                                                : ((const uint16_t *)result.data)[i];
            if ((effects & MAY_RISE && value == most) || (effects & MAY_FALL && !value))
                return true;
        }
    }
    return false;
}

/* A picture is expected to saturate, but whoever saves an array may want the true numbers. */
static void warn_of_saturation(const destination *to, ferry_array result, bool skips_alpha,
                               unsigned effects) {
    if (is_picture_format(to->format) || (result.type != FERRY_U8 && result.type != FERRY_U16))
        return;
    if (effects & (MAY_RISE | MAY_FALL) && touches_limit(result, skips_alpha, effects))
        cli_say("warning: %s is %s, as the input is, and reaches the end of that range; --type f32 "
                "keeps what lies beyond",
                to->file.name, ferry_type_name(result.type));
}

/* Unscaled, 16 bits come out white in 8. A picture of 8 comes out black in 16, unless the filter
 * needs the room. */
static void warn_of_depth(const image_task *image, const destination *to, ferry_type type,
                          unsigned effects) {
    double scale = depth_scale(type, image->given.type);

    if (scale < 1 || (scale > 1 && is_picture_format(to->format) && !(effects & CHANGES_LEVEL)))
        cli_say("warning: %s is %s, and --type %s does not scale its values, so %s; `ferry convert "
                "--depth %d` scales them",
                name_of(image), ferry_type_name(image->given.type), ferry_type_name(type),
                scale < 1 ? "all over 255 become 255" : "white becomes nearly black",
                scale < 1 ? 8 : 16);
}

void image_finish(image_task *image, unsigned effects) {
    op_task *task = image->task;

    for (int i = 0; i < task->output_count; i++) {
        const destination *to = &task->outputs[i];
        ferry_array *result = &task->results[i];
        bool keeps = keeps_alpha(image, to, effects);

        if (keeps) copy_alpha(*result, image->given, is_picture_format(to->format));
        warn_of_depth(image, to, result->type, effects);
        if (!task->words.type) warn_of_saturation(to, *result, keeps, effects);
        if (image->is_column && !is_picture_format(to->format))
            *result = ferry_view_reshape(*result, FERRY_SHAPE(result->shape[0]));
    }
}

/* Another type is reached through f32, and a mask of one weight then rounds as all filters do. */
cli_result image_run_in_one_type(image_task *image, image_filter *filter, const void *settings) {
    static const float one = 1;
    op_task *task = image->task;

    cli_result result = image_make_result(image, 0, image->type);
    ferry_array out = task->results[0];
    if (!result && image->in.type != image->type && image->in.type != FERRY_F32)
        result = make_real(image);
    bool converts = image->in.type != image->type;
    if (!result && converts) result = task_allocate(task, FERRY_F32, ferry_array_shape(out), &out);
    if (!result) result = image_start(image);
    if (!result) result = task_check(filter(image, out, settings));
    if (!result && converts)
        result = task_check(ferry_correlate(
            task->queue, task->results[0], out,
            ferry_view_reshape(FERRY_IN(&one, 1), FERRY_SHAPE(1, 1)), &image->options));
    if (!result) image_finish(image, 0);
    return result;
}
