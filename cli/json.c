#include "json.h"

#include <stdio.h>

cJSON *json_append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_add_count(cJSON *object, const char *name, uint64_t count) {
    cJSON_AddNumberToObject(object, name, (double)count);
}

void json_add_triple(cJSON *object, const char *name, const uint64_t counts[3]) {
    double numbers[] = {(double)counts[0], (double)counts[1], (double)counts[2]};
    cJSON_AddItemToObject(object, name, cJSON_CreateDoubleArray(numbers, 3));
}

cli_result json_print(cJSON *document) {
    char *text = cJSON_Print(document);

    cJSON_Delete(document);
    if (!text) return cli_fail("out of memory");
    cli_stage(NULL);
    puts(text);
    cJSON_free(text);
    return CLI_OK;
}
