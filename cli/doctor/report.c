#include "doctor/report.h"

#include "progress.h"

#include <stdarg.h>
#include <string.h>

enum { MARGIN = 11 };

static const char *const verdict_names[VERDICTS] = {"ok", "note", "warning", "failed"};

static struct {
    cJSON *lists[LISTS];
    const char *topic;
    const char *heading; /* until it has been printed */
    int counts[VERDICTS];
    FILE *pipe;
} found;

sentence sentence_of(const char *format, ...) {
    sentence made;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

static cJSON *list_of(report_list list) {
    if (!found.lists[list]) found.lists[list] = cJSON_CreateArray();
    return found.lists[list];
}

const cJSON *report_items(report_list list) {
    return list_of(list);
}

int report_count(report_list list) {
    return cJSON_GetArraySize(list_of(list));
}

const char *report_field(const cJSON *object, const char *name) {
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, name));
    return value ? value : "";
}

void report_topic(const char *name, const char *heading) {
    found.topic = name;
    found.heading = heading;
    cli_stage(name);
}

/* Names come from files and drivers, so their control characters are kept from the terminal. */
static void print_text(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '\n') printf("\n%*s", MARGIN, "");
        else if (*at < ' ' || *at == 0x7F) printf("\\x%02x", *at);
        else putchar(*at);
    }
}

static void print_finding(const cJSON *finding) {
    const char *cure = report_field(finding, "cure");
    const char *status = report_field(finding, "status");

    progress_hide();
    if (found.heading) printf("%s%s\n", found.counts[VERDICT_OK] ? "\n" : "", found.heading);
    found.heading = NULL;
    printf("  %-*s", MARGIN - 2, strcmp(status, "failed") != 0 ? status : "FAILED");
    print_text(report_field(finding, "subject"));
    fputs(": ", stdout);
    print_text(report_field(finding, "detail"));
    if (*cure) print_text("\nCure: ");
    print_text(cure);
    putchar('\n');
    progress_show();
}

static void keep_finding(const cJSON *finding) {
    if (!cli.json) print_finding(finding);
    for (int i = 0; i < VERDICTS; i++)
        found.counts[i] += !strcmp(report_field(finding, "status"), verdict_names[i]);
}

void report_put(report_list list, cJSON *item) {
    if (found.pipe) {
        char *text = cJSON_PrintUnformatted(item);
        if (text) fprintf(found.pipe, "%c%s\n", '0' + (int)list, text);
        fflush(found.pipe);
        cJSON_free(text);
        cJSON_Delete(item);
        return;
    }
    cJSON_AddItemToArray(list_of(list), item);
    if (list == LIST_FINDINGS) keep_finding(item);
    if (list == LIST_STEPS) cli_stage(cJSON_GetStringValue(item));
}

void report_send_to(FILE *pipe) {
    found.pipe = pipe;
}

void report_receive(const char *line) {
    cJSON *item = *line >= '0' && *line < '0' + LISTS ? cJSON_Parse(line + 1) : NULL;
    if (item) report_put((report_list)(*line - '0'), item);
}

void report(verdict outcome, const char *subject, const char *detail, const char *cure) {
    cJSON *finding = cJSON_CreateObject();

    cJSON_AddStringToObject(finding, "topic", found.topic);
    cJSON_AddStringToObject(finding, "subject", subject);
    cJSON_AddStringToObject(finding, "status", verdict_names[outcome]);
    cJSON_AddStringToObject(finding, "detail", detail);
    cJSON_AddStringToObject(finding, "cure", cure ? cure : "");
    report_put(LIST_FINDINGS, finding);
}

static cli_result print_document(void) {
    cJSON *document = cJSON_CreateObject();

    cJSON_AddStringToObject(document, "ferry_version", ferry_version());
    cJSON_AddBoolToObject(document, "passed", !found.counts[VERDICT_FAILED]);
    cJSON_AddItemReferenceToObject(document, "findings", list_of(LIST_FINDINGS));
    cJSON_AddItemReferenceToObject(document, "devices", list_of(LIST_DEVICES));
    return json_print(document);
}

cli_result report_finish(void) {
    int failures = found.counts[VERDICT_FAILED];
    int warnings = found.counts[VERDICT_WARNING];
    cli_result result = failures ? CLI_FAILED : CLI_OK;

    cli_stage(NULL);
    if (!cli.json)
        printf("\n%d failure%s and %d warning%s.\n", failures, failures == 1 ? "" : "s", warnings,
               warnings == 1 ? "" : "s");
    else if (print_document()) result = CLI_FAILED;

    for (int i = 0; i < LISTS; i++) {
        cJSON_Delete(found.lists[i]);
        found.lists[i] = NULL;
    }
    return result;
}
