/* ferry_copy, ferry_fill and ferry_zero, against a model in host memory. Whole allocations are
 * compared, so the bytes around each destination are its sentinels. */
#include "model.h"

typedef struct store {
    ferry_queue *owner;
    ferry_array owned;
    ferry_array bytes;
    uint8_t *model;
    uint8_t *memory; /* if it is the test's own memory */
    int64_t size;
} store;

enum { PINNED_IN_PLACE = 100 };

static store filled(store made) {
    made.model = malloc((size_t)made.size);
    random_bytes(made.model, (size_t)made.size);
    if (made.bytes.data) memcpy(made.bytes.data, made.model, (size_t)made.size);
    else OK(ferry_copy(made.owner, made.bytes, FERRY_IN(made.model, made.size)));
    return made;
}

static store make_store(ferry_queue *owner, int place, ferry_access access, int64_t size) {
    ferry_alloc_options options = FERRY_INIT(ferry_alloc_options, .place = place, .access = access);
    store made = {.owner = owner, .size = size};

    if (place == FERRY_PLACE_HOST || place == PINNED_IN_PLACE) {
        made.memory = malloc((size_t)size);
        made.bytes = FERRY_HOST(made.memory, size);
        if (place == PINNED_IN_PLACE) OK(ferry_pin(owner, made.bytes, &made.owned));
    } else {
        OK(ferry_alloc(owner, FERRY_U8, FERRY_SHAPE(size), &options, &made.owned));
    }
    if (made.owned.place) made.bytes = made.owned;
    return filled(made);
}

/* The last axis of `shape` is the channels. */
static store make_image(ferry_queue *owner, ferry_type type, ferry_shape shape,
                        ferry_access access) {
    ferry_alloc_options options =
        FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_IMAGE, .access = access,
                   .channels = (uint32_t)shape.lengths[shape.ndim - 1]);
    store made = {.owner = owner};

    OK(ferry_alloc(owner, type, shape, &options, &made.owned));
    made.bytes = ferry_view_as(ferry_view_reshape(made.owned, FERRY_SHAPE(-1)), FERRY_U8);
    made.size = made.bytes.shape[0];
    return filled(made);
}

static ferry_access random_access(void) {
    return random_below(2) ? 0 : (ferry_access)random_below(3);
}

static store random_store(ferry_queue *owner, int64_t size) {
    static const int places[] = {FERRY_PLACE_HOST,   FERRY_PLACE_HOST,   FERRY_PLACE_PINNED,
                                 PINNED_IN_PLACE,    FERRY_PLACE_DEVICE, FERRY_PLACE_DEVICE,
                                 FERRY_PLACE_DEVICE, FERRY_PLACE_IMAGE,  FERRY_PLACE_IMAGE};
    int place = places[random_below(LENGTH(places))];
    if (place != FERRY_PLACE_IMAGE) return make_store(owner, place, random_access(), size);

    int64_t pixels = size / 16 + 1;
    int64_t width = 8 + random_below(9);
    ferry_shape shapes[] = {FERRY_SHAPE(pixels, 4), FERRY_SHAPE(pixels / width + 1, width, 4),
                            FERRY_SHAPE(pixels / width / 3 + 2, 3, width, 4)};
    return make_image(owner, FERRY_U32, shapes[random_below(3)], random_access());
}

static void check_and_free(store *each) {
    uint8_t *actual = malloc((size_t)each->size);

    OK(ferry_finish(q));
    if (each->bytes.data) memcpy(actual, each->bytes.data, (size_t)each->size);
    else OK(ferry_copy(each->owner, FERRY_OUT(actual, each->size), each->bytes));
    assert_true(!memcmp(actual, each->model, (size_t)each->size));
    OK(ferry_free(&each->owned));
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

    /* With work in the queue, a copy that needs the host goes as an errand. */
    ferry_event *busy = NULL;
    if (random_below(2)) OK(ferry_event_record(q, &busy));
    ferry_event_release(busy);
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
    ferry_array base = ferry_view_slice(each->bytes, 0, skew, room_for(type) - 8 + skew);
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
    random_copies(other, 400);
    ferry_queue_release(other);
}

/* A box inside a store of the same axes, which is an image or else has any pitches. */
static ferry_array random_box(ferry_queue *owner, ferry_place place, ferry_type type,
                              ferry_shape box, store *made) {
    ferry_shape outer = box;
    int64_t size = (int64_t)ferry_type_size(type);

    for (int i = 0; i < box.ndim; i++) {
        if (i < box.ndim - 1)
            outer.lengths[i] += random_below(2) * random_below(5) + (i == 0 && box.ndim == 4);
        size *= outer.lengths[i];
    }
    *made = place == FERRY_PLACE_IMAGE ? make_image(owner, type, outer, random_access())
                                       : make_store(owner, place, random_access(), size);

    ferry_array view = ferry_view_reshape(ferry_view_as(made->bytes, type), outer);
    for (int i = 0; i < box.ndim; i++) {
        int64_t start = random_below(outer.lengths[i] - box.lengths[i] + 1);
        view = ferry_view_slice(view, i, start, start + box.lengths[i]);
        if (!random_below(12)) view = ferry_view_step(view, i, -1);
    }
    return view;
}

