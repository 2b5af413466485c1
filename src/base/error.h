/* The calling thread's error message. */
#ifndef FY_BASE_ERROR_H
#define FY_BASE_ERROR_H

#include <ferry/status.h>

/* To MinGW, `printf` means Microsoft's formats. _GNU_SOURCE gives Ferry the standard ones there. */
#if defined(__MINGW32__) && !defined(__clang__)
#define FY_PRINTF(at) __attribute__((format(gnu_printf, at, (at) + 1)))
#else
#define FY_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#endif

/* Replaces the message. The old one may be among the arguments. */
void fy_set_message(const char *format, ...) FY_PRINTF(1);

/* Puts "prefix: " before the message. */
void fy_prefix_message(const char *format, ...) FY_PRINTF(1);

static inline void fy_clear_message(void) {
    fy_set_message("%s", "");
}

/* Sets the message and yields the status. */
#define fy_fail(status, ...) (fy_set_message(__VA_ARGS__), (ferry_status)(status))

#define fy_invalid(...) fy_fail(FERRY_ERROR_INVALID, __VA_ARGS__)

#define fy_no_host_memory() fy_fail(FERRY_ERROR_MEMORY, "the host is out of memory")

/* Refuses a NULL argument by its name. */
#define fy_require(pointer) ((pointer) ? FERRY_OK : fy_invalid("`%s` is NULL", #pointer))

/* Yields the status, having said where a failure happened. */
static inline ferry_status fy_within(ferry_status status, const char *where) {
    if (status) fy_prefix_message("%s", where);
    return status;
}

#endif
