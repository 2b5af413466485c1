#include "program/bind.h"

#include "base/checked.h"
#include "memory/overlap.h"
#include "program/argument.h"
#include "program/sampler.h"

#include <inttypes.h>
#include <string.h>

/* What the parameter is, or points to, once typedefs are resolved: "f32", "4 x f32". */
static fy_phrase element_phrase(const ferry_parameter *parameter) {
    if (fy_type_family(parameter->type) == FY_OPAQUE)
        return fy_phrase_of("a struct of %u bytes", parameter->size);
    if (parameter->lanes == 1) return fy_phrase_of("%s", ferry_type_name(parameter->type));
    return fy_phrase_of("%u x %s in %u bytes", parameter->lanes, ferry_type_name(parameter->type),
                        parameter->size);
}

static ferry_status wrong_kind(const char *wanted, const ferry_arg *argument) {
    return fy_invalid("it takes %s, and got %s", wanted, fy_arg_phrase(argument).text);
}

static ferry_status unclassified(const char *remedy) {
    return fy_invalid("Ferry cannot tell this parameter's type, so it cannot check it; pass %s",
                      remedy);
}

static void set_bytes(fy_setting *setting, const void *bytes, size_t size) {
    *setting = (fy_setting){.size = size, .bytes = bytes};
    if (size > sizeof setting->stamp[1]) return;
    setting->stamp[0] = FY_STAMP_BYTES;
    memcpy(&setting->stamp[1], bytes, size);
}

/* Opaque bytes of the right size may stand for a struct or a vector, such as a cl_float4. */
static bool types_agree(const ferry_parameter *parameter, ferry_type given) {
    bool compound = parameter->lanes > 1 || fy_type_family(parameter->type) == FY_OPAQUE;
    if (fy_type_family(given) == FY_OPAQUE)
        return compound && fy_type_bytes(given) == parameter->size;
    return fy_type_component(given) == parameter->type;
}

static ferry_status bind_value(const ferry_arg *given, fy_binding *binding, fy_setting *setting) {
    const ferry_parameter *parameter = binding->parameter;
    bool unchecked = given->flags & FY_ARG_UNCHECKED;
    bool scalar = fy_parameter_is_scalar(parameter);
    ferry_arg argument = scalar && !unchecked ? fy_arg_unwrap_scalar(*given) : *given;

    if (scalar && fy_arg_is_number(&argument)) {
        ferry_status status = fy_number_convert(&argument, parameter->type, &binding->number);
        if (!status) set_bytes(setting, &binding->number, (size_t)fy_type_bytes(parameter->type));
        return status;
    }
    if (!parameter->type && (!unchecked || argument.kind != FY_ARG_VALUE))
        return unclassified("FERRY_UNCHECKED(FERRY_VALUE(x)), with x of the exact type");
    if (argument.kind != FY_ARG_VALUE)
        return wrong_kind(scalar ? "a number" : "a FERRY_VALUE", &argument);

    bool is_struct = fy_type_family(parameter->type) == FY_OPAQUE;
    if ((parameter->type && argument.size != parameter->size) ||
        (!unchecked && !is_struct && !types_agree(parameter, argument.type)))
        return wrong_kind(element_phrase(parameter).text, &argument);
    set_bytes(setting, argument.as.bytes, argument.size);
    return FERRY_OK;
}

static ferry_status bind_local(const ferry_arg *argument, const ferry_parameter *parameter,
                               fy_setting *setting) {
    int64_t bytes = 0;

    if (argument->kind != FY_ARG_LOCAL) return wrong_kind("FERRY_LOCAL(count)", argument);
    if (!parameter->type && !(argument->flags & FY_ARG_UNCHECKED))
        return unclassified("FERRY_UNCHECKED(FERRY_LOCAL(bytes))");
    if (argument->as.integer < 0 ||
        !fy_multiply(argument->as.integer, fy_max(1, parameter->size), &bytes) || bytes > INT32_MAX)
        return fy_invalid("%" PRId64 " elements are not a possible size for local memory",
                          argument->as.integer);

    /* Drivers refuse a size of zero. */
    *setting = (fy_setting){.size = (size_t)fy_max(1, bytes), .stamp = {FY_STAMP_LOCAL}};
    return FERRY_OK;
}

