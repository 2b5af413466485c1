/* Streaming: running a kernel or a function over host data of any length.
 *
 * The data goes through the devices in chunks of rows, a row being one position of the first axis.
 * Uploads, computing and downloads overlap, in memory that does not grow with the length.
 *
 *     ferry_stream(q, scale, NULL, FERRY_IN(x, n), FERRY_OUT(y, n), 0.5);
 *
 * Each host or pinned array, source and sink among the arguments is streamed, and all must have the
 * same number of rows. An array goes in, out or both ways by its access; see ferry_view_access().
 * Ids and pointers are relative to the chunk. Other arguments go to every chunk as they are, device
 * arrays included; with several queues, a kernel may only read those.
 *
 * The call returns when all is done, and every callback runs on the calling thread. The first
 * failure stops the stream, and is what it returns. If that is a source's, the rows that were read
 * before it are finished first. */
#ifndef FERRY_STREAM_H
#define FERRY_STREAM_H

#include <ferry/run.h>

FERRY_BEGIN_

/* An input that a callback supplies. */
typedef struct ferry_source {
    uint32_t struct_size;
    ferry_type type;
    ferry_shape row; /* the axes after the first; none by default */
    int64_t rows;    /* how many there are, if that is known */

    /* Puts up to `size` bytes in `buffer`, and their number in `*got`. None means the end. Instead
     * of blocking, it may return FERRY_ERROR_TIMEOUT: Ferry then gets on with earlier chunks, and
     * asks again. */
    ferry_status (*read)(void *state, void *buffer, size_t size, size_t *got);
    void *state;

    /* Makes the rows records of any length. It sets `*length` to the bytes of the record that
     * starts at `bytes`, or leaves it 0 if `size` bytes do not tell. With `last`, no more will
     * come. */
    ferry_status (*measure)(void *state, const void *bytes, size_t size, bool last, size_t *length);
    uint64_t longest_record; /* in bytes; 1 MiB by default. A longer one stops the stream. */
} ferry_source;

/* An output that a callback takes. */
typedef struct ferry_sink {
    uint32_t struct_size;
    ferry_type type;
    ferry_shape row;
    int64_t rows;

    /* Takes the next rows. They come in order, whichever device made them. */
    ferry_status (*write)(void *state, const void *buffer, size_t size);
    void *state;

    uint64_t zeroed; /* 1: elements that are left unwritten are zeros, not unspecified */
} ferry_sink;

typedef struct ferry_stream_options {
    uint32_t struct_size;
    uint32_t reserved;
    int64_t chunk_length; /* the most rows in a chunk; by default, a few MiB of them */

    /* Each input also brings this many rows from before and after its chunk, or as many as there
     * are. Its pointer is to the first of them, so row i of the chunk is at FERRY_HALO_BEFORE + i.
     * Outputs have no halo. */
    int64_t halo_before;
    int64_t halo_after;

    /* The work-items for one row. Each chunk multiplies the last dimension by its length, so
     * FERRY_RANGE(1) is one item for each row. By default there is one for each element of the
     * first output, or else of the first input: for rows of `width`, FERRY_RANGE(width, 1).
     * To keep those sizes and set a local size or round up, start from an all-zero range. */
    ferry_range range;

    /* More queues, on any devices. Each gets chunks in proportion to its measured speed. */
    ferry_queue *const *other_queues;
    size_t other_queue_count;

    /* Told that the first `done` rows are finished, of `total`, which is -1 while it is unknown.
     * Return false to stop the stream with FERRY_ERROR_CANCELLED. */
    bool (*progress)(void *state, int64_t done, int64_t total);
    void *progress_state;
} ferry_stream_options;

/* Ferry owns this, for the length of one call, and later versions add fields at the end. */
typedef struct ferry_chunk {
    ferry_queue *queue;
    int64_t position; /* of its first row, in the whole stream */
    int64_t length;
    int64_t halo_before; /* clipped at the ends of the stream */
    int64_t halo_after;

    /* One of each for every argument of the stream. `arrays` has device arrays, or all zeros for
     * what is not an array. `arguments` is ready for ferry_launch(). */
    const ferry_array *arrays;
    const ferry_arg *arguments;
    size_t count;
    size_t queue_index; /* 0 for the stream's own queue; from 1 for `other_queues` */
} ferry_chunk;

