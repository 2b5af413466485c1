/* Images: their formats and sizes, and how those map to an array's type and shape. */
#ifndef FY_MEMORY_IMAGE_H
#define FY_MEMORY_IMAGE_H

#include "device/context.h"

#include <ferry/memory.h>

/* It has no padding, so two can be compared as bytes. */
typedef struct fy_image_form {
    cl_image_format format;
    int64_t dims;
    int64_t size[3]; /* width, height, depth; 1 where unused */
    int64_t pixel;   /* bytes */
} fy_image_form;

/* The form for a valid array, or why the device has none. */
ferry_status fy_image_form_for(const fy_context *context, const ferry_array *array,
                               const ferry_alloc_options *options, cl_mem_flags flags,
                               fy_image_form *form);

/* The form of a driver's image, and the array that it is. */
ferry_status fy_image_describe(cl_mem image, fy_image_form *form, ferry_array *array);

cl_mem fy_image_create(const fy_context *context, cl_mem_flags flags, const fy_image_form *form,
                       cl_int *error);

#endif
