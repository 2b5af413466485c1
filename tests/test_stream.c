/* Streams of rows, against loops on the host. */
#include "tape.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* Each row's result weighs its neighbours by their distance, and adds its own position. */
static const char stencil_source[] =
    "kernel void stencil(global const uint *in, global uint *out, long position, int length,"
    "                    int before, int after, int back, int ahead) {"
    "    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);"
    "    uint sum = position + y;"
    "    for (int j = max(y - back, -before); j <= min(y + ahead, length - 1 + after); j++)"
    "        sum += in[(before + j) * width + x] * (j - y + 100);"
    "    out[y * width + x] = sum;"
    "}";
static ferry_kernel *stencil;
static ferry_kernel *twice;

static void expect_stencil(const uint32_t *in, const uint32_t *out, int64_t rows, int64_t width,
                           int64_t back, int64_t ahead) {
    for (int64_t i = 0; i < rows * width; i++) {
        int64_t y = i / width;
        uint32_t sum = (uint32_t)y;
        for (int64_t j = y - back; j <= y + ahead; j++)
            sum += j < 0 || j >= rows ? 0 : in[j * width + i % width] * (uint32_t)(j - y + 100);
        if (out[i] != sum) fail_msg("element %lld is wrong", (long long)i);
    }
}

static ferry_status launch_chunk(void *kernel, const ferry_chunk *chunk) {
    assert_int_equal(chunk->arrays[0].place, FERRY_PLACE_DEVICE);
    assert_int_equal(chunk->arrays[0].shape[0],
                     chunk->halo_before + chunk->length + chunk->halo_after);
    return ferry_launch(chunk->queue, kernel, FERRY_RANGE(chunk->arrays[1].shape[1], chunk->length),
                        chunk->arguments, chunk->count);
}

typedef enum form { PLAIN, PINNED, REVERSED, CALLBACK, FORMS } form;

/* One end of a stream. Whatever its form, the rows are at `memory` in the end. */
typedef struct end {
    form how;
    uint32_t *memory;
    ferry_array plain;
    ferry_array array;
    uint32_t *reversed;
    tape band;
    ferry_source source;
    ferry_sink sink;
} end;

static ferry_arg open_end(end *self, form how, int64_t rows, int64_t width, bool input) {
    size_t size = (size_t)(rows * width) * 4;

    *self = (end){.how = how, .memory = malloc(size + 4), .reversed = malloc(size + 4)};
    random_bytes(self->memory, size);
    self->memory[rows * width] = 0xabcdef;
    self->array = self->plain = FERRY_HOST(self->memory, rows, width);
    self->band = (tape){.memory = self->memory, .size = size};
    self->source = *TAPE_SOURCE(&self->band, .type = FERRY_U32, .row = FERRY_SHAPE(width));
    self->sink = *TAPE_SINK(&self->band, .type = FERRY_U32, .row = FERRY_SHAPE(width));
    if (how == CALLBACK) return input ? FERRY_SOURCE(&self->source) : FERRY_SINK(&self->sink);

    self->array.access = input ? FERRY_READ_ONLY : FERRY_WRITE_ONLY;
    if (how == PINNED) {
        ferry_alloc_options options = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED,
                                                 .access = self->array.access);
        OK(ferry_alloc(q, FERRY_U32, FERRY_SHAPE(rows, width), &options, &self->array));
    }
    if (how == REVERSED)
        self->array = ferry_view_step(FERRY_HOST(self->reversed, rows, width), 0, -1);
    if (how != PLAIN) OK(ferry_copy(q, self->array, self->plain));
    if (how == REVERSED)
        self->array = ferry_view_access(self->array, input ? FERRY_READ_ONLY : FERRY_WRITE_ONLY);
    return ferry_arg_array(&self->array);
}

static void gather(end *self) {
    if (self->how == CALLBACK) assert_int_equal(self->band.at, self->band.size);
    else if (self->how != PLAIN) OK(ferry_copy(q, self->plain, self->array));
    if (self->how == PINNED) OK(ferry_free(&self->array));
    assert_int_equal(self->memory[self->band.size / 4], 0xabcdef);
    free(self->reversed);
}

