#include "program/builtin.h"

#include "base/checked.h"
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

/* Users' expressions make programs without end, so those that were not used for longest go. */
enum { USUAL_GROUP = 256, MOST_PROGRAMS = 256 };

typedef struct builtin {
    fy_hash key;
    fy_build *build;
    fy_instance *instances;
    size_t users;
    struct builtin *next;
} builtin;

typedef struct shelf {
    fy_mutex lock;
    builtin *builtins; /* the latest used first */
} shelf;

static ferry_status create_shelf(fy_context *context, void **state) {
    (void)context;
    shelf *built = calloc(1, sizeof *built);
    if (!built) return fy_no_host_memory();
    fy_mutex_init(&built->lock);
    *state = built;
    return FERRY_OK;
}

static void destroy_builtin(builtin *program) {
    if (!program) return;
    while (program->instances) {
        fy_instance *next = program->instances->next;
        fy_instance_destroy(program->instances);
        program->instances = next;
    }
    fy_build_destroy(program->build);
    free(program);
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

static void paste(fy_text *text, const char *name, const char *source) {
    fy_text_print(text, "\n#line 1 \"%s\"\n", name);
    fy_text_append(text, source, strlen(source));
}

/* Some drivers print a count of warnings, so there are to be none. */
static ferry_status build(fy_context *context, const fy_builtin_source *source, builtin *program) {
    bool exact = source->divides_exactly && context->device->divides_exactly;
    ferry_build_options options = FERRY_INIT(
        ferry_build_options, .flags = exact ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w");
    const char *prologue = fy_text_string(source->prologue);
    fy_recipe recipe = {0};
    fy_text text = {0};

    fy_text_append(&text, prologue, source->head_at);
    if (source->head) paste(&text, source->head->name, source->head->source);
    paste(&text, "<prologue>", prologue + source->head_at);
    for (const fy_embedded *const *file = source->files; *file; file++)
        paste(&text, (*file)->name, (*file)->source);

    ferry_status status =
        text.failed ? fy_no_host_memory() : fy_recipe_create(text.data, NULL, &options, &recipe);
    recipe.trusted = true;
    if (!status) status = fy_build_create(context, &recipe, NULL, &program->build);
    for (size_t i = 0; !status && i < program->build->about.kernel_count; i++) {
        fy_instance *instance = NULL;
        status =
            fy_instance_create(program->build, program->build->about.kernels[i]->name, &instance);
        if (status) break;
        instance->next = program->instances;
        program->instances = instance;
    }
    fy_recipe_free(&recipe);
    fy_text_free(&text);
    return status;
}

/* Finds the program or else, if it is given, shelves `fresh`, and counts one more user. It leaves
 * in `*fresh` what is to be destroyed. */
static builtin *take(shelf *built, fy_hash key, builtin **fresh) {
    builtin **idlest = NULL;
    int count = 0;

    fy_lock(&built->lock);
    builtin **link = &built->builtins;
    for (; *link && memcmp(&(*link)->key, &key, sizeof key) != 0; link = &(*link)->next) {
        if (!(*link)->users) idlest = link;
        count++;
    }

    builtin *program = *link;
    if (program) {
        *link = program->next;
    } else if (*fresh) {
        program = *fresh;
        *fresh = count >= MOST_PROGRAMS && idlest ? *idlest : NULL;
        if (*fresh) *idlest = (*fresh)->next;
    }
    if (program) {
        program->users++;
        program->next = built->builtins;
        built->builtins = program;
    }
    fy_unlock(&built->lock);
    return program;
}

static fy_hash key_of(const fy_builtin_source *source) {
    struct {
        fy_hash prologue;
        const fy_embedded *files[FY_MOST_FILES];
    } parts = {fy_hash_of(fy_text_string(source->prologue), source->prologue->size), {0}};

    for (int i = 0; i < FY_MOST_FILES && source->files[i]; i++)
        parts.files[i] = source->files[i];
    return fy_hash_of(&parts, sizeof parts);
}

/* Compiling takes long, so other threads' kernels run meanwhile. */
static ferry_status find(fy_context *context, shelf *built, const fy_builtin_source *source,
                         builtin **program) {
    fy_hash key = key_of(source);
    builtin *fresh = NULL;

    *program = take(built, key, &fresh);
    if (*program) return FERRY_OK;

    fresh = calloc(1, sizeof *fresh);
    if (!fresh) return fy_no_host_memory();
    fresh->key = key;
    ferry_status status = build(context, source, fresh);
    if (!status) *program = take(built, key, &fresh);
    destroy_builtin(fresh);
    return status;
}

static ferry_status submit(ferry_queue *queue, const builtin *program, const char *kernel,
                           int64_t items, int64_t group, const fy_setting *settings) {
    uint64_t widest = queue->context->device->about.max_local_size[0];
    fy_instance *instance = program->instances;

    while (instance && kernel && strcmp(instance->signature->about.name, kernel) != 0)
        instance = instance->next;
    if (!instance) return fy_kernel_choice_failure(program->build, kernel);

    if (!group)
        group =
            fy_min(USUAL_GROUP, fy_min((int64_t)instance->limits.max_group_size, (int64_t)widest));
    fy_grid grid = {
        .ndim = 1,
        .global = {(size_t)(fy_divide_up(items, group) * group), 1, 1},
        .local = {(size_t)group, 1, 1},
    };
    return fy_instance_submit(instance, queue->timeline, &grid, settings);
}

ferry_status fy_builtin_launch(ferry_queue *queue, const fy_builtin_source *source,
                               const char *kernel, int64_t items, int64_t group,
                               const fy_setting *settings) {
    static const fy_attachment attachment = {FY_SLOT_BUILTINS, create_shelf, destroy_shelf};
    builtin *program = NULL;
    void *state = NULL;

    if (source->prologue->failed) return fy_no_host_memory();
    ferry_status status = fy_context_state(queue->context, &attachment, &state);
    if (!status) status = find(queue->context, state, source, &program);
    if (status) return status;

    shelf *built = state;
    status = submit(queue, program, kernel, items, group, settings);
    fy_lock(&built->lock);
    program->users--;
    fy_unlock(&built->lock);
    return status;
}

ferry_status fy_builtin_submit(ferry_queue *queue, const fy_embedded *file, const char *defines,
                               int64_t items, const fy_setting *settings) {
    fy_text prologue = {0};
    fy_builtin_source source = {.prologue = &prologue,
                                .files = (const fy_embedded *[]){file, NULL}};

    fy_text_append(&prologue, defines, strlen(defines));
    ferry_status status = fy_builtin_launch(queue, &source, NULL, items, 0, settings);
    fy_text_free(&prologue);
    return status;
}
