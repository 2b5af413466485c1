/* Images, samplers and pitched arrays, in kernels. Their copies are in test_copy.c. */
#include "support.h"

#include <math.h>

#define IMAGE(...) (&FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_IMAGE, __VA_ARGS__))

static ferry_array make_image(ferry_type type, ferry_shape shape,
                              const ferry_alloc_options *options) {
    ferry_array image;
    OK(ferry_alloc(q, type, shape, options, &image));
    return image;
}

CASE(kernels_find_each_pixel_where_it_was_put) {
    static const char *const sources[] = {
        "kernel void k(read_only image1d_t in, global int4 *out) {"
        "    int x = get_global_id(0); out[x] = read_imagei(in, x); }",
        "kernel void k(read_only image2d_t in, global int4 *out) {"
        "    int x = get_global_id(0); out[x] = read_imagei(in, (int2)(x % 5, x / 5)); }",
        "kernel void k(read_only image3d_t in, global int4 *out) {"
        "    int x = get_global_id(0);"
        "    out[x] = read_imagei(in, (int4)(x % 5, x / 5 % 3, x / 15, 0)); }",
    };
    const ferry_shape shapes[] = {FERRY_SHAPE(30, 4), FERRY_SHAPE(6, 5, 4),
                                  FERRY_SHAPE(2, 3, 5, 4)};
    int16_t in[120];
    int out[120] = {0};

    seed_random(1);
    for (int i = 0; i < 3; i++) {
        ferry_kernel *k = compile(sources[i]);
        ferry_array image = make_image(FERRY_I16, shapes[i], IMAGE(.channels = 4));

        random_bytes(in, sizeof in);
        OK(ferry_copy(q, image, ferry_view_reshape(FERRY_IN(in, 120), shapes[i])));
        OK(ferry_run(q, k, FERRY_RANGE(30), image, FERRY_OUT(out, 120)));
        for (int j = 0; j < 120; j++)
            assert_int_equal(out[j], in[j]);
        OK(ferry_free(&image));
        ferry_kernel_release(k);
    }
}

CASE(a_kernel_converts_between_formats) {
    ferry_kernel *k = compile("kernel void k(read_only image2d_t in, write_only image2d_t out) {"
                              "    int2 at = (int2)(get_global_id(0), get_global_id(1));"
                              "    write_imagef(out, at, read_imagef(in, at));"
                              "}");
    ferry_shape shape = FERRY_SHAPE(4, 16, 4);
    ferry_array in = make_image(FERRY_U8, shape, IMAGE(.channels = 4, .normalized = 1, .bgra = 1));
    ferry_array out =
        make_image(FERRY_F32, shape, IMAGE(.channels = 4, .access = FERRY_WRITE_ONLY));
    uint8_t bytes[256];
    float floats[256];

    for (int i = 0; i < 256; i++)
        bytes[i] = (uint8_t)i;
    OK(ferry_copy(q, in, FERRY_IN(bytes, 4, 16, 4)));
    OK(ferry_run(q, k, FERRY_RANGE(16, 4), in, out));
    OK(ferry_copy(q, FERRY_OUT(floats, 4, 16, 4), out));

    /* OpenCL allows this conversion 1.5 units in the last place. */
    for (int i = 0; i < 256; i++)
        assert_true(fabs(floats[i] - (i % 2 ? i : i ^ 2) / 255.0) <= 1.5 * 0x1p-24);
    ferry_free(&in);
    ferry_free(&out);
    ferry_kernel_release(k);
}

static const char sample_source[] =
    "kernel void k(read_only image2d_t in, sampler_t how, float x, global float *out) {"
    "    *out = read_imagef(in, how, (float2)(x, 0.5f)).x;"
    "}";

CASE(samplers_filter_and_extend) {
    static const struct {
        uint32_t flags;
        float x;
        float wanted;
    } cases[] = {
        {0, 1.5f, 20},
        {0, 9.5f, 80},
        {FERRY_SAMPLE_BORDER, 4.5f, 0},
        {FERRY_SAMPLE_LINEAR, 2, 30},
        {FERRY_SAMPLE_NORMALIZED, 0.625f, 40},
        {FERRY_SAMPLE_NORMALIZED | FERRY_SAMPLE_WRAP, 1.375f, 20},
        {FERRY_SAMPLE_NORMALIZED | FERRY_SAMPLE_MIRROR, 1.375f, 40},
    };
    const float row[] = {10, 20, 40, 80};
    ferry_kernel *k = compile(sample_source);
    ferry_array image = make_image(FERRY_F32, FERRY_SHAPE(1, 4, 4), IMAGE(.channels = 4));

    OK(ferry_zero(q, image));
    OK(ferry_copy(q, ferry_view_index(image, 2, 0), FERRY_IN(row, 1, 4)));
    for (size_t i = 0; i < LENGTH(cases); i++) {
        float out = -1;
        OK(ferry_run(q, k, FERRY_RANGE(1), image, FERRY_SAMPLER(cases[i].flags), cases[i].x,
                     FERRY_OUT(&out, 1)));
        assert_true(out == cases[i].wanted);
    }
    ferry_free(&image);
    ferry_kernel_release(k);
}