static bool note_progress(void *state, int64_t done, int64_t total) {
    int64_t *last = state;

    assert_true(done > *last && (total == -1 || done <= total));
    *last = done;
    return true;
}

static void run_stencil(ferry_stream_options options, int64_t rows, int64_t width, int forms,
                        bool by_function) {
    int64_t done = 0;
    end in;
    end out;
    ferry_arg arguments[] = {
        open_end(&in, forms % FORMS, rows, width, true),
        open_end(&out, forms / FORMS % FORMS, rows, width, false),
        FERRY_CHUNK_POSITION,
        FERRY_CHUNK_LENGTH,
        FERRY_HALO_BEFORE,
        FERRY_HALO_AFTER,
        ferry_arg_int(options.halo_before),
        ferry_arg_int(options.halo_after),
    };

    options.progress = note_progress;
    options.progress_state = &done;
    OK(by_function ? ferry_for_chunks_with(q, launch_chunk, stencil, &options, arguments, 8)
                   : ferry_stream_with(q, stencil, &options, arguments, 8));
    assert_int_equal(done, rows);
    gather(&in);
    gather(&out);
    expect_stencil(in.memory, out.memory, rows, width, options.halo_before, options.halo_after);
    free(in.memory);
    free(out.memory);
}

CASE(random_stencils_match_the_host) {
    ferry_queue *others[] = {open_other_device(), open_sibling()};

    seed_random(1);
    for (int trial = 0; trial < 640; trial++) {
        /* One item in a group spares PoCL a compile for each length. */
        ferry_stream_options options =
            FERRY_INIT(ferry_stream_options, .chunk_length = random_below(12),
                       .halo_before = random_below(2) * random_below(15),
                       .halo_after = random_below(2) * random_below(15), .other_queues = others,
                       .other_queue_count = (size_t)random_below(3));
        int64_t width = 1 + random_below(2) * 2;
        options.range = ferry_range_local(FERRY_RANGE(width, 1), FERRY_RANGE(1, 1));
        run_stencil(options, random_below(8) ? random_below(120) : random_below(2), width, trial,
                    trial / 16 % 4 == 0 && options.chunk_length < 3);
    }
    ferry_queue_release(others[0]);
    ferry_queue_release(others[1]);
    assert_int_equal(memory_usage(q).device_in_use, 0);
}

/* Chunks of the default size, which turn the rings over, and chunks too long for a ring. */
CASE(long_stencils_match_the_host) {
    ferry_queue *other = open_other_device();

    seed_random(2);
    run_stencil(
        *OPTIONS(.halo_before = 3, .halo_after = 2, .other_queues = &other, .other_queue_count = 1),
        4096, 1024, CALLBACK * (FORMS + 1), false);
    ferry_queue_release(other);
    for (int forms = 0; forms < FORMS; forms++) {
        if (!takes_bulk_turn(forms, 2)) continue;
        run_stencil(*OPTIONS(.halo_before = 1, .halo_after = 1), 9216, 1024, forms * (FORMS + 1),
                    forms == PINNED);
        run_stencil(*OPTIONS(.halo_before = 1, .chunk_length = 2560), 6144, 1024,
                    forms * (FORMS + 1), false);
    }
}

CASE(several_inputs_and_outputs_travel_together) {
    enum { COUNT = 1000 };
    ferry_kernel *k = compile(
        "kernel void k(global const uchar *key, global const float4 *point, constant int *table,"
        "              global int *both, global float *sum, global int *counts, local int *spare) {"
        "    size_t i = get_global_id(0);"
        "    both[i] += table[key[i] % 4];"
        "    sum[i] = point[i].x + point[i].w;"
        "    atomic_inc(counts + key[i] % 4);"
        "}");
    ferry_array counts = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    const int table[] = {5, 50, 500, 5000};
    static uint8_t keys[COUNT];
    static float points[4 * COUNT], sums[COUNT];
    static int both[COUNT];

    for (int i = 0; i < 4 * COUNT; i++) {
        points[i] = (float)i;
        keys[i / 4] = (uint8_t)(both[i / 4] = i / 4);
    }
    OK(ferry_zero(q, counts));
    OK(ferry_stream(q, k, OPTIONS(.chunk_length = 100), FERRY_HOST(keys, COUNT),
                    FERRY_IN(points, COUNT, 4), FERRY_WHOLE(FERRY_IN(table, 4)),
                    FERRY_INOUT(both, COUNT), FERRY_OUT(sums, COUNT), counts, FERRY_LOCAL(4)));
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(both[i], i + table[i % 4]);
        assert_true(sums[i] == (float)(8 * i + 3));
    }
    expect_all(q, counts, COUNT / 4);
    ferry_free(&counts);
    ferry_kernel_release(k);
}

