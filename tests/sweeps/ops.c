/* Each op, on device arrays and then on host arrays. Their own suites hold them against oracles.
 * Here they must give the very bytes that they give without a fault. */
#include "sweep.h"

enum { SMALL_SIDE = 16, LARGEST = 256 * 256 * 8, MOST_ARRAYS = 6 };

typedef struct op_detail {
    void (*run)(void);
    int side; /* of its square arrays; a line has as many elements as they do */
} op_detail;

#define SIDE (((const op_detail *)current->detail)->side)
#define LINE (SIDE * SIDE)

/* The arrays of one call, as the host has them and as the op gets them. */
static struct operand {
    _Alignas(128) char bytes[LARGEST];
    size_t size;
    ferry_array host;
    ferry_array given;
    bool is_output;
} operands[MOST_ARRAYS];
static size_t operand_count;
static bool on_device;

static struct operand *new_operand(ferry_type type, ferry_shape shape, bool is_output) {
    assert_true(operand_count < MOST_ARRAYS);
    struct operand *made = &operands[operand_count++];

    made->host = made->given = ferry_wrap(made->bytes, type, shape, NULL, FERRY_READ_WRITE);
    made->size = (size_t)ferry_array_elements(made->host) * ferry_type_size(type);
    assert_true(made->size <= LARGEST);
    memset(made->bytes, 0x55, made->size);
    made->is_output = is_output;
    return made;
}

static ferry_array placed(struct operand *made) {
    if (!on_device) return made->given;
    made->given = new_array(q, FERRY_PLACE_DEVICE, made->host.type, ferry_array_shape(made->host));
    if (!made->is_output) STEP(ferry_copy(q, made->given, made->host));
    return made->given;
}

/* Whole numbers from 1 to 100. */
static ferry_array in(ferry_type type, ferry_shape shape) {
    struct operand *made = new_operand(type, shape, false);
    size_t count = type == FERRY_U8 ? made->size : made->size / 4;

    for (size_t i = 0; i < count; i++) {
        int value = input[(i + operand_count - 1) % (COUNT - 3)] + 1;

        if (type == FERRY_U8) made->bytes[i] = (char)value;
        else if (type == FERRY_U32) ((uint32_t *)made->host.data)[i] = (uint32_t)value;
        else ((float *)made->host.data)[i] = (float)value;
    }
    return placed(made);
}

static ferry_array out(ferry_type type, ferry_shape shape) {
    return placed(new_operand(type, shape, true));
}

#define LINE_OF(type) type, FERRY_SHAPE(LINE)
#define SQUARE_OF(type) type, FERRY_SHAPE(SIDE, SIDE)
#define BINS FERRY_I64, FERRY_SHAPE(256)
#define ONE(type) type, FERRY_SHAPE(1)

static void map(void) {
    ferry_array x = in(LINE_OF(FERRY_F32)), y = in(LINE_OF(FERRY_F32)), z = out(LINE_OF(FERRY_F32));
    ferry_type type = 0;

    STEP(ferry_expression_describe("a*x + y", FERRY_INPUTS("a, x, y", 2.0, x, y), &type, NULL));
    EXPECT(type == FERRY_F32);
    STEP(ferry_map(q, z, "a*x + y", FERRY_INPUTS("a, x, y", 2.0, x, y), NULL));
}

#define UNARY(name, from, to, call)                                                                \
    static void name(void) {                                                                       \
        ferry_array x = in(from), y = out(to);                                                     \
        STEP(call);                                                                                \
    }

UNARY(sum, LINE_OF(FERRY_F32), ONE(FERRY_F32), ferry_sum(q, y, x, NULL))
UNARY(dot, LINE_OF(FERRY_F32), ONE(FERRY_F32), ferry_dot(q, y, x, x, NULL))
UNARY(min, LINE_OF(FERRY_F32), ONE(FERRY_F32), ferry_min(q, y, x, NULL))
UNARY(max, LINE_OF(FERRY_F32), ONE(FERRY_F32), ferry_max(q, y, x, NULL))
UNARY(argmin, LINE_OF(FERRY_F32), ONE(FERRY_I64), ferry_argmin(q, y, x, NULL))
UNARY(argmax, LINE_OF(FERRY_F32), ONE(FERRY_I64), ferry_argmax(q, y, x, NULL))
UNARY(count, LINE_OF(FERRY_U8), ONE(FERRY_I64), ferry_count(q, y, x, input[0] + 1, NULL))
UNARY(reduce, LINE_OF(FERRY_F32), ONE(FERRY_F32),
      ferry_reduce(q, y, ((ferry_reduction){"x * x", "a + b", "0"}), FERRY_INPUTS("x", x), NULL))