CASE(each_format_is_made_or_refused_by_name) {
    static const ferry_type types[] = {FERRY_U8,  FERRY_I8,  FERRY_U16, FERRY_I16,
                                       FERRY_U32, FERRY_I32, FERRY_F16, FERRY_F32};
    uint8_t in[3 * 5 * 16];
    uint8_t out[sizeof in];

    seed_random(2);
    for (int i = 0; i < 8 * 3 * 2; i++) {
        ferry_type type = types[i % 8];
        uint32_t channels = 1u << (i / 8 % 3);
        uint32_t normalized = i >= 24 && i % 8 < 4;
        ferry_shape shape = FERRY_SHAPE(3, 5, channels);
        ferry_array image;

        ferry_status status = ferry_alloc(
            q, type, shape, IMAGE(.channels = channels, .normalized = normalized), &image);
        if (status && (channels != 4 || normalized)) {
            FAILS(status, FERRY_ERROR_UNSUPPORTED, "no image format", ferry_type_name(type));
            continue;
        }
        OK(status);
        random_bytes(in, sizeof in);
        OK(ferry_copy(q, image, ferry_wrap(in, type, shape, NULL, FERRY_READ_ONLY)));
        OK(ferry_copy(q, ferry_wrap(out, type, shape, NULL, FERRY_READ_WRITE), image));
        assert_memory_equal(in, out, 15 * channels * ferry_type_size(type));
        OK(ferry_free(&image));
    }
}

CASE(bad_images_are_refused) {
    ferry_array a;

    INVALID(ferry_alloc(q, FERRY_F64, FERRY_SHAPE(2, 2), IMAGE(.channels = 0), &a), "f64[2, 2]",
            "f16, f32");
    INVALID(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(2, 2, 3), IMAGE(.channels = 3), &a), "1, 2 or 4");
    INVALID(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(2, 2), IMAGE(.channels = 4), &a), "last length");
    INVALID(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(2, 2, 2, 4), IMAGE(.channels = 0), &a),
            "1 to 3 axes");
    INVALID(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(0, 2), IMAGE(.channels = 0), &a), "empty");
    INVALID(ferry_alloc(q, FERRY_F32, FERRY_SHAPE(2), IMAGE(.normalized = 1), &a), "8 and 16 bits");
    INVALID(ferry_alloc(q, FERRY_F32, FERRY_SHAPE(2), IMAGE(.bgra = 1), &a), "`bgra`");
    INVALID(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(2, 2), IMAGE(.pitched = 1), &a), "`pitched`");
    INVALID(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(2, 4),
                        &FERRY_INIT(ferry_alloc_options, .channels = 4), &a),
            "only for images");
    FAILS(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(1, 1 << 24, 4), IMAGE(.channels = 4), &a),
          FERRY_ERROR_UNSUPPORTED, "width", "at most");
}

CASE(bad_image_arguments_are_refused) {
    ferry_kernel *k = compile(sample_source);
    ferry_kernel *both = compile("kernel void k(read_only image2d_t a, write_only image2d_t b) {}");
    ferry_array flat = make_image(FERRY_F32, FERRY_SHAPE(2, 4, 4), IMAGE(.channels = 4));
    ferry_array line = make_image(FERRY_F32, FERRY_SHAPE(4, 4), IMAGE(.channels = 4));
    ferry_array d = allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, FERRY_SHAPE(2, 4, 4));
    ferry_arg plain = FERRY_SAMPLER(0);
    ferry_range one = FERRY_RANGE(1);

    INVALID(ferry_run(q, k, one, d, plain, 0, d), "read_only image2d_t in", "takes an image");
    INVALID(ferry_run(q, k, one, line, plain, 0, d), "1-D image");
    INVALID(ferry_run(q, k, one, ferry_view_slice(flat, 0, 0, 1), plain, 0, d), "whole image");
    INVALID(ferry_run(q, k, one, ferry_view_transpose(flat), plain, 0, d), "whole image");
    INVALID(ferry_run(q, k, one, flat, plain, 0, flat), "global float *out", "is an image");
    INVALID(ferry_run(q, k, one, flat, 0, 0, d), "FERRY_SAMPLER");
    INVALID(ferry_run(q, k, one, flat, plain, plain, d), "a sampler");
    INVALID(ferry_run(q, k, one, flat, FERRY_SAMPLER(FERRY_SAMPLE_WRAP), 0, d), "NORMALIZED");
    INVALID(ferry_run(q, k, one, flat, FERRY_SAMPLER(30), 0, d), "only one");
    INVALID(ferry_run(q, k, one, flat, FERRY_SAMPLER(32), 0, d), "0x20");
    INVALID(ferry_run(q, k, one, ferry_view_access(flat, FERRY_WRITE_ONLY), plain, 0, d),
            "write-only");
    INVALID(ferry_run(q, both, one, flat, ferry_view_access(flat, FERRY_READ_ONLY)), "read-only");
    INVALID(ferry_run(q, both, one, flat, flat), "`a` and `b`", "same image");
    ferry_free(&flat);
    ferry_free(&line);
    ferry_free(&d);
    ferry_kernel_release(k);
    ferry_kernel_release(both);
}

