/* Preprocessor support for the other headers. Names that end in an underscore are not for programs
 * to use. */
#ifndef FERRY_MACROS_H
#define FERRY_MACROS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Makes a value of any struct that starts with `struct_size`. Fields left out are zero, which is
 * always the default:
 *
 *     ferry_alloc_options options = FERRY_INIT(ferry_alloc_options, .place = FERRY_PLACE_PINNED);
 *
 * In C++, start from `{}` and set `struct_size` to the struct's size. */
#define FERRY_INIT(...) FERRY_INIT_(__VA_ARGS__, )
#define FERRY_INIT_(type, ...) ((type){.struct_size = sizeof(type), __VA_ARGS__})

/* clang-format off */
#ifdef __cplusplus
#define FERRY_BEGIN_ extern "C" {
#define FERRY_END_ }
#define FERRY_LITERAL_(type) type
#define FERRY_INT64_(x) static_cast<int64_t>(x)
#else
#define FERRY_BEGIN_
#define FERRY_END_
#define FERRY_LITERAL_(type) (type)
#define FERRY_INT64_(x) (int64_t)(x)
#endif

/* FERRY_CHECKED_ is `value`, or a compile error. Standard C cannot tell a pointer from an array or
 * from a struct, so these checks need GCC's or Clang's help. */
#ifdef __GNUC__
#define FERRY_CHECKED_(condition, message, value) \
    ((void)sizeof(struct { _Static_assert(condition, message); char unused; }), (value))
#define FERRY_DECAYS_TO_POINTER_(x) (__builtin_classify_type(x) == __builtin_classify_type(""))
#define FERRY_IS_POINTER_(x) (FERRY_DECAYS_TO_POINTER_(x) && \
    __builtin_types_compatible_p(__typeof__(x), __typeof__(1 ? (x) : (x))))
#else
#define FERRY_CHECKED_(condition, message, value) (value)
#endif

/* Without this, GCC warns when an output that is not yet initialized is wrapped. */
#if defined(__GNUC__) && __GNUC__ >= 11
#define FERRY_UNREAD_(argument) __attribute__((access(none, argument)))
#else
#define FERRY_UNREAD_(argument)
#endif

#define FERRY_JOIN_(a, b) FERRY_PASTE_(a, b)
#define FERRY_PASTE_(a, b) a##b

/* The number of arguments, from 1 to 33. */
#define FERRY_COUNT_(...) FERRY_PICK_(__VA_ARGS__, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, \
    21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define FERRY_PICK_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, \
    a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, n, ...) n

/* f(a), f(b), ... for 1 to 33 arguments. */
#define FERRY_EACH_(f, ...) \
    FERRY_JOIN_(FERRY_JOIN_(FERRY_EACH, FERRY_COUNT_(__VA_ARGS__)), _)(f, __VA_ARGS__)
#define FERRY_EACH1_(f, a) f(a)
#define FERRY_EACH2_(f, a, ...) f(a), FERRY_EACH1_(f, __VA_ARGS__)
#define FERRY_EACH3_(f, a, ...) f(a), FERRY_EACH2_(f, __VA_ARGS__)
#define FERRY_EACH4_(f, a, ...) f(a), FERRY_EACH3_(f, __VA_ARGS__)
#define FERRY_EACH5_(f, a, ...) f(a), FERRY_EACH4_(f, __VA_ARGS__)
#define FERRY_EACH6_(f, a, ...) f(a), FERRY_EACH5_(f, __VA_ARGS__)
#define FERRY_EACH7_(f, a, ...) f(a), FERRY_EACH6_(f, __VA_ARGS__)
#define FERRY_EACH8_(f, a, ...) f(a), FERRY_EACH7_(f, __VA_ARGS__)
#define FERRY_EACH9_(f, a, ...) f(a), FERRY_EACH8_(f, __VA_ARGS__)
#define FERRY_EACH10_(f, a, ...) f(a), FERRY_EACH9_(f, __VA_ARGS__)
#define FERRY_EACH11_(f, a, ...) f(a), FERRY_EACH10_(f, __VA_ARGS__)
#define FERRY_EACH12_(f, a, ...) f(a), FERRY_EACH11_(f, __VA_ARGS__)
#define FERRY_EACH13_(f, a, ...) f(a), FERRY_EACH12_(f, __VA_ARGS__)
#define FERRY_EACH14_(f, a, ...) f(a), FERRY_EACH13_(f, __VA_ARGS__)
#define FERRY_EACH15_(f, a, ...) f(a), FERRY_EACH14_(f, __VA_ARGS__)
#define FERRY_EACH16_(f, a, ...) f(a), FERRY_EACH15_(f, __VA_ARGS__)
#define FERRY_EACH17_(f, a, ...) f(a), FERRY_EACH16_(f, __VA_ARGS__)
#define FERRY_EACH18_(f, a, ...) f(a), FERRY_EACH17_(f, __VA_ARGS__)
#define FERRY_EACH19_(f, a, ...) f(a), FERRY_EACH18_(f, __VA_ARGS__)
#define FERRY_EACH20_(f, a, ...) f(a), FERRY_EACH19_(f, __VA_ARGS__)
#define FERRY_EACH21_(f, a, ...) f(a), FERRY_EACH20_(f, __VA_ARGS__)
#define FERRY_EACH22_(f, a, ...) f(a), FERRY_EACH21_(f, __VA_ARGS__)
#define FERRY_EACH23_(f, a, ...) f(a), FERRY_EACH22_(f, __VA_ARGS__)
#define FERRY_EACH24_(f, a, ...) f(a), FERRY_EACH23_(f, __VA_ARGS__)
#define FERRY_EACH25_(f, a, ...) f(a), FERRY_EACH24_(f, __VA_ARGS__)
#define FERRY_EACH26_(f, a, ...) f(a), FERRY_EACH25_(f, __VA_ARGS__)
#define FERRY_EACH27_(f, a, ...) f(a), FERRY_EACH26_(f, __VA_ARGS__)
#define FERRY_EACH28_(f, a, ...) f(a), FERRY_EACH27_(f, __VA_ARGS__)
#define FERRY_EACH29_(f, a, ...) f(a), FERRY_EACH28_(f, __VA_ARGS__)
#define FERRY_EACH30_(f, a, ...) f(a), FERRY_EACH29_(f, __VA_ARGS__)
#define FERRY_EACH31_(f, a, ...) f(a), FERRY_EACH30_(f, __VA_ARGS__)
#define FERRY_EACH32_(f, a, ...) f(a), FERRY_EACH31_(f, __VA_ARGS__)
#define FERRY_EACH33_(f, a, ...) f(a), FERRY_EACH32_(f, __VA_ARGS__)
/* clang-format on */

#endif
