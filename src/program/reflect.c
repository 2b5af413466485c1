#include "program/reflect.h"

#include "program/compiler.h"

#include <stdlib.h>
#include <string.h>

typedef struct position {
    cl_kernel kernel;
    cl_uint index;
} position;

/* One parameter, as the driver describes it. */
typedef struct report {
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access;
    cl_kernel_arg_type_qualifier qualifiers;
    char *type_name;
    char *name;
} report;

static cl_int query_parameter(const void *subject, cl_uint what, size_t size, void *value,
                              size_t *size_out) {
    const position *at = subject;
    return fy_cl.GetKernelArgInfo(at->kernel, at->index, what, size, value, size_out);
}

static cl_int query_program(const void *subject, cl_uint what, size_t size, void *value,
                            size_t *size_out) {
    return fy_cl.GetProgramInfo(*(const cl_program *)subject, what, size, value, size_out);
}

static cl_int ask(const position *at, report *said) {
    cl_int error = query_parameter(at, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof said->space,
                                   &said->space, NULL);
    if (!error)
        error = query_parameter(at, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof said->access,
                                &said->access, NULL);
    if (!error)
        error = query_parameter(at, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof said->qualifiers,
                                &said->qualifiers, NULL);
    if (!error)
        error = fy_query_string(query_parameter, at, CL_KERNEL_ARG_TYPE_NAME, &said->type_name);
    if (!error) error = fy_query_string(query_parameter, at, CL_KERNEL_ARG_NAME, &said->name);
    return error;
}

static ferry_parameter_kind kind_of(const report *said) {
    if (said->qualifiers & CL_KERNEL_ARG_TYPE_PIPE) return FERRY_PARAMETER_UNKNOWN;
    if (said->access != CL_KERNEL_ARG_ACCESS_NONE) return FERRY_PARAMETER_IMAGE;
    if (!strcmp(said->type_name, "sampler_t")) return FERRY_PARAMETER_SAMPLER;
    switch (said->space) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: return FERRY_PARAMETER_GLOBAL;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: return FERRY_PARAMETER_CONSTANT;
    case CL_KERNEL_ARG_ADDRESS_LOCAL: return FERRY_PARAMETER_LOCAL;
    default: return FERRY_PARAMETER_VALUE;
    }
}

static const char *space_word(ferry_parameter_kind kind) {
    switch (kind) {
    case FERRY_PARAMETER_GLOBAL: return "global ";
    case FERRY_PARAMETER_CONSTANT: return "constant ";
    case FERRY_PARAMETER_LOCAL: return "local ";
    default: return "";
    }
}

static const char *access_word(cl_kernel_arg_access_qualifier access) {
    if (access == CL_KERNEL_ARG_ACCESS_READ_ONLY) return "read_only ";
    return access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only " : "read_write ";
}

static void classify(ferry_parameter *parameter, const char *type_name) {
    if (!strcmp(type_name, "void")) {
        parameter->type = FERRY_VOID;
        return;
    }
    if (!strcmp(type_name, "bool")) type_name = "uchar";
    if (fy_has_word("atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double",
                    type_name))
        type_name += strlen("atomic_");

    for (size_t i = 0; i < FY_SCALAR_COUNT; i++) {
        for (size_t j = 0; j < FY_LANE_CHOICES; j++) {
            if (!strcmp(type_name, fy_numeric_name(&fy_scalar_names[i], fy_lane_choices[j]).text))
                fy_parameter_set_numeric(parameter, fy_scalar_names[i].type, fy_lane_choices[j]);
        }
    }
}

static const char *keep(fy_arena *arena, const char *string) {
    return fy_arena_string(arena, string, strlen(string));
}

static bool describe(fy_arena *arena, report *said, fy_parameter *parameter) {
    ferry_parameter *about = &parameter->about;

    about->kind = kind_of(said);
    const char *space = space_word(about->kind);
    size_t size = strlen(said->type_name);
    if (*space && size && said->type_name[size - 1] == '*') size--;
    while (size && said->type_name[size - 1] == ' ')
        size--;
    said->type_name[size] = '\0';

    bool marked_const = *space && (said->qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    bool constant = about->kind == FERRY_PARAMETER_CONSTANT;
    bool image = about->kind == FERRY_PARAMETER_IMAGE;
    about->is_const =
        marked_const || constant || (image && said->access == CL_KERNEL_ARG_ACCESS_READ_ONLY);
    const char *name = fy_name_as_written(said->name);
    about->name = keep(arena, name);
    about->declaration =
        keep(arena, fy_phrase_of("%s%s%s %s%s", image ? access_word(said->access) : space,
                                 marked_const && !constant ? "const " : "", said->type_name,
                                 *space ? "*" : "", name)
                        .text);
    if (!about->name || !about->declaration) return false;
    if (!*space && about->kind != FERRY_PARAMETER_VALUE) return true;

    classify(about, said->type_name);
    if (!about->type) parameter->type_name = keep(arena, said->type_name);
    return about->type || parameter->type_name;
}

static ferry_status reflect_parameter(fy_arena *arena, position at, fy_parameter *parameter) {
    report said = {0};
    ferry_status status = FERRY_OK;

    cl_int error = ask(&at, &said);
    if (error == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) {
        parameter->about.name = keep(arena, fy_phrase_of("arg%u", at.index).text);
        parameter->about.declaration = parameter->about.name;
        if (!parameter->about.name) status = fy_no_host_memory();
    } else if (error) {
        status = fy_check(error, "clGetKernelArgInfo");
    } else if (!describe(arena, &said, parameter)) {
        status = fy_no_host_memory();
    }
    free(said.type_name);
    free(said.name);
    return status;
}

static ferry_status reflect_kernel(const fy_device *device, cl_program program, fy_signatures *all,
                                   fy_signature *signature) {
    cl_kernel kernel = NULL;
    cl_uint count = 0;
    size_t required[3] = {0};

    ferry_status status = fy_create_kernel(program, signature->about.name, &kernel);
    if (status) return status;

    status = FY_CALL(GetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (!status)
        status = FY_CALL(GetKernelWorkGroupInfo, kernel, device->id,
                         CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
    if (!status && !fy_signature_reserve(all, signature, count)) status = fy_no_host_memory();
    for (cl_uint i = 0; i < count && !status; i++)
        status = reflect_parameter(&all->arena, (position){kernel, i}, &signature->parameters[i]);
    for (int i = 0; i < 3; i++)
        signature->about.required_local_size[i] = required[i];

    fy_cl.ReleaseKernel(kernel);
    return status;
}

ferry_status fy_reflect(const fy_device *device, cl_program program, fy_signatures *all) {
    size_t count = 0;
    char *names = NULL;

    ferry_status status =
        FY_CALL(GetProgramInfo, program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
    if (!status && count)
        status = fy_check(fy_query_string(query_program, &program, CL_PROGRAM_KERNEL_NAMES, &names),
                          "clGetProgramInfo");
    if (!status && !fy_signatures_reserve(all, count)) status = fy_no_host_memory();

    const char *name = names;
    for (size_t i = 0; i < count && !status; i++) {
        name = fy_name_as_written(name);
        size_t size = strcspn(name, ";");
        fy_signature *signature = &all->kernels[i];
        signature->about.name = fy_arena_string(&all->arena, name, size);
        status = signature->about.name ? reflect_kernel(device, program, all, signature)
                                       : fy_no_host_memory();
        name += size + (name[size] == ';');
    }
    free(names);
    return !status && !fy_signatures_finish(all) ? fy_no_host_memory() : status;
}
