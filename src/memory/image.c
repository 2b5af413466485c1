#include "memory/image.h"

#include "base/checked.h"
#include "memory/array.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct {
    ferry_type type;
    bool normalized;
    cl_channel_type channel;
} channel_types[] = {
    {FERRY_U8, false, CL_UNSIGNED_INT8},   {FERRY_I8, false, CL_SIGNED_INT8},
    {FERRY_U16, false, CL_UNSIGNED_INT16}, {FERRY_I16, false, CL_SIGNED_INT16},
    {FERRY_U32, false, CL_UNSIGNED_INT32}, {FERRY_I32, false, CL_SIGNED_INT32},
    {FERRY_F16, false, CL_HALF_FLOAT},     {FERRY_F32, false, CL_FLOAT},
    {FERRY_U8, true, CL_UNORM_INT8},       {FERRY_I8, true, CL_SNORM_INT8},
    {FERRY_U16, true, CL_UNORM_INT16},     {FERRY_I16, true, CL_SNORM_INT16},
};

/* The first of each count is the one that Ferry allocates. */
static const struct {
    cl_channel_order order;
    int64_t count;
} channel_orders[] = {
    {CL_R, 1},  {CL_A, 1},    {CL_INTENSITY, 1}, {CL_LUMINANCE, 1}, {CL_RG, 2},
    {CL_RA, 2}, {CL_RGBA, 4}, {CL_BGRA, 4},      {CL_ARGB, 4},      {CL_sRGBA, 4},
};

static const cl_mem_object_type object_types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                  CL_MEM_OBJECT_IMAGE3D};

static ferry_status choose_format(ferry_type type, const ferry_alloc_options *options,
                                  fy_image_form *form) {
    int64_t channels = fy_max(1, options->channels);
    cl_image_format *format = &form->format;

    for (size_t i = 0; i < FY_LENGTH(channel_types); i++) {
        if (channel_types[i].type == type && channel_types[i].normalized == options->normalized)
            format->image_channel_data_type = channel_types[i].channel;
    }
    for (size_t i = 0; i < FY_LENGTH(channel_orders) && !format->image_channel_order; i++) {
        if (channel_orders[i].count == channels)
            format->image_channel_order = options->bgra ? CL_BGRA : channel_orders[i].order;
    }
    form->pixel = channels * fy_type_bytes(type);

    if (!format->image_channel_data_type)
        return fy_invalid(options->normalized
                              ? "the option `normalized` is for integers of 8 and 16 bits"
                              : "an image holds f16, f32, or integers of up to 32 bits");
    if (!format->image_channel_order)
        return fy_invalid("an image has 1, 2 or 4 channels, not %" PRId64 "; for RGB, take 4 and "
                          "copy to a slice of the first three",
                          channels);
    if (options->bgra && (channels != 4 || form->pixel != 4))
        return fy_invalid("the option `bgra` is for 4 channels of 8 bits");
    return FERRY_OK;
}

static ferry_status choose_size(const ferry_array *array, uint32_t channels, fy_image_form *form) {
    if (channels && (!array->ndim || array->shape[array->ndim - 1] != channels))
        return fy_invalid("the option `channels` is %u, so that must be the last length", channels);

    form->dims = array->ndim - (channels > 0);
    if (form->dims < 1 || form->dims > 3)
        return fy_invalid("an image has 1 to 3 axes besides its channels, and this has %" PRId64,
                          form->dims);
    for (int i = 0; i < 3; i++) {
        form->size[i] = i < form->dims ? array->shape[form->dims - 1 - i] : 1;
        if (!form->size[i]) return fy_invalid("an image cannot be empty");
    }
    return FERRY_OK;
}

static ferry_status check_size(const fy_device *device, const fy_image_form *form) {
    static const char *const sides[] = {"width", "height", "depth"};
    static const cl_device_info flat[] = {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT,
                                          0};
    static const cl_device_info solid[] = {
        CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH};

    for (int i = 0; i < 3 && i < form->dims; i++) {
        size_t most = 0;
        ferry_status status =
            FY_CALL(GetDeviceInfo, device->id, (form->dims == 3 ? solid : flat)[i], sizeof most,
                    &most, NULL);
        if (status) return status;
        if ((uint64_t)form->size[i] > most)
            return fy_fail(FERRY_ERROR_UNSUPPORTED,
                           "the %s of a %" PRId64 "-D image is at most %zu on %s", sides[i],
                           form->dims, most, device->about.name);
    }
    return FERRY_OK;
}

