/* f32 division and square roots in expressions. Only the library's inside knows whether a device
 * offers to round them correctly. */
#include "internal.h"
#include "support.h"

#include <math.h>

enum { COUNT = 4099 };

static float x[COUNT], y[COUNT], wanted[COUNT];

static void expect(const char *text) {
    static float found[COUNT];

    OK(ferry_map(q, FERRY_OUT(found, COUNT), text,
                 FERRY_INPUTS("x, y", FERRY_IN(x, COUNT), FERRY_IN(y, COUNT)), NULL));
    for (int i = 0; i < COUNT; i++) {
        if (found[i] != wanted[i])
            fail_msg("%s of %a and %a is %a, not %a", text, x[i], y[i], found[i], wanted[i]);
    }
}

CASE(division_and_square_roots_are_correctly_rounded) {
    if (!q->context->device->divides_exactly) skip();
    for (int i = 0; i < COUNT; i++) {
        x[i] = (float)exp(40 * sin(i));
        y[i] = (float)exp(40 * cos(3 * i));
    }

    for (int i = 0; i < COUNT; i++)
        wanted[i] = i % 3 == 0 ? x[i] / y[i] : i % 3 == 1 ? x[i] / 3 : sqrtf(x[i]);
    expect("i % 3 == 0 ? x / y : i % 3 == 1 ? x / 3 : sqrt(x)");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {TEST(division_and_square_roots_are_correctly_rounded)};

    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
