/* Memory that a stream reads as a source or writes as a sink. */
#ifndef TESTS_TAPE_H
#define TESTS_TAPE_H

#include "support.h"

typedef struct tape {
    void *memory;
    size_t size;
    size_t at;
    size_t breaks_at; /* 0: never */
} tape;

/* Gives uneven amounts, and now and then nothing yet, as a pipe does. */
static inline ferry_status tape_read(void *state, void *buffer, size_t size, size_t *got) {
    tape *self = state;

    if (self->breaks_at && self->at >= self->breaks_at) return FERRY_ERROR_FILE;
    if (!random_below(8)) return FERRY_ERROR_TIMEOUT;
    *got = random_below(2) ? size : 1 + (size_t)random_below((int64_t)size);
    if (*got > self->size - self->at) *got = self->size - self->at;
    memcpy(buffer, (char *)self->memory + self->at, *got);
    self->at += *got;
    return FERRY_OK;
}

static inline ferry_status tape_write(void *state, const void *buffer, size_t size) {
    tape *self = state;

    if (self->breaks_at && self->at >= self->breaks_at) return FERRY_ERROR_FILE;
    assert_true(size <= self->size - self->at);
    memcpy((char *)self->memory + self->at, buffer, size);
    self->at += size;
    return FERRY_OK;
}

#define TAPE_SOURCE(tape, ...)                                                                     \
    (&FERRY_INIT(ferry_source, .read = tape_read, .state = (tape), __VA_ARGS__))
#define TAPE_SINK(tape, ...)                                                                       \
    (&FERRY_INIT(ferry_sink, .write = tape_write, .state = (tape), __VA_ARGS__))
#define OPTIONS(...) (&FERRY_INIT(ferry_stream_options, __VA_ARGS__))

#endif
