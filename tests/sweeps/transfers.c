/* Each route of a copy or a fill; pinning, locks and mirrors. */
#include "sweep.h"

/* Past the sizes at which threads take a copy over. */
enum { SIDE = 32, STAGED = 5 * MIB / 16, SHARED = 17 * MIB / 16 };

static int large_input[SHARED], large_output[SHARED];

static ferry_array square(ferry_queue *queue, ferry_place place) {
    return new_array(queue, place, FERRY_I32, FERRY_SHAPE(SIDE, SIDE));
}

static ferry_array backwards(ferry_array array) {
    return ferry_view_step(array, 1, -1);
}

static void plain_copies(void) {
    ferry_array first = uploaded(q, FERRY_SHAPE(SIDE, SIDE));
    ferry_array chain[] = {square(q, FERRY_PLACE_DEVICE), square(q, FERRY_PLACE_PINNED),
                           square(q, FERRY_PLACE_PINNED), square(q, FERRY_PLACE_DEVICE)};

    for (size_t i = 0; i < LENGTH(chain); i++)
        STEP(ferry_copy(q, chain[i], i ? chain[i - 1] : first));
    download(q, chain[3]);
    EXPECT_INPUT(COUNT);
    download(q, chain[2]);
    EXPECT_INPUT(COUNT);
}

static void rectangles(void) {
    ferry_alloc_options options = FERRY_INIT(ferry_alloc_options, .pitched = 1, .host_visible = 1);
    ferry_array pitched = new_array_with(q, &options, FERRY_I32, FERRY_SHAPE(SIDE, SIDE + 3));
    ferry_array wide = new_array(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(SIDE, SIDE + 5));
    ferry_array pinned = square(q, FERRY_PLACE_PINNED);
    ferry_array first = ferry_view_slice(pitched, 1, 1, SIDE + 1);
    ferry_array second = ferry_view_slice(wide, 1, 5, SIDE + 5);

    STEP(ferry_copy(q, first, FERRY_IN(input, SIDE, SIDE)));
    STEP(ferry_copy(q, second, first));
    STEP(ferry_copy(q, pinned, second));
    STEP(ferry_copy(q, first, pinned));
    download(q, first);
    EXPECT_INPUT(COUNT);
}

/* The rows are turned around four times. */
static void strided_copies(void) {
    ferry_array first = square(q, FERRY_PLACE_DEVICE);
    ferry_array second = square(q, FERRY_PLACE_DEVICE);
    ferry_array pinned = square(q, FERRY_PLACE_PINNED);

    STEP(ferry_copy(q, backwards(first), FERRY_IN(input, SIDE, SIDE)));
    STEP(ferry_copy(q, second, backwards(first)));
    STEP(ferry_copy(q, pinned, backwards(second)));
    STEP(ferry_copy(q, first, backwards(pinned)));
    STEP(ferry_copy(q, backwards(FERRY_OUT(output, SIDE, SIDE)), backwards(first)));
    EXPECT_INPUT(COUNT);
}

static void overlapping_copies(void) {
    ferry_array arrays[] = {new_array(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(COUNT)),
                            new_array(q, FERRY_PLACE_PINNED, FERRY_I32, FERRY_SHAPE(COUNT)),
                            FERRY_HOST(large_output, COUNT)};

    for (size_t i = 0; i < LENGTH(arrays); i++) {
        ferry_array later = ferry_view_slice(arrays[i], 0, 1, COUNT);

        STEP(ferry_copy(q, arrays[i], FERRY_IN(input, COUNT)));
        STEP(ferry_copy(q, later, ferry_view_slice(arrays[i], 0, 0, COUNT - 1)));
        download(q, later);
        EXPECT_INPUT(COUNT - 1);
    }
}

static void large_copies(void) {
    bool two = current->needs & TWO_DEVICES;
    int64_t count = on_cpu() && !two ? SHARED : STAGED;
    ferry_array last = new_array(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(count));

    for (int64_t at = 0; at < count && going(); at += COUNT) {
        memcpy(large_input + at, input, sizeof input);
        large_input[at] = (int)at;
    }
    STEP(ferry_copy(q, last, FERRY_IN(large_input, count)));
    if (two) {
        ferry_array first = last;
        last =
            new_array(new_queue(other_device), FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(count));
        STEP(ferry_copy(q, last, first));
    }
    STEP(ferry_copy(q, FERRY_OUT(large_output, count), last));
    EXPECT(!memcmp(large_output, large_input, (size_t)count * sizeof(int)));
}

static void copies_between_devices(void) {
    ferry_queue *other = new_queue(other_device);
    ferry_array here = uploaded(q, FERRY_SHAPE(SIDE, SIDE));
    ferry_array there = square(other, FERRY_PLACE_DEVICE);
    ferry_array pinned_there = square(other, FERRY_PLACE_PINNED);
    ferry_array back = square(q, FERRY_PLACE_DEVICE);

    STEP(ferry_copy(q, there, here));
    STEP(ferry_copy(q, back, there));
    STEP(ferry_copy(q, pinned_there, back));
    download(q, pinned_there);
    EXPECT_INPUT(COUNT);
}

static bool rows_hold(int inside, int outside) {
    for (int i = 0; i < COUNT; i++) {
        if (output[i] != (i % 2 ? outside : inside)) return false;
    }
    return true;
}

static void fills(void) {
    ferry_array arrays[] = {square(q, FERRY_PLACE_DEVICE), square(q, FERRY_PLACE_PINNED),
                            FERRY_HOST(large_output, SIDE, SIDE)};

    for (size_t i = 0; i < LENGTH(arrays); i++) {
        STEP(ferry_fill(q, arrays[i], input[0] + 1));
        STEP(ferry_zero(q, ferry_view_step(arrays[i], 1, 2)));
        download(q, arrays[i]);
        EXPECT(rows_hold(0, input[0] + 1));
    }
}

