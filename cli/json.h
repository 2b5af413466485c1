/* JSON output, on top of cJSON. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "command.h"

#include <cjson/cJSON.h>

/* A new object at the end of an array. */
cJSON *json_append_object(cJSON *array);

void json_add_count(cJSON *object, const char *name, uint64_t count);
void json_add_triple(cJSON *object, const char *name, const uint64_t counts[3]);

/* Prints the document, and deletes it. A byte that is not UTF-8 becomes U+FFFD. */
cli_result json_print(cJSON *document);

#endif
