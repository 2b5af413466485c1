#include "value.h"

#include "host.h"
#include "numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) != 0 ? NULL : text + strlen(prefix);
}

static cli_result refuse(const cli_value *value, const char *wanted) {
    return cli_misuse("%s=%s: `%s` takes %s", value->parameter->name, value->text,
                      value->parameter->declaration, wanted);
}

static cli_result check(const cli_value *value, ferry_status status) {
    if (!status) return CLI_OK;
    return cli_fail("%s=%s: %s", value->parameter->name, value->text, ferry_last_error());
}

static bool is_array(const ferry_parameter *parameter) {
    return parameter->kind == FERRY_PARAMETER_GLOBAL || parameter->kind == FERRY_PARAMETER_CONSTANT;
}

/* The file's name, or zeros:SHAPE. */
static const char *contents_of(const cli_value *value) {
    return value->role == VALUE_WHOLE ? after_prefix(value->text, "whole:") : value->text;
}

static cli_result classify_fact(cli_value *value) {
    const ferry_parameter *parameter = value->parameter;
    const struct {
        const char *text;
        ferry_arg argument;
    } facts[] = {
        {"chunk:position", FERRY_CHUNK_POSITION},
        {"chunk:length", FERRY_CHUNK_LENGTH},
        {"halo:before", FERRY_HALO_BEFORE},
        {"halo:after", FERRY_HALO_AFTER},
    };

    if (parameter->kind != FERRY_PARAMETER_VALUE || parameter->lanes > 1)
        return refuse(value, "more than one number");
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
        if (strcmp(value->text, facts[i].text) != 0) continue;
        value->role = VALUE_FACT;
        value->argument = facts[i].argument;
        return CLI_OK;
    }
    return refuse(value, "a number, chunk:position, chunk:length, halo:before or halo:after");
}

cli_result value_classify(cli_value *value, bool streams) {
    const char *text = value->text;
    bool fact = after_prefix(text, "chunk:") || after_prefix(text, "halo:");
    bool whole = after_prefix(text, "whole:");
    ferry_arg number;

    if (!streams && (fact || whole || after_prefix(text, "zeros:-1")))
        return cli_misuse("%s=%s needs --stream", value->parameter->name, text);
    if (fact) return classify_fact(value);
    if (!is_array(value->parameter)) return whole ? refuse(value, "no whole: before it") : CLI_OK;

    if (streams) value->role = whole ? VALUE_WHOLE : VALUE_STREAMED;
    text = contents_of(value);
    const char *rest = parse_number(text, FERRY_F64, &number);
    if (!*text || (rest && !*rest) || after_prefix(text, "local:"))
        return refuse(value, "a file or zeros:SHAPE");
    return CLI_OK;
}

bool value_is_zeros(const cli_value *value) {
    return after_prefix(contents_of(value), "zeros:");
}

cli_result value_zeros_shape(const cli_value *value, ferry_shape *shape) {
    const ferry_parameter *parameter = value->parameter;
    const char *text = after_prefix(contents_of(value), "zeros:");
    size_t item = ferry_type_size(parameter->type);
    bool open_ended = value->role == VALUE_STREAMED && *text == '-';

    if (!item) return refuse(value, "a file, since its type has no size");
    if (!parse_lengths(text + open_ended, shape) || (open_ended && shape->lengths[0] != 1) ||
        (parameter->lanes > 1 && shape->ndim == FERRY_MAX_DIMS))
        return refuse(value, "zeros:SHAPE with up to 8 axes, as zeros:512x512");
    if (open_ended) shape->lengths[0] = -1;
    if (parameter->lanes > 1) shape->lengths[shape->ndim++] = (int64_t)(parameter->size / item);
    return CLI_OK;
}

static cli_result make_room(cli_value *value, ferry_type type, ferry_shape shape) {
    char pair[256];

    snprintf(pair, sizeof pair, "%s=%s", value->parameter->name, value->text);
    return host_allocate(pair, type, shape, &value->memory, &value->host);
}

static cli_result load_zeros(cli_value *value, ferry_queue *queue) {
    const ferry_parameter *parameter = value->parameter;
    ferry_shape shape = {0};

    cli_result result = value_zeros_shape(value, &shape);
    if (result) return result;
    if (value->role == VALUE_PLAIN && value->output_path &&
        ferry_queue_device(queue)->kind == FERRY_DEVICE_CPU)
        return make_room(value, parameter->type, shape);
    ferry_status status = ferry_alloc(queue, parameter->type, shape, NULL, &value->device);
    return check(value, status ? status : ferry_zero(queue, value->device));
}

/* An array in C order stays where it is mapped or decoded. */
static cli_result load_file(cli_value *value, ferry_queue *queue) {
    cli_result result = load_path(contents_of(value), value->parameter->type, &value->file);
    if (result) return result;

    ferry_array stored = value->file.array;
    if (host_is_in_c_order(stored)) {
        value->host = stored;
        return CLI_OK;
    }
    result = make_room(value, stored.type, ferry_array_shape(stored));
    if (!result) result = check(value, ferry_copy(queue, value->host, stored));
    load_free(&value->file);
    return result;
}