/* Queues a chunk's work on `chunk->queue`. It need not wait for that. The chunks of one queue come
 * in order; those of different queues may not. */
typedef ferry_status ferry_chunk_function(void *state, const ferry_chunk *chunk);

/* The functions under ferry_stream() and ferry_for_chunks(). */
ferry_status ferry_stream_with(ferry_queue *queue, ferry_kernel *kernel,
                               const ferry_stream_options *options, const ferry_arg *arguments,
                               size_t count);
ferry_status ferry_for_chunks_with(ferry_queue *queue, ferry_chunk_function *function, void *state,
                                   const ferry_stream_options *options, const ferry_arg *arguments,
                                   size_t count);

typedef enum ferry_chunk_fact {
    FERRY_FACT_POSITION = 1,
    FERRY_FACT_LENGTH = 2,
    FERRY_FACT_HALO_BEFORE = 3,
    FERRY_FACT_HALO_AFTER = 4,
    FERRY_FACT_RECORD_OFFSETS = 5
} ferry_chunk_fact;

/* Arguments that only streams take; see the macros below. */
ferry_arg ferry_arg_source(const ferry_source *source);
ferry_arg ferry_arg_sink(const ferry_sink *sink);
ferry_arg ferry_arg_update(const ferry_source *source, const ferry_sink *sink);
ferry_arg ferry_arg_records(const ferry_array *data, const ferry_array *offsets);
ferry_arg ferry_arg_whole(ferry_arg array);
ferry_arg ferry_arg_chunk(ferry_chunk_fact fact);

FERRY_END_

#define FERRY_SOURCE(source) ferry_arg_source(source)
#define FERRY_SINK(sink) ferry_arg_sink(sink)

/* Rows that come from a source, are changed by the kernel, and go to a sink of the same kind. */
#define FERRY_UPDATE(source, sink) ferry_arg_update((source), (sink))

/* Numbers that describe the chunk, in rows. */
#define FERRY_CHUNK_POSITION ferry_arg_chunk(FERRY_FACT_POSITION)
#define FERRY_CHUNK_LENGTH ferry_arg_chunk(FERRY_FACT_LENGTH)
#define FERRY_HALO_BEFORE ferry_arg_chunk(FERRY_FACT_HALO_BEFORE)
#define FERRY_HALO_AFTER ferry_arg_chunk(FERRY_FACT_HALO_AFTER)

/* In a stream of records, an array of the chunk's length plus one: record i is elements offsets[i]
 * to offsets[i + 1] - 1 of the chunk's data. A kernel takes it as 32- or 64-bit integers, and a
 * function as u64. */
#define FERRY_RECORD_OFFSETS ferry_arg_chunk(FERRY_FACT_RECORD_OFFSETS)

#ifndef __cplusplus

/* An input whose rows are records of any length, laid end to end in a one-dimensional host array.
 * `offsets` is a host array of 32- or 64-bit integers, with one more than there are records. */
#define FERRY_RECORDS(data, offsets)                                                               \
    ferry_arg_records((const ferry_array[]){data}, (const ferry_array[]){offsets})

/* An array in any place that is not streamed. Each device gets all of it, once, to read. */
#define FERRY_WHOLE(array) ferry_arg_whole(FERRY_ARG(array))

/* ferry_stream(queue, kernel, options, 1 to 32 arguments) runs a kernel on each chunk. */
#define ferry_stream(queue, kernel, options, ...)                                                  \
    ferry_stream_with((queue), (kernel), (options), FERRY_ARGS_(__VA_ARGS__))

/* ferry_for_chunks(queue, function, state, options, 1 to 32 arguments) calls a function instead. */
#define ferry_for_chunks(queue, function, state, options, ...)                                     \
    ferry_for_chunks_with((queue), (function), (state), (options), FERRY_ARGS_(__VA_ARGS__))

#define FERRY_ARGS_(...)                                                                           \
    (const ferry_arg[]){FERRY_EACH_(FERRY_ARG, __VA_ARGS__)}, FERRY_COUNT_(__VA_ARGS__)

#endif

#endif
