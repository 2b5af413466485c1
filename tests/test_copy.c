/* ferry_copy, ferry_fill and ferry_zero, against a model in host memory. Whole allocations are
 * compared, so the bytes around each destination are its sentinels. */
#include "model.h"

typedef struct store {
    ferry_queue *owner;
    ferry_array bytes;
    uint8_t *model;
    uint8_t *memory; /* if it is ordinary host memory */
    int64_t size;
} store;

static store make_store(ferry_queue *owner, ferry_place place, ferry_access access, int64_t size) {
    store made = {.owner = owner, .model = malloc((size_t)size), .size = size};
    ferry_alloc_options options = FERRY_INIT(ferry_alloc_options, .place = place, .access = access);

    random_bytes(made.model, (size_t)size);
    if (place == FERRY_PLACE_HOST) {
        made.memory = malloc((size_t)size);
        made.bytes = FERRY_HOST(made.memory, size);
    } else {
        OK(ferry_alloc(owner, FERRY_U8, FERRY_SHAPE(size), &options, &made.bytes));
    }
    if (made.bytes.data) memcpy(made.bytes.data, made.model, (size_t)size);
    else OK(ferry_copy(owner, made.bytes, FERRY_IN(made.model, size)));
    return made;
}

static store random_store(ferry_queue *owner, int64_t size) {
    ferry_place place =
        (const ferry_place[]){FERRY_PLACE_HOST, FERRY_PLACE_PINNED, FERRY_PLACE_DEVICE,
                              FERRY_PLACE_DEVICE}[random_below(4)];
    return make_store(owner, place, random_below(2) ? 0 : (ferry_access)random_below(3), size);
}

static void check_and_free(store *each) {
    uint8_t *actual = malloc((size_t)each->size);

    OK(ferry_finish(q));
    if (each->bytes.data) memcpy(actual, each->bytes.data, (size_t)each->size);
    else OK(ferry_copy(each->owner, FERRY_OUT(actual, each->size), each->bytes));
    assert_true(!memcmp(actual, each->model, (size_t)each->size));
    if (!each->memory) OK(ferry_free(&each->bytes));
    free(each->memory);
    free(each->model);
    free(actual);
}

static uint8_t *in_model(const store *each, const ferry_array *view, int64_t index) {
    int64_t start = each->memory ? (uint8_t *)view->data - each->memory : view->offset;
    return each->model + start + model_offset(view, index);
}

static void copy_both(const store *to, ferry_array destination, const store *from,
                      ferry_array source) {
    size_t item = ferry_type_size(source.type);
    int64_t count = ferry_array_elements(source);
    uint8_t *read_first = malloc((size_t)count * item + 1);

    for (int64_t i = 0; i < count; i++)
        memcpy(read_first + (size_t)i * item, in_model(from, &source, i), item);
    for (int64_t i = 0; i < count; i++)
        memcpy(in_model(to, &destination, i), read_first + (size_t)i * item, item);
    free(read_first);
    OK(ferry_copy(q, destination, source));
}

static ferry_type random_type(void) {
    static const ferry_type types[] = {FERRY_U8,   FERRY_F16,       FERRY_I32,       FERRY_F64,
                                       FERRY_C128, FERRY_OPAQUE(3), FERRY_OPAQUE(24)};
    return types[random_below(LENGTH(types))];
}

static int64_t room_for(ferry_type type) {
    return MODEL_ELEMENTS * (int64_t)ferry_type_size(type) + 8;
}

/* Now and then at an address that is odd for its type. */
static ferry_array typed_view(const store *each, ferry_type type, ferry_shape shape) {
    int64_t skew = random_below(4) ? 0 : random_below(8);
    ferry_array base = ferry_view_slice(each->bytes, 0, skew, each->size - 8 + skew);
    return random_view(ferry_view_as(base, type), shape);
}

static void random_copies(ferry_queue *other, int trials) {
    for (int trial = 0; trial < trials; trial++) {
        ferry_type type = random_type();
        ferry_shape shape = random_shape();
        store to = random_store(random_below(2) ? q : other, room_for(type));
        store from = random_store(random_below(2) ? q : other, room_for(type));
        const store *origin = random_below(5) ? &from : &to;

        ferry_array source = typed_view(origin, type, shape);
        if (shape.ndim && shape.lengths[0] && !random_below(6))
            source = ferry_view_broadcast(ferry_view_slice(source, 0, 0, 1), shape);
        copy_both(&to, typed_view(&to, type, shape), origin, source);
        check_and_free(&to);
        check_and_free(&from);
    }
}

