/* Streams of arrays, sources, sinks and records, on one device and on two. */
#include "sweep.h"

enum { ROWS = 256, CHUNK = 64, RECORD = 4, RECORDS = ROWS / RECORD };

static size_t bytes_read, bytes_written;

static ferry_status read_input(void *state, void *buffer, size_t size, size_t *got) {
    size_t left = sizeof(int[ROWS]) - bytes_read;

    (void)state;
    *got = size < left ? size : left;
    memcpy(buffer, (char *)input + bytes_read, *got);
    bytes_read += *got;
    return FERRY_OK;
}

static ferry_status write_output(void *state, const void *buffer, size_t size) {
    (void)state;
    memcpy((char *)output + bytes_written, buffer, size);
    bytes_written += size;
    return FERRY_OK;
}

static ferry_status measure_record(void *state, const void *bytes, size_t size, bool last,
                                   size_t *length) {
    (void)state, (void)bytes, (void)last;
    *length = size < sizeof(int[RECORD]) ? 0 : sizeof(int[RECORD]);
    return FERRY_OK;
}

static ferry_stream_options options_for(int64_t chunk_length) {
    static ferry_queue *other;
    bool two = current->needs & TWO_DEVICES;

    other = two ? new_queue(other_device) : NULL;
    bytes_read = bytes_written = 0;
    return FERRY_INIT(ferry_stream_options, .chunk_length = chunk_length,
                      .other_queues = two ? &other : NULL, .other_queue_count = two);
}

static void kernel_stream(void) {
    ferry_kernel *add = new_kernel(add_source);
    ferry_stream_options options = options_for(CHUNK);

    memset(output, 0, sizeof output);
    STEP(ferry_stream(q, add, &options, FERRY_IN(input, ROWS), FERRY_INOUT(output, ROWS), 1));
    EXPECT_INPUT(ROWS);
}

/* Copies the first argument, less its halo, to the second. */
static ferry_status copy_chunk(void *state, const ferry_chunk *chunk) {
    int64_t start = chunk->halo_before;

    (void)state;
    return ferry_copy(chunk->queue, chunk->arrays[1],
                      ferry_view_slice(chunk->arrays[0], 0, start, start + chunk->length));
}

/* A sink gets right rows only, also from a stream that then fails. */
static void source_to_sink(void) {
    ferry_source source = FERRY_INIT(ferry_source, .type = FERRY_I32, .read = read_input);
    ferry_sink sink = FERRY_INIT(ferry_sink, .type = FERRY_I32, .write = write_output, .zeroed = 1);
    ferry_stream_options options = options_for(CHUNK);

    options.halo_before = options.halo_after = 2;
    STEP(ferry_for_chunks(q, copy_chunk, NULL, &options, FERRY_SOURCE(&source), FERRY_SINK(&sink),
                          FERRY_WHOLE(FERRY_IN(input, 16))));
    EXPECT(bytes_written == sizeof(int[ROWS]));
    if (memcmp(output, input, bytes_written) != 0) note_wrong("the sink got wrong rows");
}

static void pinned_stream(void) {
    ferry_array from = new_array(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(ROWS));
    ferry_array to = new_array(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(ROWS));
    ferry_stream_options options = options_for(CHUNK);

    STEP(ferry_copy(q, from, FERRY_IN(input, ROWS)));
    STEP(ferry_for_chunks(q, copy_chunk, NULL, &options, ferry_view_access(from, FERRY_READ_ONLY),
                          to));
    EXPECT(!memcmp(to.data, input, sizeof(int[ROWS])));
}

static bool holds_last_of_records(void) {
    for (int i = 0; i < RECORDS; i++) {
        if (output[i] != input[RECORD * i + RECORD - 1]) return false;
    }
    return true;
}

static void records(void) {
    static const char text[] =
        "kernel void last(global const int *data, global const uint *offsets, global int *out) {"
        "    out[get_global_id(0)] = data[offsets[get_global_id(0) + 1] - 1];"
        "}";
    ferry_kernel *last = new_kernel(text);
    ferry_source source =
        FERRY_INIT(ferry_source, .type = FERRY_I32, .read = read_input, .measure = measure_record);
    ferry_sink sink = FERRY_INIT(ferry_sink, .type = FERRY_I32, .write = write_output);
    ferry_stream_options options = options_for(RECORDS / 2);
    int offsets[RECORDS + 1];

    for (int i = 0; i <= RECORDS; i++)
        offsets[i] = RECORD * i;
    STEP(ferry_stream(q, last, &options,
                      FERRY_RECORDS(FERRY_IN(input, ROWS), FERRY_IN(offsets, RECORDS + 1)),
                      FERRY_RECORD_OFFSETS, FERRY_OUT(output, RECORDS)));
    EXPECT(holds_last_of_records());
    if (going()) memset(output, -1, sizeof output);
    STEP(ferry_stream(q, last, &options, FERRY_SOURCE(&source), FERRY_RECORD_OFFSETS,
                      FERRY_SINK(&sink)));
    EXPECT(holds_last_of_records());
}

const workflow stream_workflows[] = {
    {"stream", kernel_stream, 0, NULL},
    {"stream_on_two_devices", kernel_stream, TWO_DEVICES, NULL},
    {"source_to_sink", source_to_sink, 0, NULL},
    {"source_to_sink_on_two_devices", source_to_sink, TWO_DEVICES, NULL},
    {"pinned_stream", pinned_stream, 0, NULL},
    {"records", records, 0, NULL},
    {0},
};
