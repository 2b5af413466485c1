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

/* The length of the UTF-8 character that starts here, or 0 if none does. The limits on the second
 * byte rule out long forms, surrogates and numbers past U+10FFFF. */
static size_t character_size(const unsigned char *bytes) {
    unsigned first = bytes[0];

    if (first < 0x80) return 1;
    if (first < 0xC2 || first > 0xF4) return 0;
    size_t size = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    unsigned low = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    unsigned high = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < low || bytes[1] > high) return 0;
    for (size_t i = 2; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
    }
    return size;
}

/* Names of files and devices may hold any bytes, which cJSON passes on, and JSON is UTF-8. */
static void print_as_utf8(const char *text) {
    const char *unwritten = text;

    while (*text) {
        size_t size = character_size((const unsigned char *)text);
        if (!size) {
            fwrite(unwritten, 1, (size_t)(text - unwritten), stdout);
            fputs("\\ufffd", stdout);
            unwritten = text + 1;
        }
        text += size ? size : 1;
    }
    puts(unwritten);
}

cli_result json_print(cJSON *document) {
    char *text = cJSON_Print(document);

    cJSON_Delete(document);
    if (!text) return cli_fail("out of memory");
    cli_stage(NULL);
    print_as_utf8(text);
    cJSON_free(text);
    return CLI_OK;
}
