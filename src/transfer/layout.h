/* The plainest way to walk two arrays of one shape side by side. */
#ifndef FY_TRANSFER_LAYOUT_H
#define FY_TRANSFER_LAYOUT_H

#include <ferry/array.h>

typedef enum fy_side { FY_TO, FY_FROM } fy_side;

/* Axes of length 1 are gone, axes that continue each other on both sides are one, and the bytes
 * that are contiguous on both sides are a run. So a contiguous copy has no axes at all. */
typedef struct fy_layout {
    int ndim;
    int64_t run;
    int64_t bytes;
    int64_t shape[FERRY_MAX_DIMS]; /* the fastest axis first */
    int64_t strides[2][FERRY_MAX_DIMS];
    int64_t start[2]; /* from each array's first element to where the walk starts */
} fy_layout;

/* The walk goes through the `lead` side from its lowest address up. The arrays are not empty. */
fy_layout fy_layout_of(const ferry_array *to, const ferry_array *from, fy_side lead);

/* The same walk, with one side's bytes laid end to end from its start. */
fy_layout fy_layout_packed(const fy_layout *layout, fy_side side);

/* Whether two arrays of one shape have their elements at the same distances from the first. */
bool fy_same_strides(const ferry_array *a, const ferry_array *b);

/* Copies `size` bytes of the walk from byte `begin` on, in host memory. `to` and `from` are the
 * first elements. With `stream`, long runs bypass the processor's caches. */
void fy_layout_copy(const fy_layout *layout, char *to, const char *from, int64_t begin,
                    int64_t size, bool stream);

#endif
