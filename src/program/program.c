#include "program/program.h"

#include "base/census.h"
#include "base/file.h"
#include "base/trace.h"

#include <errno.h>
#include <stdlib.h>

/* Takes the recipe over. */
static ferry_status assemble(ferry_queue *queue, fy_recipe *recipe, fy_archive *saved,
                             ferry_program **result) {
    ferry_program *program = calloc(1, sizeof *program);
    if (!program) return fy_no_host_memory();

    ferry_status status = fy_build_create(queue->context, recipe, saved, &program->builds);
    if (status) {
        free(program);
        return status;
    }
    fy_context_retain(queue->context);
    fy_retain(&program->references);
    fy_mutex_init(&program->lock);
    program->recipe = *recipe;
    *recipe = (fy_recipe){0};
    FY_CENSUS_ENTER(program, "program %s", program->recipe.name);
    *result = program;
    return FERRY_OK;
}

ferry_status fy_program_create(ferry_queue *queue, const char *source, const char *path,
                               const ferry_build_options *options, ferry_program **program) {
    fy_recipe recipe = {0};

    ferry_status status = fy_queue_check(queue);
    if (!status) status = fy_recipe_create(source, path, options, &recipe);
    if (!status) status = assemble(queue, &recipe, NULL, program);
    fy_recipe_free(&recipe);
    return status;
}

ferry_status fy_program_build_for(ferry_program *program, fy_context *context, fy_build **build) {
    ferry_status status = FERRY_OK;

    fy_lock(&program->lock);
    fy_build **link = &program->builds;
    while (*link && (*link)->context != context)
        link = &(*link)->next;
    if (!*link) {
        status = fy_build_create(context, &program->recipe, NULL, link);
        if (!status) fy_context_retain(context);
    }
    *build = *link;
    fy_unlock(&program->lock);
    return status;
}

ferry_status ferry_program_build(ferry_queue *queue, const char *source,
                                 const ferry_build_options *options, ferry_program **program) {
    FY_TRACE_CALL();
    if (program) *program = NULL;
    ferry_status status = fy_require(program);
    if (!status) status = fy_require(source);
    if (!status) status = fy_program_create(queue, source, NULL, options, program);
    return fy_within(status, __func__);
}

ferry_status ferry_program_build_file(ferry_queue *queue, const char *path,
                                      const ferry_build_options *options, ferry_program **program) {
    FY_TRACE_CALL();
    if (program) *program = NULL;
    ferry_status status = fy_require(program);
    if (!status) status = fy_require(path);
    if (!status) status = fy_program_create(queue, NULL, path, options, program);
    return fy_within(status, __func__);
}

const ferry_program_info *ferry_program_describe(const ferry_program *program) {
    return program ? &program->builds->about : NULL;
}

void fy_program_drop(ferry_program *program) {
    if (!fy_drop(&program->references)) return;

    while (program->builds) {
        fy_build *build = program->builds;
        fy_context *context = build->context;
        program->builds = build->next;
        fy_build_destroy(build);
        fy_context_release(context);
    }
    fy_recipe_free(&program->recipe);
    fy_mutex_destroy(&program->lock);
    free(program);
}

void ferry_program_release(ferry_program *program) {
    FY_TRACE_CALL();
    if (!program || fy_forked()) return;
    fy_census_leave(program);
    fy_program_drop(program);
}

static ferry_status save(const ferry_program *program, const char *path) {
    fy_text file = {0};

    if (!program->recipe.complete)
        return fy_fail(
            FERRY_ERROR_UNSUPPORTED,
            "the whole source of %s is not known, as Ferry could not follow its includes: one is "
            "picked through a macro, __has_include or a flag, or they repeat without bound",
            program->recipe.name);

    ferry_status status =
        fy_check(fy_build_encode(program->builds, &program->recipe, &file), "clGetProgramInfo");
    int error = status ? 0 : fy_file_replace(path, file.data, file.size, false);
    if (error == ENOMEM) status = fy_no_host_memory();
    else if (error)
        status = fy_fail(FERRY_ERROR_FILE, "cannot write %s: %s", path, fy_reason(error).text);
    fy_text_free(&file);
    return status;
}

ferry_status ferry_program_save(const ferry_program *program, const char *path) {
    FY_TRACE_CALL();
    ferry_status status = fy_require(program);
    if (!status) status = fy_require(path);
    if (!status) status = fy_check_process();
    if (!status) status = save(program, path);
    return fy_within(status, __func__);
}

static ferry_status read_archive(const char *path, fy_text *file, fy_archive *archive) {
    int error = fy_file_read(path, FY_LARGEST_ARCHIVE, file);
    if (error == ENOMEM) return fy_no_host_memory();
    if (error == EFBIG)
        return fy_fail(FERRY_ERROR_FILE, "%s is larger than a saved program's limit of 1 GiB",
                       path);
    if (error) return fy_fail(FERRY_ERROR_FILE, "cannot read %s: %s", path, fy_reason(error).text);

    switch (fy_archive_decode(file, archive)) {
    case FY_ARCHIVE_OK: return FERRY_OK;
    case FY_ARCHIVE_FOREIGN:
        return fy_fail(FERRY_ERROR_FILE, "%s is not a file that ferry_program_save wrote", path);
    case FY_ARCHIVE_NEWER:
        return fy_fail(FERRY_ERROR_UNSUPPORTED,
                       "%s is from a newer Ferry; this one reads formats up to %d", path,
                       FY_ARCHIVE_VERSION);
    case FY_ARCHIVE_DAMAGED:
        return fy_fail(FERRY_ERROR_FILE, "%s is damaged or cut short; save the program again",
                       path);
    case FY_ARCHIVE_NO_MEMORY: break;
    }
    return fy_no_host_memory();
}

ferry_status ferry_program_load(ferry_queue *queue, const char *path, ferry_program **program) {
    FY_TRACE_CALL();
    fy_text file = {0};
    fy_archive archive = {0};

    if (program) *program = NULL;
    ferry_status status = fy_require(program);
    if (!status) status = fy_require(path);
    if (!status) status = fy_queue_check(queue);
    if (!status) status = read_archive(path, &file, &archive);
    if (!status) status = assemble(queue, &archive.recipe, &archive, program);
    fy_archive_free(&archive);
    fy_text_free(&file);
    return fy_within(status, __func__);
}
