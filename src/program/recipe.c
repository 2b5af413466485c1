#include "program/recipe.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/settings.h"
#include "program/define.h"
#include "program/source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char spaces[] = " \t\r\n";

typedef struct draft {
    fy_arena arena;
    const char **paths;
    size_t path_count;
    fy_text flags;
    fy_text source;
    bool complete;
} draft;

/* The size of the flag that starts here; spaces inside quotes belong to it. */
static size_t flag_size(const char *flag) {
    size_t size = 0;
    for (bool quoted = false; flag[size] && (quoted || !strchr(spaces, flag[size])); size++)
        quoted ^= flag[size] == '"';
    return size;
}

static bool add_path(draft *work, const char *path, size_t size) {
    if (size >= 2 && path[0] == '"' && path[size - 1] == '"') {
        path++;
        size -= 2;
    }
    work->paths[work->path_count] = fy_arena_string(&work->arena, path, size);
    return work->paths[work->path_count++] != NULL;
}

/* Moves -I flags to the include paths, since Ferry follows includes itself. */
static ferry_status split_flags(draft *work, const char *flags) {
    while (*(flags += strspn(flags, spaces))) {
        bool is_path = !strncmp(flags, "-I", 2);
        if (is_path) flags += 2 + strspn(flags + 2, spaces);
        if (!strncmp(flags, "-include", 8) || !strncmp(flags, "-isystem", 8))
            work->complete = false;

        size_t size = flag_size(flags);
        if (!is_path) fy_text_print(&work->flags, "%.*s ", (int)size, flags);
        else if (!add_path(work, flags, size)) return fy_no_host_memory();
        flags += size;
    }
    return FERRY_OK;
}

static ferry_status gather_paths(draft *work, const ferry_build_options *options) {
    const char *flags = options->flags ? options->flags : "";

    work->paths = fy_arena_allocate(&work->arena, options->include_path_count + strlen(flags),
                                    sizeof *work->paths);
    if (!work->paths) return fy_no_host_memory();
    for (size_t i = 0; i < options->include_path_count; i++) {
        if (!options->include_paths || !options->include_paths[i])
            return fy_invalid("include path %zu of %zu is NULL", i + 1,
                              options->include_path_count);
        work->paths[work->path_count++] = options->include_paths[i];
    }
    return split_flags(work, flags);
}

static void pass_folder(fy_text *flags, const char *folder, size_t size) {
    const char *quote = memchr(folder, ' ', size) ? "\"" : "";
    if (size) fy_text_print(flags, "-I %s%.*s%s ", quote, (int)size, folder, quote);
}

/* Lets the driver find what Ferry could not. The changing line defeats the driver's own cache,
 * which may not notice that one of those files was edited. */
static void leave_includes_to_driver(draft *work, const char *path) {
    if (path) pass_folder(&work->flags, path, fy_path_folder_size(path));
    for (size_t i = 0; i < work->path_count; i++)
        pass_folder(&work->flags, work->paths[i], strlen(work->paths[i]));
    pass_folder(&work->flags, ".", 1);
    fy_text_print(&work->source, "\ntypedef int ferry_build_%" PRId64 ";\n", fy_now());
}

static ferry_status write_source(draft *work, const ferry_build_options *options, const char *name,
                                 const char *text) {
    if (options->define_count && !options->defines)
        return fy_invalid("`define_count` is %zu and `defines` is NULL", options->define_count);

    fy_text_print(&work->source, "#line 1 \"<defines>\"\n");
    for (size_t i = 0; i < options->define_count; i++) {
        ferry_status status = fy_define_write(&options->defines[i], &work->source);
        if (status) return status;
    }

    fy_source source = {name, text, work->paths, work->path_count, fy_text_string(&work->flags)};
    ferry_status status = fy_source_flatten(&source, &work->source, &work->complete);
    if (!status && !work->complete) leave_includes_to_driver(work, text ? NULL : name);
    return status;
}

ferry_status fy_recipe_create(const char *text, const char *path, const ferry_build_options *given,
                              fy_recipe *recipe) {
    ferry_build_options options;
    draft work = {.complete = true};

    *recipe = (fy_recipe){0};
    ferry_status status = fy_options_read(given, &options, sizeof options);
    if (!status) status = fy_option_switch("retry_unoptimized", options.retry_unoptimized);
    if (!status) status = fy_option_switch("no_cache", options.no_cache);
    if (status) return status;

    const char *name = options.name ? options.name : "<source>";
    if (!text) name = path;
    status = gather_paths(&work, &options);
    if (!status) status = write_source(&work, &options, name, text);

    *recipe = (fy_recipe){
        .name = fy_string_duplicate(name),
        .source = fy_text_take(&work.source),
        .flags = fy_text_take(&work.flags),
        .retry_unoptimized = options.retry_unoptimized,
        .cached = !options.no_cache && work.complete,
        .complete = work.complete,
    };
    fy_arena_free(&work.arena);
    if (!status && !(recipe->name && recipe->source && recipe->flags)) status = fy_no_host_memory();
    return status;
}

void fy_recipe_free(fy_recipe *recipe) {
    free(recipe->name);
    free(recipe->source);
    free(recipe->flags);
    *recipe = (fy_recipe){0};
}
