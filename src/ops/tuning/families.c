/* The families that tuning files and `ferry tune` know. */
#include "ops/tuning/tuning.h"

const fy_op_family *const fy_op_families[] = {
    NULL,
};
