/* Whole arrays in host memory, without a device. */
#ifndef CLI_HOST_H
#define CLI_HOST_H

#include "element.h"

/* Zeros in C order, which take no memory until they are written, aligned for any device. `what`
 * starts the message of a failure. Free `*memory` afterwards. */
cli_result host_allocate(const char *what, ferry_type type, ferry_shape shape, void **memory,
                         ferry_array *array);

bool host_is_in_c_order(ferry_array array);

/* An element that did not fit its new type. */
typedef struct host_misfit {
    element_text value;
    char position[24 * FERRY_MAX_DIMS]; /* as "[3, 0]" */
} host_misfit;

/* Copies every element into an array in C order, by element_store() if the types differ. False if
 * one did not fit; `misfit`, unless it is NULL, then has the first, and the copy stops there. */
bool host_convert(ferry_array to, ferry_array from, bool clips, host_misfit *misfit);

#endif