static ferry_status check_type(const ferry_parameter *parameter, const fy_operand *operand) {
    const ferry_array *array = &operand->array;

    if (parameter->type == FERRY_VOID) return FERRY_OK;
    if (!parameter->type) return unclassified("FERRY_UNCHECKED(array)");
    if (!types_agree(parameter, array->type))
        return fy_invalid("it points to %s, and got the array %s", element_phrase(parameter).text,
                          fy_array_phrase(array).text);
    int64_t row = array->ndim ? array->shape[array->ndim - 1] * fy_type_bytes(array->type) : 0;
    if (parameter->lanes == 3 && row % parameter->size)
        return fy_invalid(
            "a vector of 3 takes the room of 4, and the array %s has rows without that "
            "padding; pad them, or take a pointer to scalars and use vload3",
            fy_array_phrase(array).text);
    if (operand->extent.bytes % parameter->size)
        return fy_invalid("it points to %s, and the array %s is not a whole number of those",
                          element_phrase(parameter).text, fy_array_phrase(array).text);
    return FERRY_OK;
}

static ferry_status check_layout(const fy_operand *operand, bool strided) {
    const ferry_array *array = &operand->array;

    if (operand->extent.contiguous) return FERRY_OK;
    fy_phrase strides = fy_joined(array->strides, array->ndim, ", ");
    if (!strided)
        return fy_invalid("the array %s is not C-contiguous (strides %s); copy it to one that is, "
                          "or pass FERRY_STRIDED(array) and apply the strides in the kernel",
                          fy_array_phrase(array).text, strides.text);
    if (operand->extent.low < 0)
        return fy_invalid("the array has a negative stride (%s), and a kernel cannot reach memory "
                          "before its pointer; pass the view the other way round",
                          strides.text);
    return FERRY_OK;
}

static ferry_status check_access(const ferry_parameter *parameter, const fy_operand *operand) {
    const ferry_array *array = &operand->array;
    bool host = array->place == FERRY_PLACE_HOST;

    if (parameter->is_const && array->access == FERRY_WRITE_ONLY)
        return fy_invalid("the kernel only reads it, and the array is %s",
                          host ? "FERRY_OUT; use FERRY_IN" : "write-only");
    if (parameter->is_const || (host && array->access == FERRY_READ_ONLY)) return FERRY_OK;
    if (array->access == FERRY_READ_ONLY && parameter->kind != FERRY_PARAMETER_UNKNOWN)
        return fy_invalid("the array is read-only, so declare the parameter const");
    return fy_operand_check_writable(operand);
}

static ferry_status check_device(const ferry_queue *queue, const ferry_parameter *parameter,
                                 const fy_operand *operand) {
    const ferry_device *device = &queue->context->device->about;

    if (operand->array.loan)
        return fy_invalid(
            "the array is locked, or is a mirror's host side; unlock it or ask for the "
            "device side, and pass the device array");
    if (fy_is_foreign(queue, operand) && operand->block->context->device == queue->context->device)
        return fy_invalid(
            "the array belongs to another context than the queue; move it with ferry_copy");
    if (fy_is_foreign(queue, operand))
        return fy_invalid("the array belongs to device %zu (%s), and the queue to device %zu (%s); "
                          "move it with ferry_copy",
                          operand->block->context->device->about.index,
                          operand->block->context->device->about.name, device->index, device->name);
    if (parameter->kind == FERRY_PARAMETER_CONSTANT &&
        (uint64_t)operand->extent.high > device->constant_memory)
        return fy_invalid("the array takes %s, and the device has %s of constant memory; declare "
                          "the parameter `global const`",
                          fy_bytes((uint64_t)operand->extent.high).text,
                          fy_bytes(device->constant_memory).text);
    return FERRY_OK;
}

static ferry_status bind_pointer(ferry_queue *queue, const ferry_arg *argument, fy_binding *binding,
                                 fy_setting *setting) {
    const ferry_parameter *parameter = binding->parameter;
    fy_operand *operand = &binding->operand;

    if (argument->kind == FY_ARG_NULL) {
        set_bytes(setting, &binding->number, sizeof(cl_mem));
        return FERRY_OK;
    }
    if (argument->kind != FY_ARG_ARRAY) return wrong_kind("an array", argument);

    ferry_status status = fy_operand_open(queue, argument->as.array, operand);
    if (!status) status = check_device(queue, parameter, operand);
    if (!status && fy_is_image(operand))
        status = fy_invalid("it is a pointer, and %s is an image; copy that to a device array",
                            fy_array_phrase(&operand->array).text);
    if (!status && !(argument->flags & FY_ARG_UNCHECKED)) status = check_type(parameter, operand);
    if (!status) status = check_layout(operand, argument->flags & FY_ARG_STRIDED);
    if (!status) status = check_access(parameter, operand);
    if (status) fy_operand_close(queue, operand);
    binding->is_array = !status;
    return status;
}

