/* The switch FERRY_CHECK. What it turns on is in base/census.h, memory/guard.h and run/inspect.h.
 */
#ifndef FY_BASE_CHECKING_H
#define FY_BASE_CHECKING_H

#include "base/error.h"

#include <stdatomic.h>

typedef enum fy_check_mode { FY_CHECK_UNREAD, FY_CHECK_OFF, FY_CHECK_ON } fy_check_mode;

extern _Atomic fy_check_mode fy_check_setting;

/* Call before making an object that needs no other. The first valid value holds for good, so all
 * objects of a process are checked or none is. */
ferry_status fy_checking_start(void);

static inline bool fy_checking(void) {
    fy_check_mode mode = atomic_load_explicit(&fy_check_setting, memory_order_relaxed);
    return __builtin_expect(mode == FY_CHECK_ON, 0);
}

#endif