UNARY(scan, LINE_OF(FERRY_U32), LINE_OF(FERRY_U32), ferry_scan(q, y, x, NULL))
UNARY(sort, LINE_OF(FERRY_U32), LINE_OF(FERRY_U32), ferry_sort(q, y, x, NULL))
UNARY(histogram, LINE_OF(FERRY_U8), BINS, ferry_histogram(q, y, x, NULL))
UNARY(histogram_range, LINE_OF(FERRY_F32), BINS, ferry_histogram_range(q, y, x, 0, 100, NULL))
UNARY(transpose, SQUARE_OF(FERRY_F32), SQUARE_OF(FERRY_F32), ferry_transpose(q, y, x, NULL))
UNARY(haar, LINE_OF(FERRY_F32), LINE_OF(FERRY_F32), ferry_haar(q, y, x, NULL))
UNARY(wht, LINE_OF(FERRY_F32), LINE_OF(FERRY_F32), ferry_wht(q, y, x, NULL))
UNARY(fft, SQUARE_OF(FERRY_C64), SQUARE_OF(FERRY_C64), ferry_fft(q, y, x, NULL))
UNARY(cov, SQUARE_OF(FERRY_F32), SQUARE_OF(FERRY_F32), ferry_cov(q, y, x, NULL))
UNARY(box_blur, SQUARE_OF(FERRY_U8), SQUARE_OF(FERRY_U8), ferry_box_blur(q, y, x, 3, 3, NULL))
UNARY(sobel, SQUARE_OF(FERRY_U8), SQUARE_OF(FERRY_U8), ferry_sobel(q, y, x, NULL))
UNARY(noise, SQUARE_OF(FERRY_U8), SQUARE_OF(FERRY_U8),
      ferry_noise(q, y, x, FERRY_RANDOM_UNIFORM, 9, 1, NULL))

static void selection(void) {
    ferry_array x = in(LINE_OF(FERRY_U32)), y = out(LINE_OF(FERRY_U32)), kept = out(ONE(FERRY_I64));

    STEP(ferry_zero(q, y));
    STEP(ferry_select(q, y, kept, x, "x > limit", FERRY_INPUTS("limit", 50), NULL));
}

static void sort_pairs(void) {
    ferry_array keys = in(LINE_OF(FERRY_U32)), values = in(LINE_OF(FERRY_U32));
    ferry_array sorted = out(LINE_OF(FERRY_U32)), carried = out(LINE_OF(FERRY_U32));

    STEP(ferry_sort_pairs(q, sorted, carried, keys, values, NULL));
}

static void random_numbers(void) {
    ferry_array y = out(LINE_OF(FERRY_F32));

    STEP(ferry_random(q, y, FERRY_RANDOM_UNIFORM, (uint64_t)input[0], NULL));
}

static void digests(void) {
    ferry_array rows = in(SQUARE_OF(FERRY_U8));
    ferry_array of_rows = out(FERRY_U8, FERRY_SHAPE(SIDE, 16)),
                of_parts = out(FERRY_U8, FERRY_SHAPE(2, 16));
    const int offsets[] = {0, 100, LINE};

    STEP(ferry_digest_rows(q, of_rows, FERRY_MD5, rows, NULL));
    STEP(ferry_digest(q, of_parts, FERRY_MD5, ferry_view_reshape(rows, FERRY_SHAPE(LINE)),
                      FERRY_IN(offsets, 3), NULL));
}

static void trsm(void) {
    ferry_array a = in(SQUARE_OF(FERRY_F32)), b = in(SQUARE_OF(FERRY_F32));
    ferry_array x = out(SQUARE_OF(FERRY_F32));

    /* Larger systems would overflow. */
    for (int i = 0; i < SIDE && !on_device; i++)
        ((float *)a.data)[i * SIDE + i] += 100 * (float)SIDE;
    STEP(ferry_trsm(q, x, 1, a, b, NULL));
}

static void sobel_on_two_devices(void) {
    ferry_queue *other = new_queue(other_device);
    ferry_filter_options shared = FERRY_INIT(ferry_filter_options, .band_rows = SIDE / 4,
                                             .other_queues = &other, .other_queue_count = 1);
    ferry_array x = in(SQUARE_OF(FERRY_U8)), y = out(SQUARE_OF(FERRY_U8));

    STEP(ferry_sobel(q, y, x, &shared));
}

static void gemm(void) {
    ferry_array a = in(SQUARE_OF(FERRY_F32)), b = in(SQUARE_OF(FERRY_F32));
    ferry_array c = out(SQUARE_OF(FERRY_F32));

    STEP(ferry_gemm(q, c, 1, a, b, 0, NULL));
}

/* VkFFT has no kernel for so large a prime, so this goes by way of a convolution. */
static void prime_fft(void) {
    ferry_array x = in(FERRY_C64, FERRY_SHAPE(67)), y = out(FERRY_C64, FERRY_SHAPE(67));

    STEP(ferry_fft(q, y, x, NULL));
}

static void gemv(void) {
    ferry_array a = in(SQUARE_OF(FERRY_F32)), x = in(FERRY_F32, FERRY_SHAPE(SIDE));
    ferry_array y = out(FERRY_F32, FERRY_SHAPE(SIDE));

    STEP(ferry_gemv(q, y, 1, a, x, 0, NULL));
}

static void masks(void) {
    ferry_array x = in(SQUARE_OF(FERRY_U8)), mask = in(FERRY_F32, FERRY_SHAPE(3, 3));
    ferry_array y = out(SQUARE_OF(FERRY_F32)), z = out(SQUARE_OF(FERRY_F32));

    STEP(ferry_correlate(q, y, x, mask, NULL));
    STEP(ferry_convolve(q, z, x, mask, NULL));
}