CASE(rows_are_aligned_except_on_a_cpu) {
    int64_t alignment = (int64_t)ferry_queue_device(q)->alignment;
    ferry_alloc_options options = FERRY_INIT(ferry_alloc_options, .pitched = 2);
    ferry_array a;

    OK(ferry_alloc(q, FERRY_OPAQUE(12), FERRY_SHAPE(2, 5, 7, 3), &options, &a));
    assert_int_equal(a.strides[2], 36);
    assert_int_equal(a.strides[0], 5 * a.strides[1]);
    assert_int_equal(a.strides[1], on_cpu() ? 252 : 3 * alignment);
    OK(ferry_free(&a));
    OK(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(0, 3, 0), &options, &a));
    OK(ferry_free(&a));
    INVALID(ferry_alloc(q, FERRY_U8, FERRY_SHAPE(4, 4), &options, &a), "`pitched`", "u8[4, 4]");
}

CASE(a_kernel_walks_a_pitched_array_by_its_stride) {
    ferry_kernel *k = compile("kernel void k(global int *x, long pitch) {"
                              "    x[get_global_id(1) * pitch + get_global_id(0)] *= 2;"
                              "}");
    int host[5 * 7];
    ferry_array a;

    for (int i = 0; i < 35; i++)
        host[i] = i;
    OK(ferry_alloc(q, FERRY_I32, FERRY_SHAPE(5, 7), &FERRY_INIT(ferry_alloc_options, .pitched = 1),
                   &a));
    OK(ferry_copy(q, a, FERRY_IN(host, 5, 7)));
    if (!on_cpu()) INVALID(ferry_run(q, k, FERRY_RANGE(7, 5), a, 7), "FERRY_STRIDED");
    OK(ferry_run(q, k, FERRY_RANGE(7, 5), FERRY_STRIDED(a), a.strides[0] / 4));
    OK(ferry_copy(q, FERRY_OUT(host, 5, 7), a));
    for (int i = 0; i < 35; i++)
        assert_int_equal(host[i], 2 * i);
    ferry_free(&a);
    ferry_kernel_release(k);
}

static long transfers(void) {
    static const char *const names[] = {
        "clEnqueueWriteBuffer",       "clEnqueueWriteBufferRect",   "clEnqueueReadBuffer",
        "clEnqueueReadBufferRect",    "clEnqueueCopyBuffer",        "clEnqueueCopyBufferRect",
        "clEnqueueCopyImageToBuffer", "clEnqueueCopyBufferToImage", "clEnqueueCopyImage",
        "clEnqueueReadImage",         "clEnqueueWriteImage",        "clEnqueueNDRangeKernel",
        "clEnqueueMapBuffer"};
    long count = 0;

    for (size_t i = 0; i < LENGTH(names); i++)
        count += driver_get(names[i]);
    return count;
}

CASE(no_copy_takes_a_call_for_each_row) {
    enum { ROWS = 2000, WIDTH = 60 };
    ferry_shape shape = FERRY_SHAPE(ROWS, WIDTH, 4);
    float *host = calloc((size_t)ROWS * WIDTH * 4, sizeof *host);
    ferry_array arrays[4] = {
        ferry_view_reshape(FERRY_HOST(host, ROWS * WIDTH * 4), shape),
        allocate(q, FERRY_PLACE_PINNED, FERRY_F32, shape),
        allocate(q, FERRY_PLACE_DEVICE, FERRY_F32, shape),
        make_image(FERRY_F32, shape, IMAGE(.channels = 4)),
    };

    for (int pair = 0; pair < 32; pair++) {
        int step = pair < 16 ? 1 : 2;
        ferry_array to = ferry_view_step(ferry_view_slice(arrays[pair % 4], 1, 0, 30), 1, step);
        ferry_array from =
            ferry_view_step(ferry_view_slice(arrays[pair / 4 % 4], 1, 30, 60), 1, step);
        long before = transfers();

        OK(ferry_copy(q, to, from));
        OK(ferry_finish(q));
        assert_in_range(transfers() - before, pair % 4 > 1 || pair / 4 % 4 > 1, 8);
    }
    for (int i = 1; i < 4; i++)
        ferry_free(&arrays[i]);
    free(host);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(kernels_find_each_pixel_where_it_was_put),
        TEST(a_kernel_converts_between_formats),
        TEST(samplers_filter_and_extend),
        TEST(each_format_is_made_or_refused_by_name),
        TEST(bad_images_are_refused),
        TEST(bad_image_arguments_are_refused),
        TEST(rows_are_aligned_except_on_a_cpu),
        TEST(a_kernel_walks_a_pitched_array_by_its_stride),
        TEST(no_copy_takes_a_call_for_each_row),
    };
    start_tests(argc, argv, true);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
