#include "program/builtin.h"

#include "base/checked.h"

#include <stdlib.h>
#include <string.h>

enum { GROUP_SIZE = 256 };

typedef struct builtin {
    const fy_embedded *file;
    fy_phrase flags;
    fy_build *build;
    fy_instance *instance;
    struct builtin *next;
} builtin;

typedef struct shelf {
    fy_mutex lock;
    builtin *builtins;
} shelf;

static ferry_status create_shelf(fy_context *context, void **state) {
    (void)context;
    shelf *built = calloc(1, sizeof *built);
    if (!built) return fy_no_host_memory();
    fy_mutex_init(&built->lock);
    *state = built;
    return FERRY_OK;
}

static void destroy_builtin(builtin *kernel) {
    fy_instance_destroy(kernel->instance);
    fy_build_destroy(kernel->build);
    free(kernel);
}

static void destroy_shelf(void *state) {
    shelf *built = state;

    while (built->builtins) {
        builtin *next = built->builtins->next;
        destroy_builtin(built->builtins);
        built->builtins = next;
    }
    fy_mutex_destroy(&built->lock);
    free(built);
}

/* The file has one kernel. */
static ferry_status create_builtin(fy_context *context, const fy_embedded *file, const char *flags,
                                   builtin **result) {
    ferry_build_options options =
        FERRY_INIT(ferry_build_options, .name = file->name, .flags = flags);
    fy_recipe recipe = {0};

    builtin *kernel = calloc(1, sizeof *kernel);
    if (!kernel) return fy_no_host_memory();
    kernel->file = file;
    kernel->flags = fy_phrase_of("%s", flags);

    ferry_status status = fy_recipe_create(file->source, NULL, &options, &recipe);
    if (!status) status = fy_build_create(context, &recipe, NULL, &kernel->build);
    if (!status)
        status = fy_instance_create(kernel->build, kernel->build->about.kernels[0]->name,
                                    &kernel->instance);
    fy_recipe_free(&recipe);
    if (status) destroy_builtin(kernel);
    else *result = kernel;
    return status;
}

static ferry_status find_instance(fy_context *context, const fy_embedded *file, const char *flags,
                                  fy_instance **instance) {
    static const fy_attachment attachment = {FY_SLOT_BUILTINS, create_shelf, destroy_shelf};
    void *state = NULL;

    ferry_status status = fy_context_state(context, &attachment, &state);
    if (status) return status;

    shelf *built = state;
    fy_lock(&built->lock);
    builtin **link = &built->builtins;
    while (*link && ((*link)->file != file || strcmp((*link)->flags.text, flags) != 0))
        link = &(*link)->next;
    if (!*link) status = create_builtin(context, file, flags, link);
    if (!status) *instance = (*link)->instance;
    fy_unlock(&built->lock);
    return status;
}

ferry_status fy_builtin_submit(ferry_queue *queue, const fy_embedded *file, const char *flags,
                               int64_t items, const fy_setting *settings) {
    fy_instance *instance = NULL;

    ferry_status status = find_instance(queue->context, file, flags, &instance);
    if (status) return status;

    uint64_t widest = queue->context->device->about.max_local_size[0];
    int64_t group =
        fy_min(GROUP_SIZE, fy_min((int64_t)instance->limits.max_group_size, (int64_t)widest));
    fy_grid grid = {
        .ndim = 1,
        .global = {(size_t)(fy_divide_up(items, group) * group), 1, 1},
        .local = {(size_t)group, 1, 1},
    };
    return fy_instance_submit(instance, queue->timeline, &grid, settings);
}
