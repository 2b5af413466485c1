/* An operand: an array that a call has checked, and whose memory it holds until it is closed. */
#ifndef FY_MEMORY_OPERAND_H
#define FY_MEMORY_OPERAND_H

#include "base/checked.h"
#include "memory/array.h"
#include "memory/pool.h"

typedef struct fy_operand {
    ferry_array array;
    fy_extent extent;
    fy_block *block; /* NULL for ordinary host memory */
} fy_operand;

/* Takes an array of any device, and enters `lease` on it unless that is NULL. On failure there is
 * nothing to close, but closing is harmless. */
ferry_status fy_operand_open_for(ferry_queue *queue, const ferry_array *array,
                                 struct fy_lease *lease, fy_operand *operand);

static inline ferry_status fy_operand_open(ferry_queue *queue, const ferry_array *array,
                                           fy_operand *operand) {
    return fy_operand_open_for(queue, array, NULL, operand);
}

/* Adds a hold that outlasts the call. End it by closing a copy of the operand with no queue. */
void fy_operand_hold(const fy_operand *operand);

/* Opens an operand that is held, once more and for this queue. */
ferry_status fy_operand_enlist(ferry_queue *queue, const fy_operand *held, fy_operand *operand);

/* Pooled memory for a device or pinned layout. Device memory is for this queue alone. */
ferry_status fy_operand_allocate(ferry_queue *queue, ferry_array layout, fy_operand *operand);

/* A contiguous device array for this call alone. Close it once its work is queued. */
ferry_status fy_operand_temporary(ferry_queue *queue, ferry_type type, ferry_shape shape,
                                  fy_operand *operand);

/* A temporary with the type, shape, strides and offset of `layout`. */
ferry_status fy_operand_temporary_like(ferry_queue *queue, ferry_array layout, fy_operand *operand);

/* A temporary with the type, shape and strides of `model`. */
ferry_status fy_operand_twin(ferry_queue *queue, const fy_operand *model, fy_operand *operand);

void fy_operand_close(ferry_queue *queue, fy_operand *operand);

/* An operand for a valid array in ordinary host memory. It needs no closing. */
static inline fy_operand fy_operand_of_host(ferry_array array) {
    fy_operand operand = {.array = array};
    fy_array_measure(&array, &operand.extent, &array);
    return operand;
}

/* A valid view of an open operand's array. It borrows the hold, and is not closed. */
fy_operand fy_operand_view(const fy_operand *operand, ferry_array view);

/* All bytes from the operand's lowest to its highest, gaps included, as such a view. */
fy_operand fy_operand_span(const fy_operand *operand);

/* As fy_arrays_overlap(), and also for two blocks that share the driver's memory by adoption. */
bool fy_operands_overlap(const fy_operand *a, const fy_operand *b);

/* Whether its elements leave no gap between its lowest byte and its highest. */
static inline bool fy_is_dense(const fy_operand *operand) {
    return operand->extent.high - operand->extent.low == operand->extent.bytes;
}

/* The bytes of its elements, with those that a broadcast repeats counted once. */
static inline int64_t fy_distinct_bytes(const fy_operand *operand) {
    return fy_min(operand->extent.bytes, operand->extent.high - operand->extent.low);
}

/* A buffer or an image. */
static inline bool fy_on_device(const fy_operand *operand) {
    return !fy_place_is_host(operand->array.place);
}

/* What a copy is listed under: the name of its side on a device, else of its destination. */
static inline fy_name fy_name_of_copy(const fy_operand *to, const fy_operand *from) {
    bool downloads = fy_on_device(from) && !fy_on_device(to);
    return (fy_name)(from->array.name && (downloads || !to->array.name) ? from : to)->array.name;
}

static inline bool fy_is_image(const fy_operand *operand) {
    return operand->array.place == FERRY_PLACE_IMAGE;
}

static inline bool fy_is_foreign(const ferry_queue *queue, const fy_operand *operand) {
    return operand->block && operand->block->context != queue->context;
}

/* Whether the queue's device can move the operand without the host's help. */
static inline bool fy_is_pinned_for(const ferry_queue *queue, const fy_operand *operand) {
    return operand->array.place == FERRY_PLACE_PINNED && !fy_is_foreign(queue, operand);
}

static inline cl_mem fy_buffer_of(const fy_operand *operand) {
    return operand->block->storage.buffer;
}

/* PoCL crashes on a sub-buffer in a copy of a rectangle, or to or from an image. Those name its
 * parent, and the array's offset in that. */
static inline cl_mem fy_parent_of(const fy_operand *operand) {
    return fy_whole_buffer(&operand->block->storage);
}

static inline int64_t fy_offset_in_parent(const fy_operand *operand) {
    return operand->block->storage.origin + operand->array.offset;
}

static inline bool fy_buffer_has_flag(const fy_operand *operand, cl_mem_flags flag) {
    return operand->block->storage.kind.flags & flag;
}

/* Fails if the operand cannot take a copy's or fill's result. */
ferry_status fy_operand_check_writable(const fy_operand *operand);

#endif