static cli_result load_contents(cli_value *value, ferry_queue *queue) {
    return value_is_zeros(value) ? load_zeros(value, queue) : load_file(value, queue);
}

/* What the kernel may write is one device array, which keeps its contents from chunk to chunk. */
static cli_result load_whole(cli_value *value, ferry_queue *queue) {
    const ferry_parameter *parameter = value->parameter;
    bool writable = parameter->kind == FERRY_PARAMETER_GLOBAL && !parameter->is_const;

    if (writable && cli.device_count > 1)
        return cli_misuse("%s=%s: several devices cannot share a whole array that the kernel may "
                          "write; use one device, or declare `%s` const",
                          parameter->name, value->text, parameter->declaration);
    cli_result result = load_contents(value, queue);
    if (!result && !value->device.place) {
        ferry_status status = ferry_alloc(queue, value->host.type, ferry_array_shape(value->host),
                                          NULL, &value->device);
        result = check(value, status ? status : ferry_copy(queue, value->device, value->host));
    }
    value->argument = ferry_arg_array(&value->device);
    if (!parameter->type) value->argument = ferry_arg_unchecked(value->argument);
    if (!writable) value->argument = ferry_arg_whole(value->argument);
    return result;
}

static cli_result load_array(cli_value *value, ferry_queue *queue) {
    cli_result result = load_contents(value, queue);
    if (result) return result;

    /* A CPU device may scribble on the mapping, which is private; that saves it a copy. */
    if (!value->output_path && ferry_queue_device(queue)->kind != FERRY_DEVICE_CPU)
        value->host.access = FERRY_READ_ONLY;
    value->argument = ferry_arg_array(value->device.place ? &value->device : &value->host);
    if (!value->parameter->type) value->argument = ferry_arg_unchecked(value->argument);
    return CLI_OK;
}

static cli_result load_vector(cli_value *value, ferry_queue *queue) {
    const ferry_parameter *parameter = value->parameter;
    const char *text = value->text;
    size_t room = parameter->size / ferry_type_size(parameter->type);

    cli_result result = make_room(value, parameter->type, FERRY_SHAPE(room));
    for (uint32_t lane = 0; lane < parameter->lanes && !result; lane++) {
        ferry_arg number;
        text = parse_number(text, parameter->type, &number);
        if (!text || *text++ != (lane + 1 < parameter->lanes ? ',' : '\0'))
            return refuse(value, "a number for each lane, with commas between them");
        result =
            check(value, ferry_fill_with(queue, ferry_view_index(value->host, 0, lane), number));
    }
    value->argument = ferry_arg_value(value->host.data, parameter->size, parameter->type);
    return result;
}

static cli_result load_by_value(cli_value *value, ferry_queue *queue) {
    const ferry_parameter *parameter = value->parameter;

    if (parameter->lanes > 1) return load_vector(value, queue);
    if (parameter->type && parameter->type != FERRY_OPAQUE(parameter->size)) {
        const char *rest = parse_number(value->text, parameter->type, &value->argument);
        return rest && !*rest ? CLI_OK : refuse(value, "a number that it can hold");
    }

    cli_result result = load_file(value, queue);
    size_t size = (size_t)ferry_array_elements(value->host) * ferry_type_size(value->host.type);
    value->argument =
        ferry_arg_unchecked(ferry_arg_value(value->host.data, size, FERRY_OPAQUE(size)));
    return result;
}

static cli_result load_local(cli_value *value) {
    const char *text = after_prefix(value->text, "local:");
    ferry_shape shape;

    if (!text || !parse_lengths(text, &shape)) return refuse(value, "local:COUNT");
    ferry_array counted = ferry_wrap(value, FERRY_U8, shape, NULL, FERRY_READ_ONLY);
    value->argument = ferry_arg_local(ferry_array_elements(counted));
    return check(value, ferry_array_check(counted));
}

cli_result value_load(cli_value *value, ferry_queue *queue) {
    if (value->role == VALUE_WHOLE) return load_whole(value, queue);
    if (value->role != VALUE_PLAIN) return CLI_OK;

    switch (value->parameter->kind) {
    case FERRY_PARAMETER_VALUE: return load_by_value(value, queue);
    case FERRY_PARAMETER_LOCAL: return load_local(value);
    case FERRY_PARAMETER_GLOBAL:
    case FERRY_PARAMETER_CONSTANT: return load_array(value, queue);
    default: return cli_fail("`ferry run` cannot pass `%s`", value->parameter->declaration);
    }
}

cli_result value_fetch(cli_value *value, ferry_queue *queue) {
    if (!value->device.place) return CLI_OK;
    cli_result result =
        value->host.place ? CLI_OK
                          : make_room(value, value->device.type, ferry_array_shape(value->device));
    return result ? result : check(value, ferry_copy(queue, value->host, value->device));
}

void value_free(cli_value *value) {
    ferry_free(&value->device);
    load_free(&value->file);
    free(value->memory);
}