static ferry_status check_format(const fy_context *context, cl_mem_flags flags,
                                 const fy_image_form *form) {
    cl_mem_object_type type = object_types[form->dims - 1];
    cl_uint count = 0;
    bool found = false;

    ferry_status status =
        FY_CALL(GetSupportedImageFormats, context->handle, flags, type, 0, NULL, &count);
    if (status) return status;
    cl_image_format *formats = calloc(count + 1, sizeof *formats);
    if (!formats) return fy_no_host_memory();

    status =
        FY_CALL(GetSupportedImageFormats, context->handle, flags, type, count + 1, formats, NULL);
    for (cl_uint i = 0; i < count; i++)
        found |= formats[i].image_channel_order == form->format.image_channel_order &&
                 formats[i].image_channel_data_type == form->format.image_channel_data_type;
    free(formats);
    if (status || found) return status;
    return fy_fail(FERRY_ERROR_UNSUPPORTED,
                   "%s has no image format with that type and those channels; every device has 4 "
                   "channels of f32, f16 and the integers",
                   context->device->about.name);
}

ferry_status fy_image_form_for(const fy_context *context, const ferry_array *array,
                               const ferry_alloc_options *options, cl_mem_flags flags,
                               fy_image_form *form) {
    const fy_device *device = context->device;

    *form = (fy_image_form){0};
    ferry_status status = choose_format(array->type, options, form);
    if (!status) status = choose_size(array, options->channels, form);
    if (!status && !device->about.has_images)
        status = fy_fail(FERRY_ERROR_UNSUPPORTED, "%s has no images", device->about.name);
    if (!status) status = check_size(device, form);
    return status ? status : check_format(context, flags, form);
}

static ferry_status ask_form(cl_mem image, fy_image_form *form) {
    static const cl_image_info sides[] = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH};
    cl_mem_object_type type = 0;

    *form = (fy_image_form){0};
    ferry_status status = FY_CALL(GetMemObjectInfo, image, CL_MEM_TYPE, sizeof type, &type, NULL);
    for (int i = 0; i < 3; i++) {
        if (object_types[i] == type) form->dims = i + 1;
    }
    if (!status && !form->dims)
        return fy_invalid("it is a buffer or an array of images, not a 1-, 2- or 3-D image");
    if (!status)
        status =
            FY_CALL(GetImageInfo, image, CL_IMAGE_FORMAT, sizeof form->format, &form->format, NULL);
    for (int i = 0; i < 3 && !status; i++) {
        size_t side = 1;
        if (i < form->dims)
            status = FY_CALL(GetImageInfo, image, sides[i], sizeof side, &side, NULL);
        form->size[i] = (int64_t)side;
    }
    return status;
}

ferry_status fy_image_describe(cl_mem image, fy_image_form *form, ferry_array *array) {
    ferry_type type = 0;
    int64_t channels = 0;

    ferry_status status = ask_form(image, form);
    if (status) return status;
    for (size_t i = 0; i < FY_LENGTH(channel_types); i++) {
        if (channel_types[i].channel == form->format.image_channel_data_type)
            type = channel_types[i].type;
    }
    for (size_t i = 0; i < FY_LENGTH(channel_orders); i++) {
        if (channel_orders[i].order == form->format.image_channel_order)
            channels = channel_orders[i].count;
    }
    if (!type || !channels)
        return fy_fail(FERRY_ERROR_UNSUPPORTED,
                       "its format (order 0x%x, type 0x%x) is not 1, 2 or 4 channels of one type",
                       form->format.image_channel_order, form->format.image_channel_data_type);

    ferry_shape shape = {.ndim = form->dims + (channels > 1)};
    for (int i = 0; i < form->dims; i++)
        shape.lengths[i] = form->size[form->dims - 1 - i];
    if (channels > 1) shape.lengths[form->dims] = channels;
    form->pixel = channels * fy_type_bytes(type);
    *array = fy_array_layout(type, shape, FERRY_PLACE_IMAGE);
    return FERRY_OK;
}

cl_mem fy_image_create(const fy_context *context, cl_mem_flags flags, const fy_image_form *form,
                       cl_int *error) {
    cl_image_desc description = {
        .image_type = object_types[form->dims - 1],
        .image_width = (size_t)form->size[0],
        .image_height = form->dims > 1 ? (size_t)form->size[1] : 0,
        .image_depth = form->dims > 2 ? (size_t)form->size[2] : 0,
    };
    return fy_cl.CreateImage(context->handle, flags, &form->format, &description, NULL, error);
}
