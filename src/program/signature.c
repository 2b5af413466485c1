#include "program/signature.h"

#include <stdlib.h>
#include <string.h>

const fy_scalar_name fy_scalar_names[FY_SCALAR_COUNT] = {
    {"char", FERRY_I8},  {"uchar", FERRY_U8},  {"short", FERRY_I16},  {"ushort", FERRY_U16},
    {"int", FERRY_I32},  {"uint", FERRY_U32},  {"long", FERRY_I64},   {"ulong", FERRY_U64},
    {"half", FERRY_F16}, {"float", FERRY_F32}, {"double", FERRY_F64},
};

const uint32_t fy_lane_choices[FY_LANE_CHOICES] = {1, 2, 3, 4, 8, 16};

fy_phrase fy_numeric_name(const fy_scalar_name *scalar, uint32_t lanes) {
    return lanes == 1 ? fy_phrase_of("%s", scalar->name)
                      : fy_phrase_of("%s%u", scalar->name, lanes);
}

void fy_parameter_set_numeric(ferry_parameter *parameter, ferry_type type, uint32_t lanes) {
    parameter->type = type;
    parameter->lanes = lanes;
    parameter->size = (uint32_t)ferry_type_size(type) * (lanes == 3 ? 4 : lanes);
    parameter->alignment = parameter->size;
}

bool fy_signatures_reserve(fy_signatures *all, size_t count) {
    all->kernels = fy_arena_allocate(&all->arena, count, sizeof *all->kernels);
    all->list = fy_arena_allocate(&all->arena, count, sizeof(const ferry_signature *));
    if (!all->kernels || !all->list) return false;
    all->count = count;
    return true;
}

bool fy_signature_reserve(fy_signatures *all, fy_signature *kernel, size_t parameter_count) {
    const ferry_parameter **list =
        fy_arena_allocate(&all->arena, parameter_count, sizeof(const ferry_parameter *));
    kernel->parameters =
        fy_arena_allocate(&all->arena, parameter_count, sizeof *kernel->parameters);
    if (!list || !kernel->parameters) return false;

    for (size_t i = 0; i < parameter_count; i++)
        list[i] = &kernel->parameters[i].about;
    kernel->about.parameters = list;
    kernel->about.parameter_count = parameter_count;
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const fy_signature *)a)->about.name, ((const fy_signature *)b)->about.name);
}

static const char *declare(fy_arena *arena, const ferry_signature *kernel) {
    fy_text text = {0};

    fy_text_print(&text, "%s(", kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        fy_text_print(&text, "%s%s", i ? ", " : "", kernel->parameters[i]->declaration);
    fy_text_print(&text, ")");

    const char *declaration = text.failed ? NULL : fy_arena_string(arena, text.data, text.size);
    fy_text_free(&text);
    return declaration;
}

bool fy_signatures_finish(fy_signatures *all) {
    qsort(all->kernels, all->count, sizeof *all->kernels, by_name);
    for (size_t i = 0; i < all->count; i++) {
        ferry_signature *kernel = &all->kernels[i].about;
        all->list[i] = kernel;
        kernel->declaration = declare(&all->arena, kernel);
        if (!kernel->declaration) return false;
    }
    return true;
}

const fy_signature *fy_signatures_find(const fy_signatures *all, const char *name) {
    for (size_t i = 0; i < all->count; i++) {
        if (!strcmp(all->kernels[i].about.name, name)) return &all->kernels[i];
    }
    return NULL;
}

void fy_signatures_free(fy_signatures *all) {
    fy_arena_free(&all->arena);
    *all = (fy_signatures){0};
}