/* A typedef hides an image's dimensions, which are then left to the driver to check. */
static ferry_status check_image(const ferry_parameter *parameter, const fy_operand *operand) {
    const ferry_array *array = &operand->array;
    const char *declaration = parameter->declaration;

    if (!fy_is_image(operand))
        return fy_invalid("it takes an image, and got the array %s; allocate one with "
                          "`.place = FERRY_PLACE_IMAGE`, and copy to that",
                          fy_array_phrase(array).text);

    const fy_image_form *form = &operand->block->storage.kind.image;
    fy_phrase type = fy_phrase_of(" image%" PRId64 "d_t ", form->dims);
    if (strstr(declaration, "_t ") && strstr(declaration, " image") == strchr(declaration, ' ') &&
        !strstr(declaration, type.text))
        return fy_invalid("%s is a %" PRId64
                          "-D image; a last axis counts as channels only with the "
                          "option `channels`",
                          fy_array_phrase(array).text, form->dims);
    if (array->offset || !operand->extent.contiguous ||
        operand->extent.bytes != form->size[0] * form->size[1] * form->size[2] * form->pixel)
        return fy_invalid("a kernel takes a whole image, and %s is a view of one",
                          fy_array_phrase(array).text);
    if (array->access == FERRY_WRITE_ONLY && !strncmp(declaration, "read_", 5))
        return fy_invalid("the kernel reads it, and the image is write-only");
    if (array->access == FERRY_READ_ONLY && !parameter->is_const &&
        parameter->kind != FERRY_PARAMETER_UNKNOWN)
        return fy_invalid("the kernel writes it, and the image is read-only");
    return FERRY_OK;
}

static ferry_status bind_image(ferry_queue *queue, const ferry_arg *argument, fy_binding *binding) {
    if (argument->kind != FY_ARG_ARRAY) return wrong_kind("an image", argument);
    if (binding->parameter->kind == FERRY_PARAMETER_UNKNOWN &&
        !(argument->flags & FY_ARG_UNCHECKED))
        return unclassified("FERRY_UNCHECKED(image)");

    ferry_status status = fy_operand_open(queue, argument->as.array, &binding->operand);
    if (!status) status = check_device(queue, binding->parameter, &binding->operand);
    if (!status) status = check_image(binding->parameter, &binding->operand);
    if (status) fy_operand_close(queue, &binding->operand);
    binding->is_array = !status;
    return status;
}

static ferry_status bind_sampler(ferry_queue *queue, const ferry_arg *argument, fy_binding *binding,
                                 fy_setting *setting) {
    cl_sampler sampler = NULL;

    if (argument->kind != FY_ARG_SAMPLER) return wrong_kind("FERRY_SAMPLER(flags)", argument);
    if (binding->parameter->kind != FERRY_PARAMETER_SAMPLER &&
        !(argument->flags & FY_ARG_UNCHECKED))
        return unclassified("FERRY_UNCHECKED(FERRY_SAMPLER(flags))");

    ferry_status status = fy_sampler_for(queue->context, argument->as.natural, &sampler);
    memcpy(&binding->number, &sampler, sizeof(cl_sampler));
    set_bytes(setting, &binding->number, sizeof(cl_sampler));
    return status;
}

/* Without word from the driver, the argument says what kind of parameter it is for. */
static ferry_parameter_kind kind_to_bind(const ferry_parameter *parameter,
                                         const ferry_arg *argument) {
    bool unclear = parameter->kind == FERRY_PARAMETER_UNKNOWN ||
                   (parameter->kind == FERRY_PARAMETER_VALUE && !parameter->type);

    if (unclear && argument->kind == FY_ARG_SAMPLER) return FERRY_PARAMETER_SAMPLER;
    if (parameter->kind != FERRY_PARAMETER_UNKNOWN) return parameter->kind;
    if (argument->kind == FY_ARG_ARRAY && argument->as.array->place == FERRY_PLACE_IMAGE)
        return FERRY_PARAMETER_IMAGE;
    if (argument->kind == FY_ARG_LOCAL) return FERRY_PARAMETER_LOCAL;
    if (argument->kind == FY_ARG_ARRAY || argument->kind == FY_ARG_NULL)
        return FERRY_PARAMETER_GLOBAL;
    return FERRY_PARAMETER_VALUE;
}

ferry_status fy_bind(ferry_queue *queue, const ferry_parameter *parameter,
                     const ferry_arg *argument, fy_binding *binding, fy_setting *setting) {
    binding->parameter = parameter;
    binding->is_array = false;
    binding->number = 0;

    ferry_status status = fy_arg_check(argument);
    if (status) return status;
    switch (kind_to_bind(parameter, argument)) {
    case FERRY_PARAMETER_LOCAL: return bind_local(argument, parameter, setting);
    case FERRY_PARAMETER_GLOBAL:
    case FERRY_PARAMETER_CONSTANT: return bind_pointer(queue, argument, binding, setting);
    case FERRY_PARAMETER_IMAGE: return bind_image(queue, argument, binding);
    case FERRY_PARAMETER_SAMPLER: return bind_sampler(queue, argument, binding, setting);
    default: return bind_value(argument, binding, setting);
    }
}
