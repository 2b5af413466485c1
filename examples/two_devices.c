/* Uses two devices: first as a producer and a consumer, and then side by side on one stream.
 *
 *     example_two_devices [PRODUCER CONSUMER]
 *
 * The selectors are 0 and 1 by default. POCL_DEVICES="pthread pthread" makes two of one CPU. */
#include <ferry/ferry.h>
#include <inttypes.h>
#include <stdio.h>

enum { COUNT = 1 << 20, BATCHES = 8 };

static const char *source = "kernel void produce(global uint *batch, uint number) {"
                            "    uint i = get_global_id(0);"
                            "    batch[i] = (i + number) * (i ^ 2654435761u);"
                            "}"
                            "kernel void consume(global const uint *batch, global uint *totals) {"
                            "    size_t i = get_global_id(0);"
                            "    totals[i] = 31 * totals[i] + batch[i];"
                            "}"
                            "kernel void count_bits(global const uint *in, global uint *out) {"
                            "    out[get_global_id(0)] = popcount(in[get_global_id(0)]);"
                            "}";

static uint32_t totals[COUNT], bits[COUNT];

/* The consumer takes each batch as soon as it is made, while the producer goes on to the next. */
static ferry_status hand_over(ferry_queue *producer, ferry_queue *consumer,
                              ferry_program *program) {
    ferry_kernel *produce = NULL, *consume = NULL;
    ferry_signal *made = NULL;
    ferry_array batches = {0}, inbox = {0}, sums = {0};

    ferry_status status = ferry_program_kernel(program, "produce", &produce);
    if (!status) status = ferry_program_kernel(program, "consume", &consume);
    if (!status) status = ferry_signal_create(producer, &made);
    if (!status)
        status = ferry_alloc(producer, FERRY_U32, FERRY_SHAPE(BATCHES, COUNT), NULL, &batches);
    if (!status) status = ferry_alloc(consumer, FERRY_U32, FERRY_SHAPE(COUNT), NULL, &inbox);
    if (!status) status = ferry_alloc(consumer, FERRY_U32, FERRY_SHAPE(COUNT), NULL, &sums);
    if (!status) status = ferry_zero(consumer, sums);

    for (int i = 0; i < BATCHES && !status; i++) {
        ferry_array batch = ferry_view_index(batches, 0, i);
        status = ferry_run(producer, produce, FERRY_RANGE(COUNT), batch, i);
        if (!status) status = ferry_signal_set(made, i + 1);

        if (!status) status = ferry_queue_wait_signal(consumer, made, i + 1);
        if (!status) status = ferry_copy(consumer, inbox, batch);
        if (!status) status = ferry_run(consumer, consume, FERRY_RANGE(COUNT), inbox, sums);
    }
    if (!status) status = ferry_copy(consumer, FERRY_OUT(totals, COUNT), sums);

    ferry_free(&batches);
    ferry_free(&inbox);
    ferry_free(&sums);
    ferry_signal_release(made);
    ferry_kernel_release(produce);
    ferry_kernel_release(consume);
    return status;
}

/* Each device gets chunks in proportion to its speed. */
static ferry_status share(ferry_queue *first, ferry_queue *second, ferry_program *program) {
    ferry_stream_options options = FERRY_INIT(ferry_stream_options, .chunk_length = COUNT / 16,
                                              .other_queues = &second, .other_queue_count = 1);
    ferry_kernel *count_bits = NULL;

    ferry_status status = ferry_program_kernel(program, "count_bits", &count_bits);
    if (!status)
        status = ferry_stream(first, count_bits, &options, FERRY_IN(totals, COUNT),
                              FERRY_OUT(bits, COUNT));
    ferry_kernel_release(count_bits);
    return status;
}

static uint64_t checksum(const uint32_t *values) {
    uint64_t sum = 0;
    for (uint64_t i = 0; i < COUNT; i++)
        sum += (i + 1) * values[i];
    return sum;
}

int main(int argc, char **argv) {
    ferry_queue *first = NULL, *second = NULL;
    ferry_program *program = NULL;

    ferry_status status = ferry_open(argc > 1 ? argv[1] : "0", &first);
    if (!status) status = ferry_open(argc > 2 ? argv[2] : "1", &second);
    if (!status) status = ferry_program_build(first, source, NULL, &program);
    if (!status) status = hand_over(first, second, program);
    if (!status) status = share(first, second, program);

    if (status) fprintf(stderr, "%s\n", ferry_last_error());
    else
        printf("handed over: %" PRIu64 "\nstreamed: %" PRIu64 "\n", checksum(totals),
               checksum(bits));

    ferry_program_release(program);
    ferry_queue_release(first);
    ferry_queue_release(second);
    return status != FERRY_OK;
}
