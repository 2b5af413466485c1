/* ferry inspect */
#include "json.h"
#include "source.h"

#include <inttypes.h>
#include <stdio.h>

static const char *kind_name(ferry_parameter_kind kind) {
    switch (kind) {
    case FERRY_PARAMETER_VALUE: return "value";
    case FERRY_PARAMETER_GLOBAL: return "global";
    case FERRY_PARAMETER_CONSTANT: return "constant";
    case FERRY_PARAMETER_LOCAL: return "local";
    case FERRY_PARAMETER_IMAGE: return "image";
    case FERRY_PARAMETER_SAMPLER: return "sampler";
    default: return "unknown";
    }
}

static void add_parameter(cJSON *list, const ferry_parameter *parameter) {
    cJSON *object = json_append_object(list);

    cJSON_AddStringToObject(object, "name", parameter->name);
    cJSON_AddStringToObject(object, "declaration", parameter->declaration);
    cJSON_AddStringToObject(object, "kind", kind_name(parameter->kind));
    cJSON_AddStringToObject(object, "type",
                            parameter->type ? ferry_type_name(parameter->type) : "unknown");
    json_add_count(object, "lanes", parameter->lanes);
    json_add_count(object, "size", parameter->size);
    cJSON_AddBoolToObject(object, "const", parameter->is_const);
}

static cli_result add_kernel(cJSON *list, ferry_queue *queue, ferry_program *program,
                             const ferry_signature *signature) {
    ferry_kernel_limits limits = FERRY_INIT(ferry_kernel_limits);
    ferry_kernel *kernel = NULL;

    ferry_status status = ferry_program_kernel(program, signature->name, &kernel);
    if (!status) status = ferry_kernel_describe(queue, kernel, &limits);
    ferry_kernel_release(kernel);
    if (status) return cli_check(status);

    cJSON *object = json_append_object(list);
    cJSON_AddStringToObject(object, "name", signature->name);
    cJSON_AddStringToObject(object, "declaration", signature->declaration);
    json_add_triple(object, "required_local_size", signature->required_local_size);
    json_add_count(object, "max_group_size", limits.max_group_size);
    json_add_count(object, "local_memory", limits.local_memory);
    cJSON *parameters = cJSON_AddArrayToObject(object, "parameters");
    for (size_t i = 0; i < signature->parameter_count; i++)
        add_parameter(parameters, signature->parameters[i]);
    return CLI_OK;
}

static cli_result print_json(ferry_queue *queue, ferry_program *program) {
    const ferry_program_info *about = ferry_program_describe(program);
    cJSON *document = cJSON_CreateObject();
    cli_result result = CLI_OK;

    cJSON_AddStringToObject(document, "device", ferry_queue_device(queue)->name);
    cJSON_AddBoolToObject(document, "from_binary", about->from_binary);
    cJSON_AddBoolToObject(document, "unoptimized", about->unoptimized);
    cJSON *kernels = cJSON_AddArrayToObject(document, "kernels");
    for (size_t i = 0; i < about->kernel_count && !result; i++)
        result = add_kernel(kernels, queue, program, about->kernels[i]);

    if (!result) return json_print(document);
    cJSON_Delete(document);
    return result;
}

static void print_lines(const ferry_program_info *about) {
    if (!about->kernel_count) cli_say("the file has no kernel");
    for (size_t i = 0; i < about->kernel_count; i++) {
        const uint64_t *required = about->kernels[i]->required_local_size;
        fputs(about->kernels[i]->declaration, stdout);
        if (required[0])
            printf(" reqd_work_group_size(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", required[0],
                   required[1], required[2]);
        putchar('\n');
    }
}

static cli_result run(int argc, char **argv) {
    static const struct option options[] = {SOURCE_OPTIONS, CLI_JSON_OPTION, CLI_LAST_OPTIONS};
    cli_source source = source_create(argc);
    ferry_queue *queue = NULL;
    ferry_program *program = NULL;

    for (int option; (option = cli_next_option(argc, argv, ":h" SOURCE_LETTERS, options)) != -1;)
        source_take_option(&source, option, optarg);

    cli_result result = optind + 1 == argc ? cli_open(&queue) : cli_misuse("name one source file");
    if (!result) result = source_build(&source, queue, argv[optind], &program);
    if (!result && cli.json) result = print_json(queue, program);
    else if (!result) print_lines(ferry_program_describe(program));

    ferry_program_release(program);
    ferry_queue_release(queue);
    source_free(&source);
    return result;
}

const cli_command cli_inspect = {
    "inspect",
    "Build a file, and print each kernel's signature.",
    "FILE.cl [OPTION...]\n\n" SOURCE_HELP
    "  --json            print resolved types and limits too, as JSON\n",
    run,
};
