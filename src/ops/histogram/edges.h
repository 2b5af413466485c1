/* Turns even bins into thresholds that kernels compare as integers; see histogram_bins.cl. */
#ifndef FY_OPS_HISTOGRAM_EDGES_H
#define FY_OPS_HISTOGRAM_EDGES_H

#include "ops/core/op.h"

/* Up to here a float holds every bin's number. */
enum { FY_MOST_BINS = 1 << 24 };

typedef struct fy_binning {
    uint64_t first;         /* the lowest key that is counted */
    uint64_t span;          /* from there to the highest */
    uint64_t flip;          /* an element's bits XOR this are its key */
    uint64_t negative_flip; /* the same where its top bit is set */

    /* A bin is about distance * scale + offset. The distance is value * shrink - origin, with these
     * two as bits of the elements' type, or else key - first. */
    uint64_t origin;
    uint64_t shrink;
    float scale;
    float offset;

    uint32_t bins; /* up to the one with the highest key; 0 if no value is in the range */
    uint32_t padding;
} fy_binning;

/* The unsigned type that holds a type's keys. */
static inline ferry_type fy_key_type(ferry_type type) {
    return fy_type_bytes(type) == 8 ? FERRY_U64 : FERRY_U32;
}

/* Whether distances are taken between values, and not between keys. */
static inline bool fy_guesses_from_value(const fy_device *device, ferry_type type) {
    return type == FERRY_F32 || (type == FERRY_F64 && device->about.has_f64);
}

/* `starts` has room for bins + 1 keys. It gets each bin's lowest, less `first`, and then one past
 * the highest. */
fy_binning fy_plan_bins(const fy_device *device, ferry_type type, double low, double high,
                        int64_t bins, void *starts);

#endif
