/* The text that VkFFT writes for the FFT's passes. Nothing is compiled, so every length is cheap.
 */
#include "base/checked.h"
#include "ops/fft/shape.h"
#include "support.h"

static ferry_status reword(const char *source) {
    fy_text text = {0};

    ferry_status status = fy_vkfft_reword(&text, source);
    fy_text_free(&text);
    return status;
}

#define COPY "outputs[inoutID] = inputs[inoutID];"
#define REFUSED(source, ...) FAILS(reword(source), FERRY_ERROR_UNSUPPORTED, "VkFFT", __VA_ARGS__)

CASE(text_that_would_mean_something_else_is_refused) {
    OK(reword("__kernel {" COPY "}"));
    REFUSED("", "without a kernel");
    REFUSED("__kernel {" COPY, "without a kernel");
    REFUSED("__kernel { z = inputs[inoutID]; }", "without `outputs[inoutID] =`");
    REFUSED("__kernel { outputs[inoutID] = z; }", "without `inputs[inoutID]`");
    REFUSED("__kernel { i = get_local_size(0);" COPY "}", "`get_local_size(0)`");
    REFUSED("__kernel {" COPY "a = native_recip(a); }", "`native_recip(a)`");
    REFUSED("__kernel { if (i) return;" COPY "}", "`return`");
    REFUSED("__kernel {" COPY "outputs[inoutID].y = 0; }", "`outputs[inoutID].y = 0`");
    REFUSED("__kernel {" COPY "z = inputs[i]; }", "`inputs[i]`");
}

static void expect_kernel(fy_vkfft_request request) {
    fy_vkfft_kernel kernel;

    OK(fy_vkfft_write(&request, &kernel));
    OK(reword(kernel.source.data));
    assert_in_range(kernel.items[0] * kernel.items[1], 1, request.most_items);

    /* Among columns, fft_pass.cl takes a work-item's line from its first id. */
    if (request.columns) {
        assert_int_equal(kernel.lines, request.columns);
        assert_int_equal(kernel.items[0], request.columns);
    }
    fy_text_free(&kernel.source);
    fy_text_free(&kernel.table);
}

CASE(every_length_that_fits_has_a_kernel) {
    fy_fft_limits limits = {.aimed_items = 128,
                            .usual_items = 512,
                            .most_items = 1024,
                            .local_bytes = 72 * FY_KIB,
                            .coalesced_bytes = 64};

    for (int turn = 0; turn < 2; turn++) {
        limits.is_double = limits.has_table = turn;
        limits.point_bytes = turn ? 16 : 8;
        for (int64_t length = 2; length <= FY_VKFFT_PITCH; length++) {
            if (!fy_fft_is_smooth(length)) continue;
            if (fy_fft_fits(&limits, length, 1)) expect_kernel(fy_fft_rows(&limits, length));
            if (fy_fft_fits(&limits, length, 2))
                expect_kernel(fy_fft_columns(&limits, length, false));
        }
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {TEST(text_that_would_mean_something_else_is_refused),
                                       TEST(every_length_that_fits_has_a_kernel)};

    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