CASE(the_default_range_has_an_item_for_each_vector) {
    ferry_kernel *k =
        compile("kernel void k(global int4 *out, int position) {"
                "    int x = get_global_id(0), y = get_global_id(1);"
                "    out[y * get_global_size(0) + x] = (int4)(x, y + position, get_work_dim(), 0);"
                "}");
    int out[6][3][4];

    OK(ferry_stream(q, k, OPTIONS(.chunk_length = 2), FERRY_OUT(&out[0][0][0], 6, 3, 4),
                    FERRY_CHUNK_POSITION));
    for (int i = 0; i < 18; i++)
        assert_memory_equal(out[i / 3][i % 3], ((int[]){i % 3, i / 3, 2, 0}), 16);
    INVALID(ferry_stream(q, k, NULL, FERRY_OUT(&out[0][0][0], 72), 0), "16 bytes", "reshape");
    ferry_kernel_release(k);
}

CASE(one_array_may_be_input_and_output) {
    int x[100];

    for (int i = 0; i < 100; i++)
        x[i] = i;
    OK(ferry_stream(q, twice, OPTIONS(.chunk_length = 10), FERRY_IN(x, 100), FERRY_OUT(x, 100)));
    for (int i = 0; i < 100; i++)
        assert_int_equal(x[i], 2 * i);
}

CASE(chunks_on_one_queue_run_in_order) {
    ferry_kernel *k =
        compile("kernel void k(global const uchar *x, global uint *hash, int n) {"
                "    for (int i = 0; i < n && !get_global_id(0); i++) *hash = *hash * 31 + x[i];"
                "}");
    ferry_array hash = allocate(q, FERRY_PLACE_DEVICE, FERRY_U32, FERRY_SHAPE(1));
    static uint8_t x[64000];
    uint32_t wanted = 0;
    uint32_t got = 0;

    random_bytes(x, sizeof x);
    for (size_t i = 0; i < sizeof x; i++)
        wanted = wanted * 31 + x[i];
    OK(ferry_zero(q, hash));
    OK(ferry_stream(q, k, OPTIONS(.chunk_length = 640), FERRY_IN(x, sizeof x), hash,
                    FERRY_CHUNK_LENGTH));
    OK(ferry_copy(q, FERRY_OUT(&got, 1), hash));
    assert_int_equal(got, wanted);
    ferry_free(&hash);
    ferry_kernel_release(k);
}

typedef struct race {
    ferry_queue *slow;
    ferry_signal *clock;
    _Atomic uint64_t ticks;
    atomic_bool over;
    int slow_chunks;
} race;

static void *tick(void *state) {
    race *self = state;

    while (!self->over) {
        usleep(100000);
        ferry_signal_set(self->clock, ++self->ticks);
    }
    return NULL;
}

static ferry_status dawdle(void *state, const ferry_chunk *chunk) {
    race *self = state;

    assert_int_equal(chunk->queue_index, chunk->queue != self->slow);
    if (chunk->queue == self->slow)
        OK(ferry_queue_wait_signal(self->slow, self->clock, self->ticks + 2));
    self->slow_chunks += chunk->queue == self->slow;
    return ferry_fill(chunk->queue, chunk->arrays[0], chunk->position);
}

/* The slow queue, which is listed first, takes about a thousand times as long for a chunk. It only
 * waits, so it takes nothing from the other. */