CASE(random_copies_match_the_model) {
    seed_random(3);
    random_copies(q, 1200);
}

CASE(random_copies_between_devices_match_the_model) {
    ferry_queue *other = open_other_device();
    seed_random(4);
    random_copies(other, 200);
    ferry_queue_release(other);
}

static void round_trip(int64_t size) {
    int64_t skew = random_below(3) * 33;
    store host = make_store(q, FERRY_PLACE_HOST, 0, size + 200);
    store device = make_store(q, FERRY_PLACE_DEVICE, 0, size + 200);

    OK(ferry_copy(q, ferry_view_slice(device.bytes, 0, 7, 7 + size),
                  ferry_view_slice(host.bytes, 0, skew, skew + size)));
    memcpy(device.model + 7, host.model + skew, (size_t)size);
    OK(ferry_copy(q, ferry_view_slice(host.bytes, 0, 100, 100 + size),
                  ferry_view_slice(device.bytes, 0, skew, skew + size)));
    memcpy(host.model + 100, device.model + skew, (size_t)size);
    check_and_free(&host);
    check_and_free(&device);
}

/* Either side of each size at which the route changes, and past two turns of the staging ring. */
CASE(every_size_arrives_whole) {
    static const int64_t edges[] = {4096,    65536,   MIB / 2,  MIB,
                                    2 * MIB, 4 * MIB, 16 * MIB, 32 * MIB};

    seed_random(5);
    for (size_t i = 0; i < LENGTH(edges); i++) {
        for (int64_t size = edges[i] - 1; size <= edges[i] + 1; size++)
            round_trip(size);
    }
    round_trip(70 * MIB + 12345);
}

CASE(large_strided_copies_match_the_model) {
    enum { ROWS = 1301, COLUMNS = 1703 };
    const int64_t size = (int64_t)ROWS * (COLUMNS + 5) * 8;

    seed_random(6);
    for (int trial = 0; trial < 8; trial++) {
        bool upload = trial & 1;
        store host = make_store(q, trial < 6 ? FERRY_PLACE_HOST : FERRY_PLACE_PINNED, 0, size);
        store device = make_store(q, FERRY_PLACE_DEVICE, 0, size);
        const store *gapped = trial & 2 ? &device : &host;
        const store *packed = trial & 2 ? &host : &device;

        ferry_array rows =
            ferry_view_reshape(ferry_view_as(gapped->bytes, FERRY_U64), FERRY_SHAPE(ROWS, -1));
        rows = ferry_view_step(ferry_view_slice(rows, 1, 2, COLUMNS + 2), 1, trial & 4 ? -1 : 1);
        ferry_array dense = ferry_view_slice(ferry_view_as(packed->bytes, FERRY_U64), 0, 0,
                                             (int64_t)ROWS * COLUMNS);
        dense = ferry_view_reshape(dense, FERRY_SHAPE(ROWS, COLUMNS));

        if (upload == (gapped == &device)) copy_both(gapped, rows, packed, dense);
        else copy_both(packed, dense, gapped, rows);
        check_and_free(&host);
        check_and_free(&device);
    }
}

CASE(eight_axes_are_copied) {
    store host = make_store(q, FERRY_PLACE_HOST, 0, 6561);
    store device = make_store(q, FERRY_PLACE_DEVICE, 0, 6561);
    ferry_array a = ferry_view_reshape(host.bytes, FERRY_SHAPE(3, 3, 3, 3, 3, 3, 3, 3));
    ferry_array b = ferry_view_reshape(device.bytes, ferry_array_shape(a));

    for (int axis = 0; axis < 8; axis++) {
        a = ferry_view_slice(a, axis, 1, 3);
        b = ferry_view_step(b, axis, 2);
    }
    copy_both(&device, ferry_view_transpose(b), &host, a);
    check_and_free(&host);
    check_and_free(&device);
}