static ferry_array new_image(void) {
    ferry_alloc_options options =
        FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_IMAGE, .channels = 4);
    return new_array_with(q, &options, FERRY_I32, FERRY_SHAPE(16, 16, 4));
}

static void images(void) {
    ferry_shape shape = FERRY_SHAPE(16, 16, 4);
    ferry_array chain[] = {FERRY_IN(input, 16, 16, 4),
                           new_image(),
                           new_image(),
                           new_array(q, FERRY_PLACE_DEVICE, FERRY_I32, shape),
                           new_image(),
                           new_array(q, FERRY_PLACE_PINNED, FERRY_I32, shape)};

    for (size_t i = 1; i < LENGTH(chain); i++)
        STEP(ferry_copy(q, chain[i], chain[i - 1]));
    download(q, chain[5]);
    EXPECT_INPUT(COUNT);
}

static void image_channels(void) {
    ferry_array image = new_image();

    STEP(ferry_fill(q, image, input[0] + 1));
    STEP(ferry_zero(q, ferry_view_step(image, 2, 2)));
    download(q, image);
    EXPECT(rows_hold(0, input[0] + 1));
    STEP(ferry_copy(q, ferry_view_index(image, 2, 1), FERRY_IN(input, 16, 16)));
    download(q, ferry_view_index(image, 2, 1));
    EXPECT_INPUT(256);
}

static void pinning(void) {
    ferry_array d = new_array(q, FERRY_PLACE_DEVICE, FERRY_I32, FERRY_SHAPE(COUNT));
    ferry_array from = {0};
    ferry_array to = {0};

    STEP(ferry_pin(q, FERRY_IN(input, COUNT), &from));
    STEP(ferry_pin(q, FERRY_HOST(output, COUNT), &to));
    STEP(ferry_copy(q, d, from));
    STEP(ferry_copy(q, to, d));
    ALWAYS(ferry_free(&from));
    ALWAYS(ferry_free(&to));
    STEP(ferry_finish(q));
    EXPECT_INPUT(COUNT);
}

static void locks(void) {
    ferry_array array = square(q, current->needs & IMAGES ? FERRY_PLACE_IMAGE : FERRY_PLACE_DEVICE);
    ferry_event *ready = NULL;
    ferry_array host = {0};

    STEP(ferry_lock(q, array, FERRY_WRITE_ONLY, NULL, &host));
    for (int i = 0; i < COUNT && going(); i++)
        ((int *)host.data)[i] = input[i] - 1;
    STEP(ferry_unlock(q, host));

    STEP(ferry_lock(q, array, FERRY_READ_WRITE, &ready, &host));
    bool locked = going();
    STEP(ferry_event_wait(ready));
    for (int i = 0; i < COUNT && going(); i++)
        ((int *)host.data)[i]++;
    if (locked) ALWAYS(ferry_unlock(q, host));
    ferry_event_release(ready);

    STEP(ferry_lock(q, array, FERRY_READ_ONLY, NULL, &host));
    EXPECT(!memcmp(host.data, input, sizeof input));
    STEP(ferry_unlock(q, host));
}

/* A request that fails is made again, and must then give the data that was last written. */
static bool get_host_side(ferry_mirror *mirror, ferry_array *side) {
    STEP(ferry_mirror_host(q, mirror, FERRY_READ_ONLY, side));
    return going() || !ferry_mirror_host(q, mirror, FERRY_READ_ONLY, side);
}

static void mirrors(void) {
    ferry_alloc_options options =
        FERRY_INIT(ferry_alloc_options, .place = current->needs & IMAGES ? FERRY_PLACE_IMAGE : 0);
    ferry_mirror *mirror = NULL;
    ferry_array side = {0};

    STEP(ferry_mirror_create(q, FERRY_I32, FERRY_SHAPE(SIDE, SIDE), &options, &mirror));
    STEP(ferry_mirror_host(q, mirror, FERRY_WRITE_ONLY, &side));
    if (going()) memcpy(side.data, input, sizeof input);
    STEP(ferry_mirror_device(q, mirror, FERRY_READ_WRITE, &side));
    STEP(ferry_copy(q, ferry_view_index(side, 0, 0), FERRY_IN(input + SIDE, SIDE)));
    if (going() && get_host_side(mirror, &side) &&
        (memcmp(side.data, input + SIDE, sizeof(int[SIDE])) != 0 ||
         memcmp((int *)side.data + SIDE, input + SIDE, sizeof(int[COUNT - SIDE])) != 0))
        note_wrong("the host side is stale");
    ferry_mirror_release(mirror);
}

const workflow transfer_workflows[] = {
    {"plain_copies", plain_copies, 0, NULL},
    {"rectangles", rectangles, 0, NULL},
    {"strided_copies", strided_copies, 0, NULL},
    {"overlapping_copies", overlapping_copies, 0, NULL},
    {"large_copies", large_copies, 0, NULL},
    {"large_copies_between_devices", large_copies, TWO_DEVICES, NULL},
    {"copies_between_devices", copies_between_devices, TWO_DEVICES, NULL},
    {"fills", fills, 0, NULL},
    {"images", images, IMAGES, NULL},
    {"image_channels", image_channels, IMAGES, NULL},
    {"pinning", pinning, 0, NULL},
    {"locks", locks, 0, NULL},
    {"image_locks", locks, IMAGES, NULL},
    {"mirrors", mirrors, 0, NULL},
    {"image_mirrors", mirrors, IMAGES, NULL},
    {0},
};
