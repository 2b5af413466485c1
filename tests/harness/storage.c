/* A specimen's storage is a margin, a frame in C order, and a margin; an image is only the frame.
 * Its array is a view of the frame. The storage only ever moves whole, and the host scatters and
 * gathers the elements itself, so that no strided kernel is needed to check one. */
#include "parts.h"

enum { MARGIN = 256, PAGE = 4096 };

int64_t elements_in(ferry_shape shape) {
    int64_t count = 1;

    for (int axis = 0; axis < shape.ndim; axis++)
        count *= shape.lengths[axis];
    return count;
}

int64_t broadcast_position(ferry_shape from, ferry_shape to, int64_t i) {
    int64_t position = 0;
    int64_t stride = 1;

    for (int64_t back = 1; back <= from.ndim; back++) {
        int64_t length = from.lengths[from.ndim - back];
        if (length > 1) position += i % length * stride;
        i /= to.lengths[to.ndim - back];
        stride *= length;
    }
    return position;
}

static ferry_shape frame_shape(const mounted *subject) {
    ferry_shape shape = subject->shown.shape;
    ferry_shape frame = shape;
    site_layout layout = subject->where.layout;

    for (int axis = 0; axis < shape.ndim; axis++) {
        int64_t *length = &frame.lengths[axis];
        if (layout == FORTRAN) *length = shape.lengths[shape.ndim - 1 - axis];
        if (subject->repeated >> axis & 1) *length = 1;
        if (axis < shape.ndim - 1) continue;
        if (layout == STEPPED) *length *= 2;
        if (layout == PITCHED) *length += 32 - *length % 32;
        if (layout == CROPPED) *length += 3;
    }
    return frame;
}

static ferry_array view_of(const mounted *subject, ferry_array storage) {
    ferry_shape shape = subject->shown.shape;
    ferry_shape frame = frame_shape(subject);
    site_layout layout = subject->where.layout;
    ferry_array view = storage;
    int last = (int)shape.ndim - 1;

    if (subject->where.place != ON_IMAGE) {
        int64_t start = MARGIN + (layout == OFFSET);
        view = ferry_view_slice(storage, 0, start, start + elements_in(frame));
        view = ferry_view_reshape(view, frame);
    }
    if (last < 0) return view;
    for (int axis = 0; layout == REVERSED && axis <= last; axis++)
        view = ferry_view_step(view, axis, -1);
    switch (layout) {
    case STEPPED: return ferry_view_step(view, last, 2);
    case FORTRAN: return ferry_view_transpose(view);
    case PITCHED: return ferry_view_slice(view, last, 0, shape.lengths[last]);
    case CROPPED: return ferry_view_slice(view, last, 1, 1 + shape.lengths[last]);
    case BROADCAST: return ferry_view_broadcast(view, shape);
    default: return view;
    }
}

static size_t bytes_in(ferry_array array) {
    return (size_t)ferry_array_elements(array) * ferry_type_size(array.type);
}

static ferry_array like_storage(const mounted *subject, void *memory) {
    return ferry_wrap(memory, subject->storage.type, ferry_array_shape(subject->storage), NULL,
                      FERRY_READ_WRITE);
}

static void allocate_storage(mounted *subject) {
    const ferry_alloc_options image = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_IMAGE);
    ferry_type type = subject->shown.type;
    ferry_shape frame = frame_shape(subject);
    ferry_shape flat = FERRY_SHAPE(elements_in(frame) + 2 * MARGIN);
    site *where = &subject->where;

    if (where->place == ON_IMAGE) {
        if (!ferry_alloc(q, type, frame, &image, &subject->storage)) return;
        where->place = ON_DEVICE;
    }
    if (where->place != ON_HOST) {
        ferry_place place = where->place == ON_PINNED ? FERRY_PLACE_PINNED : FERRY_PLACE_DEVICE;
        subject->storage = allocate(subject->queue, place, type, flat);
        return;
    }
    size_t size = (size_t)flat.lengths[0] * ferry_type_size(type) + 1;
    assert_int_equal(posix_memalign(&subject->host_storage, PAGE, size), 0);
    subject->storage = ferry_wrap((char *)subject->host_storage + (where->layout == MISALIGNED),
                                  type, flat, NULL, FERRY_READ_WRITE);
}

void mount(mounted *subject) {
    site *where = &subject->where;
    int64_t ndim = subject->shown.shape.ndim;

    if (where->layout == MISALIGNED && where->place != ON_HOST) where->layout = OFFSET;
    if (where->layout == OFFSET && where->place == ON_IMAGE) where->layout = CROPPED;
    if (where->layout == BROADCAST && ndim)
        subject->repeated = 1 + (unsigned)random_below(ndim > 1 ? (1 << ndim) - 2 : 1);
    subject->queue = where->place == ON_OTHER ? other_queue() : q;
    allocate_storage(subject);
    subject->shown.array = view_of(subject, subject->storage);
    OK(ferry_array_check(subject->shown.array));

    subject->copy = malloc(bytes_in(subject->storage));
    assert_non_null(subject->copy);
    random_bytes(subject->copy, bytes_in(subject->storage));
}

void unmount(mounted *subject) {
    if (subject->storage.handle) ferry_free(&subject->storage);
    free(subject->host_storage);
    free(subject->copy);
}

/* Moves elements between a plain array and their places in a host copy of the storage. */
static void exchange(const mounted *subject, char *storage, char *plain, bool gather) {
    ferry_array view = view_of(subject, like_storage(subject, storage));
    int64_t size = (int64_t)ferry_type_size(view.type);
    int64_t index[FERRY_MAX_DIMS] = {0};
    int64_t run = size;
    int axes = view.ndim;
    char *at = view.data;

    while (axes && view.strides[axes - 1] == run)
        run *= view.shape[--axes];
    for (int64_t done = 0; done < subject->shown.count * size; done += run) {
        memcpy(gather ? plain + done : at, gather ? at : plain + done, (size_t)run);
        for (int axis = axes - 1; axis >= 0; axis--) {
            if (++index[axis] < view.shape[axis]) {
                at += view.strides[axis];
                break;
            }
            at -= (view.shape[axis] - 1) * view.strides[axis];
            index[axis] = 0;
        }
    }
}

void upload(specimen *subject) {
    mounted *self = (mounted *)subject;

    exchange(self, self->copy, subject->model, false);
    if (self->repeated) exchange(self, self->copy, subject->model, true);
    OK(ferry_finish(q));
    if (self->storage.data) memcpy(self->storage.data, self->copy, bytes_in(self->storage));
    else OK(ferry_copy(self->queue, self->storage, like_storage(self, self->copy)));
}

bool download(mounted *subject, int64_t *damaged) {
    size_t size = bytes_in(subject->storage);
    size_t same = 0;

    OK(ferry_finish(q));
    char *now = malloc(size);
    assert_non_null(now);
    if (subject->storage.data) memcpy(now, subject->storage.data, size);
    else OK(ferry_copy(subject->queue, like_storage(subject, now), subject->storage));

    exchange(subject, now, subject->shown.found, true);
    exchange(subject, subject->copy, subject->shown.found, false);
    bool intact = !memcmp(now, subject->copy, size);
    while (!intact && now[same] == subject->copy[same])
        same++;
    *damaged = now + same - (char *)view_of(subject, like_storage(subject, now)).data;
    free(now);
    return intact;
}