CASE(a_slow_queue_gets_few_chunks_and_the_order_holds) {
    enum { COUNT = 400 };
    race contest = {.slow = open_other_device()};
    ferry_queue *timer = open_sibling();
    int out[COUNT];
    tape band = {.memory = out, .size = sizeof out};
    pthread_t thread;

    OK(ferry_signal_create(timer, &contest.clock));
    assert_int_equal(pthread_create(&thread, NULL, tick, &contest), 0);
    ferry_status status =
        ferry_for_chunks(contest.slow, dawdle, &contest,
                         OPTIONS(.chunk_length = 1, .other_queues = &q, .other_queue_count = 1),
                         FERRY_SINK(TAPE_SINK(&band, .type = FERRY_I32, .rows = COUNT)));
    contest.over = true;
    pthread_join(thread, NULL);
    OK(status);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(out[i], i);
    assert_in_range(contest.slow_chunks, 1, COUNT / 10);
    ferry_signal_release(contest.clock);
    ferry_queue_release(timer);
    ferry_queue_release(contest.slow);
}

static bool stop_at_half(void *state, int64_t done, int64_t total) {
    *(int64_t *)state = done;
    return done < total / 2;
}

static ferry_status refuse_late(void *state, const ferry_chunk *chunk) {
    if (state && chunk->position == 500) driver_set("fail_events", "1");
    if (state || chunk->position < 500)
        return ferry_copy(chunk->queue, chunk->arrays[1], chunk->arrays[0]);
    return ferry_fill(chunk->queue, chunk->arrays[1], 0.5);
}

CASE(a_failure_in_any_stage_stops_the_stream_and_leaks_nothing) {
    enum { COUNT = 1000 };
    static int in[COUNT], out[COUNT];
    const ferry_stream_options *tens = OPTIONS(.chunk_length = 10);
    tape from = {.memory = in, .size = sizeof in, .breaks_at = 2000};
    tape to = {.memory = out, .size = sizeof out, .breaks_at = 2000};
    ferry_arg source = FERRY_SOURCE(TAPE_SOURCE(&from, .type = FERRY_I32));
    ferry_arg sink = FERRY_SINK(TAPE_SINK(&to, .type = FERRY_I32));
    int64_t done = 0;

    OK(ferry_fill(q, FERRY_HOST(in, COUNT), 3));
    FAILS(ferry_stream(q, twice, tens, source, FERRY_OUT(out, COUNT)), FERRY_ERROR_FILE,
          "argument 1", "`read`");
    FAILS(ferry_stream(q, twice, tens, FERRY_IN(in, COUNT), sink), FERRY_ERROR_FILE, "argument 2",
          "`write`");
    INVALID(
        ferry_for_chunks(q, refuse_late, NULL, tens, FERRY_IN(in, COUNT), FERRY_OUT(out, COUNT)),
        "row 500", "the function returned", "0.5");

    to = (tape){.memory = out, .size = sizeof out};
    FAILS(ferry_for_chunks(q, refuse_late, &to, tens, FERRY_IN(in, COUNT), sink),
          FERRY_ERROR_EXECUTION, "row 500", "CL_OUT_OF_RESOURCES");
    assert_in_range(to.at, 4, 2000);
    OK(ferry_finish(q));

    FAILS(
        ferry_stream(q, twice,
                     OPTIONS(.chunk_length = 10, .progress = stop_at_half, .progress_state = &done),
                     FERRY_IN(in, COUNT), FERRY_OUT(out, COUNT)),
        FERRY_ERROR_CANCELLED, "after 500 rows");
    expect_all(q, FERRY_IN(out, done), 6);

    from = (tape){.memory = in, .size = 402};
    INVALID(ferry_stream(q, twice, tens, source, FERRY_OUT(out, COUNT)), "inside row 100",
            "2 of its 4");
    from = (tape){.memory = in, .size = 400};
    INVALID(ferry_stream(q, twice, tens, source, FERRY_OUT(out, 101)), "argument 1",
            "after 100 rows");
    from.at = 0;
    INVALID(ferry_stream(q, twice, tens, source, FERRY_OUT(out, 90)), "argument 2",
            "after 90 rows");
    assert_int_equal(memory_usage(q).device_in_use, 0);
}

