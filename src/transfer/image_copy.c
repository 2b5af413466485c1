/* Drivers move only boxes of whole pixels, and only to and from buffers without gaps. So any other
 * copy goes through a buffer that holds a box around the image's view, and that buffer takes the
 * usual routes. A GPU's transfers of ordinary memory go that way too, since staging is faster
 * than the driver's own. */
#include "transfer/image_copy.h"

#include "transfer/layout.h"

#include <string.h>

typedef struct box {
    size_t origin[3];
    size_t region[3];
    bool exact;         /* the view is all of the box */
    int64_t bytes;      /* of the box */
    ferry_array inside; /* the view's layout, in a buffer that holds the box */
} box;

static const fy_image_form *form_of(const fy_operand *image) {
    return &image->block->storage.kind.image;
}

static void locate(const fy_image_form *form, int64_t offset, int64_t position[3]) {
    int64_t pixel = offset / form->pixel;

    position[0] = pixel % form->size[0];
    position[1] = pixel / form->size[0] % form->size[1];
    position[2] = pixel / form->size[0] / form->size[1];
}

/* Two arrays are the same bytes if the plainest walks through them are the same. */
static bool fills_box(const fy_operand *image, const int64_t first[3], const int64_t last[3]) {
    const fy_image_form *form = form_of(image);
    int64_t row = form->size[0] * form->pixel;
    ferry_array bytes = {
        .type = FERRY_U8,
        .ndim = 3,
        .shape = {last[2] - first[2] + 1, last[1] - first[1] + 1,
                  (last[0] - first[0] + 1) * form->pixel},
        .strides = {row * form->size[1], row, 1},
    };
    if (last[0] < first[0] || last[1] < first[1]) return false;

    fy_layout wanted = fy_layout_of(&bytes, &bytes, FY_TO);
    fy_layout actual = fy_layout_of(&image->array, &image->array, FY_TO);
    return (image->array.offset + image->extent.low) % form->pixel == 0 &&
           actual.ndim == wanted.ndim && actual.run == wanted.run &&
           !memcmp(actual.shape, wanted.shape, sizeof actual.shape) &&
           !memcmp(actual.strides, wanted.strides, sizeof actual.strides);
}

/* A view that is no box gets the whole rows or slices that it touches. Those keep the image's
 * strides in a buffer, so the view keeps its own. */
static box box_around(const fy_operand *image) {
    const fy_image_form *form = form_of(image);
    int64_t first[3];
    int64_t last[3];

    locate(form, image->array.offset + image->extent.low, first);
    locate(form, image->array.offset + image->extent.high - 1, last);
    box around = {.exact = fills_box(image, first, last), .bytes = form->pixel};
    for (int i = 1; i >= 0 && !around.exact; i--) {
        if (first[i + 1] == last[i + 1] && first[2] == last[2]) continue;
        first[i] = 0;
        last[i] = form->size[i] - 1;
    }
    for (int i = 0; i < 3; i++) {
        around.origin[i] = (size_t)first[i];
        around.region[i] = (size_t)(last[i] - first[i] + 1);
        around.bytes *= last[i] - first[i] + 1;
    }

    around.inside = around.exact ? fy_array_packed(image->array) : image->array;
    if (!around.exact)
        around.inside.offset -=
            ((first[2] * form->size[1] + first[1]) * form->size[0] + first[0]) * form->pixel;
    return around;
}

static int64_t lowest_byte(const fy_operand *buffer) {
    return fy_offset_in_parent(buffer) + buffer->extent.low;
}

/* NVIDIA holds a buffer's offset in 32 bits here, and wraps it without an error. */
static bool can_start_at(int64_t offset, const fy_image_form *form) {
    return offset % form->pixel == 0 && offset <= INT32_MAX;
}

bool fy_image_copy_is_direct(const ferry_queue *queue, const fy_operand *to,
                             const fy_operand *from) {
    const fy_operand *image = fy_is_image(to) ? to : from;
    const fy_operand *other = fy_is_image(to) ? from : to;
    const fy_image_form *form = form_of(image);
    if (!fy_on_device(other) && !fy_is_pinned_for(queue, other) &&
        (other->block || !fy_is_host(queue->context->device)))
        return false;

    box own = box_around(image);
    if (!own.exact) return false;
    if (!fy_is_image(other))
        return fy_same_strides(&own.inside, &other->array) &&
               (!fy_on_device(other) || can_start_at(lowest_byte(other), form));

    box theirs = box_around(other);
    return theirs.exact && fy_buffer_of(image) != fy_buffer_of(other) &&
           !memcmp(&form->format, &form_of(other)->format, sizeof form->format) &&
           !memcmp(own.region, theirs.region, sizeof own.region) &&
           fy_same_strides(&own.inside, &theirs.inside);
}

static ferry_status read_box(ferry_queue *queue, const fy_operand *image, const box *part,
                             const fy_operand *buffer) {
    return FY_SUBMIT(queue->timeline, EnqueueCopyImageToBuffer, fy_buffer_of(image),
                     fy_parent_of(buffer), part->origin, part->region, (size_t)lowest_byte(buffer),
                     0, NULL, NULL);
}

static ferry_status write_box(ferry_queue *queue, const fy_operand *image, const box *part,
                              const fy_operand *buffer) {
    return FY_SUBMIT(queue->timeline, EnqueueCopyBufferToImage, fy_parent_of(buffer),
                     fy_buffer_of(image), (size_t)lowest_byte(buffer), part->origin, part->region,
                     0, NULL, NULL);
}

static char *lowest_address(const fy_operand *host) {
    return (char *)host->array.data + host->extent.low;
}

ferry_status fy_image_copy(ferry_queue *queue, const fy_operand *to, const fy_operand *from) {
    box own = box_around(fy_is_image(to) ? to : from);
    if (!fy_on_device(to))
        return FY_SUBMIT(queue->timeline, EnqueueReadImage, fy_buffer_of(from), CL_FALSE,
                         own.origin, own.region, 0, 0, lowest_address(to), 0, NULL, NULL);
    if (!fy_on_device(from))
        return FY_SUBMIT(queue->timeline, EnqueueWriteImage, fy_buffer_of(to), CL_FALSE, own.origin,
                         own.region, 0, 0, lowest_address(from), 0, NULL, NULL);
    if (!fy_is_image(to)) return read_box(queue, from, &own, to);
    if (!fy_is_image(from)) return write_box(queue, to, &own, from);

    box theirs = box_around(from);
    return FY_SUBMIT(queue->timeline, EnqueueCopyImage, fy_buffer_of(from), fy_buffer_of(to),
                     theirs.origin, own.origin, own.region, 0, NULL, NULL);
}

ferry_status fy_image_copy_via_buffer(ferry_queue *queue, const fy_operand *to,
                                      const fy_operand *from) {
    const fy_operand *image = fy_is_image(to) ? to : from;
    box around = box_around(image);
    fy_operand buffer;

    ferry_status status = fy_operand_temporary(queue, FERRY_U8, FERRY_SHAPE(around.bytes), &buffer);
    if (status) return status;
    around.inside.place = FERRY_PLACE_DEVICE;
    around.inside.handle = buffer.array.handle;
    fy_operand view = fy_operand_view(&buffer, around.inside);

    if (image == from || !around.exact) status = read_box(queue, image, &around, &buffer);
    if (!status) status = image == to ? fy_copy(queue, &view, from) : fy_copy(queue, to, &view);
    if (!status && image == to) status = write_box(queue, image, &around, &buffer);
    fy_operand_close(queue, &buffer);
    return status;
}