static void random_boxes(ferry_queue *other, int trials) {
    static const ferry_type types[] = {FERRY_U8, FERRY_I16, FERRY_F16, FERRY_F32};

    for (int trial = 0; trial < trials; trial++) {
        ferry_type type = types[random_below(LENGTH(types))];
        ferry_shape box = {.ndim = 2 + random_below(3)};
        store to;
        store from;

        for (int i = 0; i < box.ndim - 1; i++)
            box.lengths[i] = 1 + random_below(i == box.ndim - 2 ? 40 : 6);
        box.lengths[box.ndim - 1] = 4;
        ferry_array destination =
            random_box(random_below(2) ? q : other, 1 + trial % 4, type, box, &to);
        ferry_array source =
            random_box(random_below(2) ? q : other, 1 + trial / 4 % 4, type, box, &from);
        copy_both(&to, destination, &from, source);
        check_and_free(&to);
        check_and_free(&from);
    }
}

CASE(boxes_match_the_model_for_all_sixteen_pairs) {
    seed_random(8);
    random_boxes(q, 16 * 60);

    ferry_queue *other = open_other_device();
    random_boxes(other, 16 * 20);
    ferry_queue_release(other);
}

/* Rows narrower and wider than a staging piece, in slices or not, that end where the store does. */
CASE(large_boxes_match_the_model) {
    static const int64_t boxes[][3] = {
        {1, 2301, 16000}, {7, 333, 1000}, {3, 5, 300001}, {2, 40000, 72}};
    ferry_queue *other = open_other_device();

    seed_random(9);
    for (int trial = 0; trial < 24; trial++) {
        if (!takes_bulk_turn(trial, 5)) continue;
        const int64_t *box = boxes[trial % 4];
        int place =
            (const int[]){FERRY_PLACE_HOST, FERRY_PLACE_PINNED, FERRY_PLACE_DEVICE}[trial / 8];
        ferry_type row = FERRY_OPAQUE(box[2]);
        int64_t strides[2][2] = {{(box[1] + 2) * (box[2] + 40), box[2] + 40},
                                 {box[1] * (box[2] + trial % 3), box[2] + trial % 3}};
        ferry_array views[2];
        store stores[2];

        for (int i = 0; i < 2; i++) {
            int64_t span = (box[0] - 1) * strides[i][0] + (box[1] - 1) * strides[i][1] + box[2];
            stores[i] = make_store(i && place == FERRY_PLACE_DEVICE ? other : q,
                                   i ? place : FERRY_PLACE_DEVICE, 0, span + 256 - span % 256);
            views[i] = ferry_view_slice(stores[i].bytes, 0, stores[i].size - span, stores[i].size);
            views[i].type = row;
            views[i].ndim = 2;
            memcpy(views[i].shape, box, 2 * sizeof *box);
            memcpy(views[i].strides, strides[i], sizeof strides[i]);
        }
        int to = trial / 4 % 2;
        copy_both(&stores[to], views[to], &stores[!to], views[!to]);
        check_and_free(&stores[0]);
        check_and_free(&stores[1]);
    }
    ferry_queue_release(other);
}

CASE(long_copies_between_devices_arrive_whole) {
    ferry_queue *other = open_other_device();
    const int64_t size = 75 * MIB + 123;

    seed_random(10);
    for (int outward = 0; outward < 2; outward++) {
        if (!takes_bulk_turn(outward, 2)) continue;
        store to = make_store(outward ? other : q, FERRY_PLACE_DEVICE, 0, size + 20);
        store from = make_store(outward ? q : other, FERRY_PLACE_DEVICE, 0, size);

        OK(ferry_copy(q, ferry_view_slice(to.bytes, 0, 9, size + 9), from.bytes));
        memcpy(to.model + 9, from.model, (size_t)size);
        OK(ferry_free(&from.owned));
        free(from.model);
        check_and_free(&to);
    }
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
        for (int64_t size = edges[i] - 1; size <= edges[i] + 1; size++) {
            if (takes_bulk_turn(size, 3)) round_trip(size);
        }
    }
    round_trip(70 * MIB + 12345);
}

CASE(large_strided_copies_match_the_model) {
    enum { ROWS = 1301, COLUMNS = 1703 };
    const int64_t size = (int64_t)ROWS * (COLUMNS + 5) * 8;

    seed_random(6);
    for (int trial = 0; trial < 8; trial++) {
        if (!takes_bulk_turn(trial, 3)) continue;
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
        TEST(boxes_match_the_model_for_all_sixteen_pairs),
        TEST(large_boxes_match_the_model),
        TEST(long_copies_between_devices_arrive_whole),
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