CASE(a_source_that_is_cut_short_keeps_the_rows_whose_halos_are_whole) {
    static uint32_t in[1000], out[1000];
    tape from = {.memory = in, .size = 4 * 437 + 1};
    tape to = {.memory = out, .size = sizeof out};
    ferry_stream_options options = FERRY_INIT(ferry_stream_options, .chunk_length = 100,
                                              .halo_after = 2, .range = FERRY_RANGE(1, 1));

    random_bytes(in, sizeof in);
    INVALID(ferry_stream(q, stencil, &options, FERRY_SOURCE(TAPE_SOURCE(&from, .type = FERRY_U32)),
                         FERRY_SINK(TAPE_SINK(&to, .type = FERRY_U32)), FERRY_CHUNK_POSITION,
                         FERRY_CHUNK_LENGTH, 0, FERRY_HALO_AFTER, 0, 2),
            "inside row 437");
    assert_int_equal(to.at, 4 * 435);
    for (uint32_t i = 0; i < 435; i++)
        assert_int_equal(out[i], i + in[i] * 100 + in[i + 1] * 101 + in[i + 2] * 102);
}

/* A peer that sends each number only once it has the answer to the one before. */
static ferry_status ask_next(void *state, void *buffer, size_t size, size_t *got) {
    int *talk = state; /* questions, answers, the last answer */

    (void)size;
    if (talk[0] > talk[1]) return FERRY_ERROR_TIMEOUT;
    *got = talk[0]++ < 10 ? sizeof(int) : 0;
    memcpy(buffer, &talk[2], *got);
    return FERRY_OK;
}

static ferry_status take_answer(void *state, const void *buffer, size_t size) {
    int *talk = state;

    memcpy(&talk[2], buffer, size);
    talk[1]++;
    return FERRY_OK;
}

CASE(a_source_with_nothing_yet_lets_earlier_rows_out) {
    int talk[] = {0, 0, 3};
    ferry_source source =
        FERRY_INIT(ferry_source, .type = FERRY_I32, .read = ask_next, .state = talk);
    ferry_sink sink =
        FERRY_INIT(ferry_sink, .type = FERRY_I32, .write = take_answer, .state = talk);

    OK(ferry_stream(q, twice, OPTIONS(.chunk_length = 1), FERRY_SOURCE(&source),
                    FERRY_SINK(&sink)));
    assert_int_equal(talk[2], 3 << 10);
}

CASE(callbacks_can_be_updated_zeroed_and_counted) {
    ferry_kernel *k = compile("kernel void k(global int *x, global int *odd) {"
                              "    size_t i = get_global_id(0);"
                              "    if (x[i]++ % 2) odd[i] += 7;"
                              "}");
    int in[300], out[300], odd[300];
    tape tapes[] = {{in, sizeof in, 0, 0}, {out, sizeof out, 0, 0}, {odd, sizeof odd, 0, 0}};
    ferry_source source = *TAPE_SOURCE(&tapes[0], .type = FERRY_I32, .rows = 300);
    ferry_arg update = FERRY_UPDATE(&source, TAPE_SINK(&tapes[1], .type = FERRY_I32));
    ferry_arg zeroed = FERRY_SINK(TAPE_SINK(&tapes[2], .type = FERRY_I32, .zeroed = 1));

    for (int i = 0; i < 300; i++)
        in[i] = i;
    OK(ferry_stream(q, k, OPTIONS(.chunk_length = 5), update, zeroed));
    for (int i = 0; i < 300; i++) {
        assert_int_equal(out[i], i + 1);
        assert_int_equal(odd[i], i % 2 * 7);
    }
    for (source.rows = 295; source.rows <= 305; source.rows += 10) {
        tapes[0].at = tapes[1].at = tapes[2].at = 0;
        INVALID(ferry_stream(q, k, OPTIONS(.chunk_length = 5), update, zeroed), "`rows` is",
                source.rows < 300 ? "more" : "fewer");
    }
    INVALID(
        ferry_stream(q, k, NULL, FERRY_UPDATE(&source, TAPE_SINK(NULL, .type = FERRY_U32)), zeroed),
        "one fixed type");
    ferry_kernel_release(k);
}

