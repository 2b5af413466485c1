/* Under FERRY_CHECK, the objects that the program has yet to release. Those that are left at exit
 * are listed on standard error. Each is described when it is made, so the list touches no object.
 */
#ifndef FY_BASE_CENSUS_H
#define FY_BASE_CENSUS_H

#include "base/checking.h"

/* What an object is known by. */
typedef enum fy_census_key {
    FY_BY_ADDRESS,
    FY_BY_HANDLE,
} fy_census_key;

/* If memory runs out, the object is only missing from the list. */
void fy_census_add(fy_census_key by, uint64_t key, const char *format, ...) FY_PRINTF(3);

/* Ignores an object that was never added, as Ferry's own events are not. */
void fy_census_remove(fy_census_key by, uint64_t key);

/* The description is a format and its arguments, which are evaluated only under FERRY_CHECK. */
#define FY_CENSUS_ENTER(object, ...)                                                               \
    (fy_checking() ? fy_census_add(FY_BY_ADDRESS, (uintptr_t)(object), __VA_ARGS__) : (void)0)

static inline void fy_census_leave(const void *object) {
    if (fy_checking()) fy_census_remove(FY_BY_ADDRESS, (uintptr_t)object);
}

#endif
