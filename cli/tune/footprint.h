/* Tells whether two runs gave the device the same work, so that the tuner need not time a knob that
 * means nothing to a device or a case. */
#ifndef CLI_TUNE_FOOTPRINT_H
#define CLI_TUNE_FOOTPRINT_H

#include "bench/ops/stock.h"

/* Runs a trial, and gives a hash of the kernels that it launched, their ranges, and the arguments
 * that it set; or 0 if it launched none. Ferry sets only the arguments that have changed, so
 * compare runs that follow the same run. */
ferry_status footprint_take(const trial *ready, uint64_t *footprint);

#endif