CASE(inputs_stay_as_they_are_whatever_the_kernel_does) {
    ferry_kernel *k = compile("kernel void k(global int *x, global int *y) {"
                              "    y[get_global_id(0)] = ++x[get_global_id(0)];"
                              "}");
    static int x[100], y[100];

    OK(ferry_stream(q, k, OPTIONS(.chunk_length = 10), FERRY_IN(x, 100), FERRY_OUT(y, 100)));
    expect_all(q, FERRY_IN(x, 100), 0);
    expect_all(q, FERRY_IN(y, 100), 1);
    ferry_kernel_release(k);
}

static atomic_bool churning;

/* Leaves freed memory of a slot's size in the pool, with work on it still queued. */
static void *churn(void *unused) {
    for (int i = 0; churning; i++) {
        ferry_array d;
        if (ferry_alloc(q, FERRY_I32, FERRY_SHAPE(65536), NULL, &d)) abort();
        for (int j = 0; j < 20; j++)
            ferry_fill(q, d, -1);
        ferry_free(&d);
        if (i % 4 == 0) ferry_finish(q);
    }
    return unused;
}

CASE(another_thread_may_use_the_queue_meanwhile) {
    static int x[2 * 65536], y[2 * 65536];
    pthread_t thread;
    int wrong = 0;

    churning = true;
    assert_int_equal(pthread_create(&thread, NULL, churn, NULL), 0);
    for (int round = 0; round < 100; round++) {
        wrong += ferry_stream(q, twice, OPTIONS(.chunk_length = 65536), FERRY_IN(x, LENGTH(x)),
                              FERRY_OUT(y, LENGTH(y))) != FERRY_OK;
        wrong += memcmp(x, y, sizeof x) != 0;
    }
    churning = false;
    pthread_join(thread, NULL);
    assert_int_equal(wrong, 0);
}