CASE(random_fills_match_the_model) {
    seed_random(7);
    for (int trial = 0; trial < 600; trial++) {
        ferry_type type = random_type();
        size_t item = ferry_type_size(type);
        store to = random_store(q, room_for(type));
        ferry_array view = typed_view(&to, type, random_shape());
        uint8_t value[24] = {0};

        if (trial % 3) random_bytes(value, item);
        if (trial % 3) OK(ferry_fill(q, view, FERRY_UNCHECKED(ferry_arg_value(value, item, type))));
        else OK(ferry_zero(q, view));
        for (int64_t i = 0; i < ferry_array_elements(view); i++)
            memcpy(in_model(&to, &view, i), value, item);
        check_and_free(&to);
    }
}

CASE(a_large_fill_keeps_to_its_slice) {
    store to = make_store(q, FERRY_PLACE_DEVICE, 0, 17 * MIB);
    int64_t count = to.size / 2 - 8;

    OK(ferry_fill(q, ferry_view_slice(ferry_view_as(to.bytes, FERRY_U16), 0, 3, 3 + count),
                  0x1234));
    for (int64_t i = 3; i < 3 + count; i++)
        memcpy(to.model + 2 * i, &(uint16_t){0x1234}, 2);
    check_and_free(&to);
}

CASE(two_queues_write_neighbouring_columns_of_a_read_only_array) {
    ferry_queue *queues[] = {q, open_sibling()};
    ferry_array d;

    OK(ferry_alloc(q, FERRY_I32, FERRY_SHAPE(20000, 2),
                   &FERRY_INIT(ferry_alloc_options, .access = FERRY_READ_ONLY), &d));
    for (int round = 0; round < 30; round++) {
        for (int i = 0; i < 2; i++)
            OK(ferry_fill(queues[i], ferry_view_index(d, 1, i), round * 2 + i));
        for (int i = 0; i < 2; i++)
            OK(ferry_finish(queues[i]));
        for (int i = 0; i < 2; i++)
            expect_all(q, ferry_view_index(d, 1, i), round * 2 + i);
    }
    ferry_queue_release(queues[1]);
    OK(ferry_free(&d));
}

CASE(bad_copies_are_refused_and_change_nothing) {
    const float fixed[6] = {1, 2, 3, 4, 5, 6};
    float x[6] = {0};
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(2, 3));

    OK(ferry_copy(q, d, FERRY_HOST(fixed, 2, 3)));
    INVALID(ferry_copy(q, d, FERRY_HOST(x, 3, 2)), "f32[2, 3]", "f32[3, 2]");
    INVALID(ferry_copy(q, d, ferry_view_as(FERRY_HOST(x, 2, 3), FERRY_I32)), "f32[2, 3]",
            "i32[2, 3]");
    INVALID(ferry_copy(q, FERRY_HOST(fixed, 2, 3), d), "destination", "read-only");
    INVALID(ferry_copy(q, ferry_view_broadcast(FERRY_HOST(x, 3), FERRY_SHAPE(2, 3)), d), "overlap");
    INVALID(ferry_copy(NULL, d, d), "`queue` is NULL");
    INVALID(ferry_fill(q, d, 1e39), "overflows f32");
    INVALID(ferry_fill(q, d, FERRY_VALUE(x)), "f32", "24 bytes");
    INVALID(ferry_zero(q, FERRY_IN(x, 6)), "read-only");

    ferry_array stretched = d;
    stretched.shape[0] = 1000;
    INVALID(ferry_zero(q, stretched), "outside its allocation");
    OK(ferry_copy(q, d, d));
    OK(ferry_copy(q, FERRY_HOST(x, 2, 3), d));
    assert_memory_equal(x, fixed, sizeof x);
    OK(ferry_free(&d));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(random_copies_match_the_model),
        TEST(random_copies_between_devices_match_the_model),
        TEST(every_size_arrives_whole),
        TEST(large_strided_copies_match_the_model),
        TEST(eight_axes_are_copied),
        TEST(random_fills_match_the_model),
        TEST(a_large_fill_keeps_to_its_slice),
        TEST(two_queues_write_neighbouring_columns_of_a_read_only_array),
        TEST(bad_copies_are_refused_and_change_nothing),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
