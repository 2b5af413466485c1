/* The families that tuning files and `ferry tune` know. */
#include "ops/tuning/tuning.h"

extern const fy_op_family fy_map_family;
extern const fy_op_family fy_reduce_family;
extern const fy_op_family fy_scan_family;
extern const fy_op_family fy_sort_family;
extern const fy_op_family fy_histogram_family;
extern const fy_op_family fy_transpose_family;
extern const fy_op_family fy_random_family;
extern const fy_op_family fy_digest_family;
extern const fy_op_family fy_gemm_family;
extern const fy_op_family fy_gemv_family;
extern const fy_op_family fy_trsm_family;
extern const fy_op_family fy_fft_family;
extern const fy_op_family fy_haar_family;
extern const fy_op_family fy_wht_family;
extern const fy_op_family fy_video_family;
extern const fy_op_family fy_filter_family;

const fy_op_family *const fy_op_families[] = {
    &fy_map_family,
    &fy_reduce_family,
    &fy_scan_family,
    &fy_sort_family,
    &fy_histogram_family,
    &fy_transpose_family,
    &fy_random_family,
    &fy_digest_family,
    &fy_gemm_family,
    &fy_gemv_family,
    &fy_trsm_family,
    &fy_fft_family,
    &fy_haar_family,
    &fy_wht_family,
    &fy_video_family,
    &fy_filter_family,
    NULL,
};