CASE(bad_streams_are_refused_before_anything_is_written) {
    ferry_kernel *narrow = compile("kernel void k(global int *out, char position) { *out = 1; }");
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(4));
    ferry_queue *other = open_other_device();
    static int x[1000], y[1000];
    ferry_array in = FERRY_IN(x, 1000);
    ferry_array out = FERRY_OUT(y, 1000);

    OK(ferry_fill(q, FERRY_HOST(x, 1000), 1));
    INVALID(ferry_stream(q, twice, NULL, in), "argument 2", "missing");
    INVALID(ferry_stream(q, twice, NULL, d, d), "nothing to stream");
    INVALID(ferry_stream(q, twice, NULL, in, FERRY_OUT(y, 999)), "999 rows", "1000");
    INVALID(ferry_stream(q, twice, NULL, ferry_view_as(in, FERRY_F32), out), "i32", "f32");
    INVALID(ferry_stream(q, twice, NULL, FERRY_OUT(x, 1000), out), "only reads it");
    INVALID(ferry_stream(q, twice, NULL, FERRY_IN(y + 1, 999), FERRY_OUT(y, 999)),
            "overlaps argument 1");
    INVALID(ferry_stream(q, twice, NULL, FERRY_STRIDED(in), out), "FERRY_STRIDED");
    INVALID(ferry_stream(q, twice, NULL, in, FERRY_WHOLE(out)), "declare the parameter const");
    INVALID(ferry_stream(q, twice, NULL, ferry_view_index(in, 0, 0), out), "no axis");
    INVALID(ferry_stream(q, twice, NULL, FERRY_SOURCE(NULL), out), "no `read`");
    INVALID(ferry_stream(q, twice, NULL, in, FERRY_SINK(TAPE_SINK(NULL, .type = 0))),
            "element type");
    INVALID(ferry_stream(q, twice, OPTIONS(.halo_before = 1), in, out), "FERRY_HALO_BEFORE");
    INVALID(ferry_stream(q, twice, OPTIONS(.halo_after = 1), in, FERRY_INOUT(y, 1000)), "not both");
    INVALID(ferry_stream(q, twice, OPTIONS(.halo_after = 1), FERRY_IN(y, 1000), out), "not both");
    INVALID(ferry_stream(q, twice, OPTIONS(.range = FERRY_RANGE(1000)), in, out), "for one row");
    ferry_array rows = FERRY_OUT(y, 100, 10);
    INVALID(ferry_stream(q, twice, OPTIONS(.range = FERRY_RANGE(1000)), FERRY_IN(x, 100, 10), rows),
            "for one row");
    INVALID(ferry_stream(q, twice, NULL, FERRY_IN(x, 100, 10), rows), "only for ids in the first",
            "10 for");
    INVALID(ferry_stream(q, twice, OPTIONS(.range = ferry_range_round_up(FERRY_RANGE(1))), in, out),
            "FERRY_CHUNK_LENGTH");
    INVALID(ferry_stream(q, twice,
                         OPTIONS(.range = ferry_range_offset(FERRY_RANGE(1), FERRY_RANGE(1))), in,
                         out),
            "offset");
    INVALID(ferry_stream(q, twice, OPTIONS(.halo_after = 1), in, out), "FERRY_HALO_AFTER");
    INVALID(ferry_stream(q, twice, OPTIONS(.other_queues = &other, .other_queue_count = 1), in, d),
            "several queues");
    INVALID(ferry_stream(q, twice, OPTIONS(.chunk_length = -1), in, out), "`chunk_length`");
    INVALID(ferry_stream(q, twice,
                         OPTIONS(.chunk_length = 64,
                                 .range = ferry_range_local(FERRY_RANGE(1), FERRY_RANGE(16))),
                         in, out),
            "chunk of 40 rows", "round_up");
    INVALID(ferry_stream(q, twice, OPTIONS(.other_queues = &q, .other_queue_count = 1), in, out),
            "already");
    INVALID(ferry_stream(q, twice, OPTIONS(.other_queues = &other, .other_queue_count = 1), d, out),
            "FERRY_WHOLE");
    INVALID(ferry_stream(q, narrow, OPTIONS(.chunk_length = 100), out, FERRY_CHUNK_POSITION),
            "900");
    INVALID(ferry_run(q, narrow, FERRY_RANGE(1), out, FERRY_CHUNK_POSITION),
            "only for ferry_stream");
    expect_all(q, FERRY_IN(y, 1000), 0);

    OK(ferry_fill(q, d, 4));
    OK(ferry_stream(q, twice,
                    OPTIONS(.chunk_length = 4, .other_queues = &other, .other_queue_count = 1),
                    FERRY_WHOLE(d), out));
    expect_all(q, FERRY_IN(y, 1000), 8);
    ferry_queue_release(other);
    ferry_free(&d);
    ferry_kernel_release(narrow);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(random_stencils_match_the_host),
        TEST(long_stencils_match_the_host),
        TEST(several_inputs_and_outputs_travel_together),
        TEST(the_default_range_has_an_item_for_each_vector),
        TEST(one_array_may_be_input_and_output),
        TEST(chunks_on_one_queue_run_in_order),
        TEST(a_slow_queue_gets_few_chunks_and_the_order_holds),
        TEST(a_failure_in_any_stage_stops_the_stream_and_leaks_nothing),
        TEST(a_source_that_is_cut_short_keeps_the_rows_whose_halos_are_whole),
        TEST(a_source_with_nothing_yet_lets_earlier_rows_out),
        TEST(callbacks_can_be_updated_zeroed_and_counted),
        TEST(inputs_stay_as_they_are_whatever_the_kernel_does),
        TEST(another_thread_may_use_the_queue_meanwhile),
        TEST(bad_streams_are_refused_before_anything_is_written),
    };
    start_tests(argc, argv, true);
    stencil = compile(stencil_source);
    twice = compile("kernel void twice(global const int *x, global int *y) {"
                    "    y[get_global_id(0)] = 2 * x[get_global_id(0)];"
                    "}");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ferry_kernel_release(stencil);
    ferry_kernel_release(twice);
    return end_tests(failures);
}
