/* Smooths 16-bit samples from standard input to standard output, in memory that does not grow with
 * their number. Each becomes the mean of those within RADIUS of it.
 *
 *     example_stream < noisy.s16 > smooth.s16
 */
#include <ferry/ferry.h>
#include <stdio.h>

enum { RADIUS = 4 };

/* The input has the chunk's halos around it, and they are shorter at the ends of the stream. */
static const char *source =
    "kernel void smooth(global const short *in, global short *out, int radius,"
    "                   int before, int length, int after) {"
    "    int i = get_global_id(0);"
    "    int first = max(before + i - radius, 0);"
    "    int end = min(before + i + radius + 1, before + length + after);"
    "    int sum = 0;"
    "    for (int j = first; j < end; j++) sum += in[j];"
    "    out[i] = sum / (end - first);"
    "}";

static ferry_status file_error(const char *name) {
    perror(name);
    return FERRY_ERROR_FILE;
}

static ferry_status read_samples(void *file, void *buffer, size_t size, size_t *got) {
    *got = fread(buffer, 1, size, file);
    return ferror(file) ? file_error("standard input") : FERRY_OK;
}

static ferry_status write_samples(void *file, const void *buffer, size_t size) {
    bool written = fwrite(buffer, 1, size, file) == size && !fflush(file);
    return written ? FERRY_OK : file_error("standard output");
}

int main(void) {
    ferry_source in =
        FERRY_INIT(ferry_source, .type = FERRY_I16, .read = read_samples, .state = stdin);
    ferry_sink out =
        FERRY_INIT(ferry_sink, .type = FERRY_I16, .write = write_samples, .state = stdout);
    ferry_stream_options options =
        FERRY_INIT(ferry_stream_options, .halo_before = RADIUS, .halo_after = RADIUS);
    ferry_queue *q = NULL;
    ferry_kernel *smooth = NULL;

    ferry_status status = ferry_open(NULL, &q);
    if (!status) status = ferry_compile(q, source, "smooth", NULL, &smooth);
    if (!status)
        status = ferry_stream(q, smooth, &options, FERRY_SOURCE(&in), FERRY_SINK(&out), RADIUS,
                              FERRY_HALO_BEFORE, FERRY_CHUNK_LENGTH, FERRY_HALO_AFTER);
    if (status) fprintf(stderr, "%s\n", ferry_last_error());

    ferry_kernel_release(smooth);
    ferry_queue_release(q);
    return status != FERRY_OK;
}
