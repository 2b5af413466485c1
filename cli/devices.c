/* ferry devices */
#include "devices.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *device_kind_name(const ferry_device *device) {
    if (device->kind == FERRY_DEVICE_CPU) return "cpu";
    return device->kind == FERRY_DEVICE_GPU ? "gpu" : "accelerator";
}

static void add_extensions(cJSON *object, const char *extensions) {
    cJSON *list = cJSON_AddArrayToObject(object, "extensions");
    char *words = cli_allocate(strlen(extensions) + 1, 1);
    char *rest = NULL;

    memcpy(words, extensions, strlen(extensions) + 1);
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        cJSON_AddItemToArray(list, cJSON_CreateString(word));
    free(words);
}

cJSON *device_as_json(const ferry_device *device, bool chosen) {
    cJSON *object = cJSON_CreateObject();

    json_add_count(object, "index", device->index);
    cJSON_AddBoolToObject(object, "selected", chosen);
    cJSON_AddStringToObject(object, "kind", device_kind_name(device));
    cJSON_AddStringToObject(object, "name", device->name);
    cJSON_AddStringToObject(object, "vendor", device->vendor);
    cJSON_AddStringToObject(object, "platform", device->platform);
    cJSON_AddStringToObject(object, "driver_version", device->driver_version);
    cJSON_AddStringToObject(object, "opencl_version", device->opencl_version);
    cJSON_AddStringToObject(object, "pci_address", device->pci_address);
    json_add_count(object, "compute_units", device->compute_units);
    json_add_count(object, "clock_mhz", device->clock_mhz);
    json_add_count(object, "memory", device->memory);
    json_add_count(object, "max_allocation", device->max_allocation);
    json_add_count(object, "local_memory", device->local_memory);
    json_add_count(object, "constant_memory", device->constant_memory);
    json_add_count(object, "alignment", device->alignment);
    json_add_count(object, "max_group_size", device->max_group_size);
    json_add_triple(object, "max_local_size", device->max_local_size);
    cJSON_AddBoolToObject(object, "has_f16", device->has_f16);
    cJSON_AddBoolToObject(object, "has_f64", device->has_f64);
    cJSON_AddBoolToObject(object, "has_images", device->has_images);
    cJSON_AddBoolToObject(object, "unified_memory", device->unified_memory);
    add_extensions(object, device->extensions);
    return object;
}

static void print_device(const ferry_device *device, bool chosen) {
    printf("%c %zu  %s (%s)\n", chosen ? '*' : ' ', device->index, device->name,
           device_kind_name(device));
    printf("     %s, driver %s%s%s\n", device->platform, device->driver_version,
           *device->pci_address ? ", PCI " : "", device->pci_address);
    printf("     %u compute units at %u MHz, %.1f GiB%s, %" PRIu64 " KiB local, groups to %" PRIu64
           "%s%s%s\n",
           device->compute_units, device->clock_mhz, (double)device->memory / (1 << 30),
           device->unified_memory ? " of the host's" : "", device->local_memory / 1024,
           device->max_group_size, device->has_f16 ? ", f16" : "", device->has_f64 ? ", f64" : "",
           device->has_images ? ", images" : "");
}

static cli_result run(int argc, char **argv) {
    static const struct option options[] = {CLI_JSON_OPTION, CLI_LAST_OPTIONS};
    const ferry_device *chosen = NULL;
    size_t count = 0;

    cli_next_option(argc, argv, ":h", options);
    if (optind < argc) return cli_misuse("\"%s\" was not expected", argv[optind]);

    cli_stage("find");
    cli_result result = cli_check(ferry_device_find(cli.devices[0], &chosen));
    if (!result) result = cli_check(ferry_device_count(&count));
    if (result) return result;
    cli_stage(NULL);

    cJSON *document = cli.json ? cJSON_CreateObject() : NULL;
    cJSON *list = document ? cJSON_AddArrayToObject(document, "devices") : NULL;
    for (size_t i = 0; i < count; i++) {
        const ferry_device *device = NULL;
        if (ferry_device_at(i, &device)) continue;
        if (cli.json) cJSON_AddItemToArray(list, device_as_json(device, device == chosen));
        else print_device(device, device == chosen);
    }
    return cli.json ? json_print(document) : CLI_OK;
}

const cli_command cli_devices = {
    "devices",
    "List the devices; a star marks the one that would be used.",
    "[OPTION...]\n\n"
    "  --json            print every capability, as JSON\n",
    run,
};
