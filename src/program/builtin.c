#include "program/builtin.h"

#include "base/checked.h"
#include "base/hash.h"
#include "base/shelf.h"

#include <stdlib.h>
#include <string.h>

/* Users' expressions make programs without end, so those that were not used for longest go. */
enum { USUAL_GROUP = 256, MOST_PROGRAMS = 256 };

struct fy_builtin {
    fy_shelved shelved;
    fy_hash key;
    fy_build *build; /* NULL if the compiler refused it */
    fy_instance *instances;
};

typedef struct request {
    fy_hash key;
    bool optional;
} request;

static bool answers(const fy_shelved *item, const void *key) {
    const fy_builtin *program = (const fy_builtin *)item;
    const request *wanted = key;

    return !memcmp(&program->key, &wanted->key, sizeof wanted->key) &&
           (program->build || wanted->optional);
}

static void destroy_builtin(fy_shelved *item) {
    fy_builtin *program = (fy_builtin *)item;

    while (program->instances) {
        fy_instance *next = program->instances->next;
        fy_instance_destroy(program->instances);
        program->instances = next;
    }
    fy_build_destroy(program->build);
    free(program);
}

static ferry_status create_shelf(fy_context *context, void **state) {
    static const fy_shelf_rules rules = {MOST_PROGRAMS, answers, destroy_builtin};

    (void)context;
    return fy_shelf_create(&rules, state);
}

static void paste(fy_text *text, const char *name, const char *source) {
    fy_text_print(text, "\n#line 1 \"%s\"\n", name);
    fy_text_append(text, source, strlen(source));
}

/* Some drivers print a count of warnings, so there are to be none. */
static fy_phrase flags_for(const fy_device *device, const fy_builtin_source *source) {
    bool exact = source->divides_exactly && device->divides_exactly;
    const char *usual = exact ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";

    if (!source->most_registers) return fy_phrase_of("%s", usual);
    return fy_phrase_of("%s -cl-nv-maxrregcount=%d", usual, source->most_registers);
}

static ferry_status build(fy_context *context, const fy_builtin_source *source,
                          fy_builtin *program) {
    fy_phrase flags = flags_for(context->device, source);
    ferry_build_options options = FERRY_INIT(ferry_build_options, .flags = flags.text);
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

/* A refusal leaves the program without a build, and the thread's message as it was. */
static ferry_status build_if_possible(fy_context *context, const fy_builtin_source *source,
                                      fy_builtin *program) {
    char *message = fy_string_duplicate(ferry_last_error());
    if (!message) return fy_no_host_memory();

    ferry_status status = build(context, source, program);
    if (status == FERRY_ERROR_BUILD) {
        fy_set_message("%s", message);
        status = FERRY_OK;
    }
    free(message);
    return status;
}

static fy_hash key_of(const fy_builtin_source *source) {
    struct {
        fy_hash prologue;
        const fy_embedded *files[FY_MOST_FILES];
        int64_t most_registers;
    } parts = {.prologue = fy_hash_of(fy_text_string(source->prologue), source->prologue->size),
               .most_registers = source->most_registers};

    for (int i = 0; i < FY_MOST_FILES && source->files[i]; i++)
        parts.files[i] = source->files[i];
    return fy_hash_of(&parts, sizeof parts);
}

/* Compiling takes long, so other threads' kernels run meanwhile. A program that is not optional is
 * compiled in spite of an earlier refusal, for the log. */
static ferry_status find(fy_context *context, const fy_builtin_source *source, bool optional,
                         fy_builtin **program) {
    static const fy_attachment attachment = {FY_SLOT_BUILTINS, create_shelf, fy_shelf_destroy};
    void *built = NULL;

    *program = NULL;
    if (source->prologue->failed) return fy_no_host_memory();
    ferry_status status = fy_context_state(context, &attachment, &built);
    if (status) return status;

    request wanted = {key_of(source), optional};
    *program = (fy_builtin *)fy_shelf_find(built, &wanted);
    if (*program) return FERRY_OK;

    fy_builtin *fresh = calloc(1, sizeof *fresh);
    if (!fresh) return fy_no_host_memory();
    fresh->key = wanted.key;
    status = optional ? build_if_possible(context, source, fresh) : build(context, source, fresh);
    if (status) destroy_builtin(&fresh->shelved);
    else *program = (fy_builtin *)fy_shelf_add(built, &wanted, &fresh->shelved);
    return status;
}

ferry_status fy_builtin_take(fy_context *context, const fy_builtin_source *source,
                             fy_builtin **program) {
    return find(context, source, false, program);
}

ferry_status fy_builtin_try(fy_context *context, const fy_builtin_source *source,
                            fy_builtin **program) {
    ferry_status status = find(context, source, true, program);

    if (*program && !(*program)->build) {
        fy_builtin_release(*program);
        *program = NULL;
    }
    return status;
}

void fy_builtin_release(fy_builtin *program) {
    if (program) fy_shelf_release(&program->shelved);
}

ferry_status fy_builtin_launch(ferry_queue *queue, const fy_builtin *program, const char *kernel,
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

ferry_status fy_builtin_submit(ferry_queue *queue, const fy_embedded *file, const char *defines,
                               int64_t items, const fy_setting *settings) {
    fy_text prologue = {0};
    fy_builtin_source source = {.prologue = &prologue,
                                .files = (const fy_embedded *[]){file, NULL}};
    fy_builtin *program = NULL;

    fy_text_append(&prologue, defines, strlen(defines));
    ferry_status status = fy_builtin_take(queue->context, &source, &program);
    if (!status) status = fy_builtin_launch(queue, program, NULL, items, 0, settings);
    fy_builtin_release(program);
    fy_text_free(&prologue);
    return status;
}
