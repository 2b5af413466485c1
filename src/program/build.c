#include "program/build.h"

#include "program/cache.h"
#include "program/probe.h"
#include "program/reflect.h"

#include <stdlib.h>
#include <string.h>

/* Moves what it needs out of the archive, if the binary is for this very compiler and it loads. */
static bool adopt(fy_build *build, const fy_recipe *recipe, const char *identity,
                  fy_archive *archive) {
    if (strcmp(archive->identity, identity) != 0) return false;
    build->handle = fy_load_binary(build->context, recipe, archive->unoptimized, archive->binary,
                                   archive->binary_size);
    if (!build->handle) return false;

    build->signatures = archive->signatures;
    build->log = archive->log;
    build->about.unoptimized = archive->unoptimized;
    build->about.from_binary = true;
    archive->signatures = (fy_signatures){0};
    archive->log = NULL;
    return true;
}

static bool adopt_cached(fy_build *build, const fy_recipe *recipe, const char *identity) {
    fy_text file = {0};
    fy_archive archive = {0};

    bool adopted = fy_cache_read(recipe, identity, &file) &&
                   fy_archive_decode(&file, &archive) == FY_ARCHIVE_OK &&
                   !strcmp(archive.recipe.source, recipe->source) &&
                   !strcmp(archive.recipe.flags, recipe->flags) &&
                   adopt(build, recipe, identity, &archive);
    fy_archive_free(&archive);
    fy_text_free(&file);
    return adopted;
}

/* The log keeps the first failure, which is the reason for the slower code. */
static ferry_status retry_unoptimized(fy_build *build, const fy_recipe *recipe) {
    char *second = NULL;
    fy_text log = {0};

    ferry_status status =
        fy_compile_source(build->context, recipe, "", true, &build->handle, &second);
    fy_text_print(&log, "Built with -cl-opt-disable, because the optimized build failed:\n%s\n%s",
                  build->log ? build->log : "", second ? second : "");
    free(second);
    free(build->log);
    build->log = fy_text_take(&log);
    build->about.unoptimized = true;
    return !status && !build->log ? fy_no_host_memory() : status;
}

static ferry_status compile(fy_build *build, const fy_recipe *recipe) {
    fy_context *context = build->context;

    ferry_status status =
        fy_compile_source(context, recipe, "", false, &build->handle, &build->log);
    if (status == FERRY_ERROR_BUILD && recipe->retry_unoptimized)
        status = retry_unoptimized(build, recipe);
    if (!status) status = fy_reflect(context->device, build->handle, &build->signatures);
    if (!status && !recipe->trusted)
        status = fy_probe_types(context, recipe, build->about.unoptimized, &build->signatures);
    return status;
}

static void store(const fy_build *build, const fy_recipe *recipe, const char *identity) {
    fy_text file = {0};

    /* The optimizer gets another chance next time. */
    if (build->about.unoptimized || !fy_cache_is_usable()) return;
    if (!fy_build_encode(build, recipe, &file)) fy_cache_write(recipe, identity, &file);
    fy_text_free(&file);
}

static ferry_status make(fy_build *build, const fy_recipe *recipe, const char *identity,
                         fy_archive *saved) {
    if (saved && adopt(build, recipe, identity, saved)) return FERRY_OK;
    if (recipe->cached && adopt_cached(build, recipe, identity)) return FERRY_OK;

    ferry_status status = compile(build, recipe);
    if (!status && recipe->cached) store(build, recipe, identity);
    return status;
}

ferry_status fy_build_create(fy_context *context, const fy_recipe *recipe, fy_archive *saved,
                             fy_build **result) {
    fy_text identity = {0};

    fy_build *build = calloc(1, sizeof *build);
    if (!build) return fy_no_host_memory();
    build->context = context;
    fy_compiler_identity(context->device, &identity);
    ferry_status status =
        identity.failed ? fy_no_host_memory() : make(build, recipe, identity.data, saved);
    fy_text_free(&identity);
    if (status) {
        fy_build_destroy(build);
        return status;
    }

    build->casts = fy_find_casts(recipe, build->log);
    build->about.log = build->log;
    build->about.kernel_count = build->signatures.count;
    build->about.kernels = build->signatures.list;
    *result = build;
    return FERRY_OK;
}

void fy_build_destroy(fy_build *build) {
    if (!build) return;
    if (build->handle) fy_cl.ReleaseProgram(build->handle);
    fy_signatures_free(&build->signatures);
    free(build->log);
    free(build);
}

cl_int fy_build_encode(const fy_build *build, const fy_recipe *recipe, fy_text *file) {
    fy_text identity = {0};
    fy_text binary = {0};

    fy_compiler_identity(build->context->device, &identity);
    cl_int error = identity.failed ? CL_OUT_OF_HOST_MEMORY : fy_read_binary(build->handle, &binary);
    if (!error) {
        fy_archive archive = {
            .recipe = *recipe,
            .identity = identity.data,
            .log = build->log,
            .unoptimized = build->about.unoptimized,
            .signatures = build->signatures,
            .binary = binary.data,
            .binary_size = binary.size,
        };
        fy_archive_encode(&archive, file);
        if (file->failed) error = CL_OUT_OF_HOST_MEMORY;
    }
    fy_text_free(&identity);
    fy_text_free(&binary);
    return error;
}