/* All three have one kernel. */
static void separable_masks(void) {
    ferry_array x = in(SQUARE_OF(FERRY_U8)), side = in(FERRY_F32, FERRY_SHAPE(5));
    ferry_array y[] = {out(SQUARE_OF(FERRY_F32)), out(SQUARE_OF(FERRY_F32)),
                       out(SQUARE_OF(FERRY_F32))};

    STEP(ferry_correlate_separable(q, y[0], x, side, side, NULL));
    STEP(ferry_convolve_separable(q, y[1], x, side, side, NULL));
    STEP(ferry_gaussian_blur(q, y[2], x, 0.5, 0.5, NULL));
}

static void sobel_gradients(void) {
    ferry_filter_options bands = FERRY_INIT(ferry_filter_options, .band_rows = SIDE / 2);
    ferry_array x = in(SQUARE_OF(FERRY_U8));
    ferry_array dx = out(SQUARE_OF(FERRY_I16)), dy = out(SQUARE_OF(FERRY_I16));

    STEP(ferry_sobel_gradients(q, dx, dy, NULL, x, &bands));
}

static void video(void) {
    ferry_array frames = in(FERRY_U8, FERRY_SHAPE(2, SIDE, SIDE));
    ferry_array figures = out(FERRY_F32, FERRY_SHAPE(2, FERRY_FRAME_FIGURES));

    STEP(ferry_frame_statistics(q, figures, frames, NULL));
}

/* A large op has host arrays alone. */
static void run_op(void) {
    for (int place = SIDE > SMALL_SIDE; place < 2 && going(); place++) {
        on_device = place == 0;
        operand_count = 0;
        ((const op_detail *)current->detail)->run();
        for (struct operand *each = operands; each < operands + operand_count; each++) {
            if (!each->is_output) continue;
            if (on_device) STEP(ferry_copy(q, each->host, each->given));
            deliver(each->bytes, each->size);
        }
    }
}

#define ROW(name, op, side, needs)                                                                 \
    {                                                                                              \
        name, run_op, needs, &(const op_detail) {                                                  \
            op, side                                                                               \
        }                                                                                          \
    }
#define SMALL(op, needs) ROW("op_" #op, op, SMALL_SIDE, ALSO_WARM | (needs))

/* So large, for the limit on memory, that a GPU takes it in a few pieces. */
#define IN_PIECES(op, side)                                                                        \
    ROW("op_" #op "_in_pieces", op, side, ONLY_WARM | LIMITED | GPU_SUFFICES)

/* These are cut only if they do not fit. */
#define IN_BLOCKS(op, side)                                                                        \
    ROW("op_" #op "_in_blocks", op, side, ONLY_WARM | CRAMPED | LONG | GPU_SUFFICES)

const workflow op_workflows[] = {
    SMALL(map, 0),
    SMALL(sum, 0),
    SMALL(dot, CPU_SUFFICES),
    SMALL(min, CPU_SUFFICES),
    SMALL(max, CPU_SUFFICES),
    SMALL(argmin, CPU_SUFFICES),
    SMALL(argmax, CPU_SUFFICES),
    SMALL(count, CPU_SUFFICES),
    SMALL(reduce, CPU_SUFFICES),
    SMALL(scan, 0),
    SMALL(selection, 0),
    SMALL(sort, 0),
    SMALL(sort_pairs, CPU_SUFFICES),
    SMALL(histogram, 0),
    SMALL(histogram_range, CPU_SUFFICES),
    SMALL(transpose, 0),
    SMALL(random_numbers, 0),
    SMALL(digests, 0),
    SMALL(haar, 0),
    SMALL(wht, CPU_SUFFICES),
    SMALL(fft, 0),
    SMALL(prime_fft, CPU_SUFFICES),
    SMALL(gemm, 0),
    SMALL(gemv, 0),
    SMALL(trsm, 0),
    SMALL(cov, 0),
    SMALL(box_blur, 0),
    SMALL(masks, 0),
    SMALL(separable_masks, CPU_SUFFICES),
    SMALL(sobel, 0),
    SMALL(sobel_gradients, CPU_SUFFICES),
    SMALL(noise, CPU_SUFFICES),
    SMALL(video, 0),
    IN_PIECES(map, 128),
    IN_PIECES(sum, 192),
    IN_PIECES(scan, 160),
    IN_PIECES(selection, 160),
    IN_PIECES(histogram, 384),
    IN_BLOCKS(transpose, 160),
    IN_PIECES(random_numbers, 192),
    IN_PIECES(digests, 384),
    IN_PIECES(fft, 128),
    IN_BLOCKS(gemm, 128),
    IN_BLOCKS(gemv, 208),
    IN_PIECES(trsm, 128),
    IN_PIECES(box_blur, 320),
    IN_PIECES(video, 256),
    ROW("op_sobel_on_two_devices", sobel_on_two_devices, 32, ONLY_WARM | TWO_DEVICES),
    {0},
};
