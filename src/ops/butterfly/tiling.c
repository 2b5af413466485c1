#include "ops/butterfly/tiling.h"

enum { TILE_KIB, MOST_KIB, SEGMENT_BYTES, VECTORS };

static const fy_preset haar_presets[] = {
    {"default", {{16, 32, 128, 4}}},
    {"kind cpu", {{32, 256, 1024, 4}}},
    {"vendor nvidia", {{16, 64, 128, 4}}},
    {0},
};

const fy_op_family fy_haar_family = {
    "haar",
    {{"tile_kib", {1, 4, 8, 16, 32, 64}},
     {"most_kib", {16, 32, 64, 128, 256}},
     {"segment_bytes", {32, 64, 128, 256, 1024}},
     {"vectors", {2, 4, 8}}},
    haar_presets,
};

static const fy_preset wht_presets[] = {
    {"default", {{16, 32, 128, 8}}},
    {"kind cpu", {{16, 256, 1024, 8}}},
    {"vendor nvidia", {{16, 64, 64, 8}}},
    {0},
};

const fy_op_family fy_wht_family = {
    "wht",
    {{"tile_kib", {1, 4, 8, 16, 32, 64}},
     {"most_kib", {16, 32, 64, 128, 256}},
     {"segment_bytes", {32, 64, 128, 256, 1024}},
     {"vectors", {4, 8, 16}}},
    wht_presets,
};

static int bits_within(int64_t bytes, ferry_type type) {
    return fy_bits_for(bytes / fy_type_bytes(type) + 1) - 1;
}

fy_tiling fy_tiling_for(const fy_device *device, const fy_op_family *family, ferry_type type,
                        int64_t room) {
    fy_tuning tuning = fy_tuning_for(device, family);
    int64_t usual = tuning.values[TILE_KIB] * FY_KIB;
    int64_t most = fy_max(usual, tuning.values[MOST_KIB] * FY_KIB);
    fy_tiling tiling = {
        bits_within(fy_min(usual, room), type), bits_within(fy_min(most, room), type),
        bits_within(tuning.values[SEGMENT_BYTES], type), fy_bits_for(tuning.values[VECTORS])};

    /* Every tile has room for 16 positions. */
    tiling.segment_bits = (int)fy_min(tiling.segment_bits, tiling.usual_bits - 4);
    return tiling;
}

/* The last strip of columns may be nearly empty, so strips beyond four segments stay an eighth of
 * the whole. */
int fy_tiling_columns(const fy_tiling *tiling, int64_t columns, int free_bits) {
    int all = fy_bits_for(columns);
    return (int)fy_min(fy_min(all, free_bits), fy_max(tiling->segment_bits + 2, all - 3));
}

bool fy_slabs_have_vectors(const fy_operand *slabs, int64_t width) {
    const ferry_array *array = &slabs->array;
    int64_t bytes = width * fy_type_bytes(array->type);
    int fastest = array->shape[FY_COLUMNS] > 1 ? FY_COLUMNS : FY_POSITIONS;

    for (int axis = 0; axis < fastest; axis++) {
        if (array->shape[axis] > 1 && array->strides[axis] % bytes) return false;
    }
    return fy_is_aligned(slabs, bytes) && array->shape[fastest] % width == 0;
}

void fy_job_slabs(fy_job *job, const fy_operand *slabs) {
    int64_t size = fy_type_bytes(slabs->array.type);

    fy_job_array(job, slabs);
    fy_job_long(job, slabs->array.strides[FY_SLABS] / size);
    fy_job_long(job, slabs->array.strides[FY_POSITIONS] / size);
}

void fy_job_bits(fy_job *job, int bits) {
    int32_t value = bits;
    fy_job_value(job, &value, sizeof value);
}
