/* ferry cache */
#include "json.h"

#include <inttypes.h>
#include <stdio.h>

static cli_result run(int argc, char **argv) {
    enum { CLEAR = CLI_FIRST_OWN_OPTION };
    static const struct option options[] = {
        {"clear", no_argument, NULL, CLEAR}, CLI_JSON_OPTION, CLI_LAST_OPTIONS};
    ferry_cache_usage usage = FERRY_INIT(ferry_cache_usage);
    bool clear = false;

    while (cli_next_option(argc, argv, ":h", options) != -1)
        clear = true;
    if (optind < argc) return cli_misuse("\"%s\" was not expected", argv[optind]);

    cli_stage("cache");
    cli_result result = clear ? cli_check(ferry_cache_clear()) : CLI_OK;
    if (!result) result = cli_check(ferry_cache_describe(&usage));
    cli_stage(NULL);
    if (result) return result;

    if (!cli.json) {
        printf("%s: %" PRIu64 " programs, %.1f MiB of at most %.1f MiB\n", usage.folder,
               usage.entries, (double)usage.bytes / (1 << 20), (double)usage.limit / (1 << 20));
        return CLI_OK;
    }
    cJSON *document = cJSON_CreateObject();
    cJSON_AddStringToObject(document, "folder", usage.folder);
    json_add_count(document, "entries", usage.entries);
    json_add_count(document, "bytes", usage.bytes);
    json_add_count(document, "limit", usage.limit);
    return json_print(document);
}

const cli_command cli_cache = {
    "cache",
    "Show the cache of built programs, or clear it.",
    "[OPTION...]\n\n"
    "  --clear           remove every entry\n"
    "  --json            print JSON\n",
    run,
};
