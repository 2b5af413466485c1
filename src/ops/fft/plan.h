/* A plan: the program of one pass, with its table of twiddle factors. A context keeps the latest.
 */
#ifndef FY_OPS_FFT_PLAN_H
#define FY_OPS_FFT_PLAN_H

#include "base/shelf.h"
#include "ops/core/job.h"
#include "ops/fft/vkfft.h"

/* A line's own axis, those of the batch, and the two factors of its length around the pass's. */
enum { FY_FFT_MOST_AXES = FERRY_MAX_DIMS + 2 };

/* How an array holds the complex points that a transform reads or writes. */
typedef enum fy_fft_form {
    FY_FFT_COMPLEX,
    FY_FFT_REAL,      /* their real parts */
    FY_FFT_HERMITIAN, /* their first half, of which the rest is the conjugate mirror image */
    /* The points are the spectrum of reals taken two by two as complex numbers. The array has the
     * reals' own spectrum, which is one longer. */
    FY_FFT_HALVED,
    FY_FFT_MIRRORED /* for a pass that turns a complex array into a halved one, in place */
} fy_fft_form;

/* It is compared as bytes. The length may also be 1, for a pass that only loads and stores. */
typedef struct fy_fft_key {
    fy_vkfft_request body;
    int32_t from_form, to_form;
    int32_t from_weights, to_weights;
    int32_t to_is_short;
    int32_t twiddles;
    int32_t has_no_gaps;
    int32_t registers; /* as the knob */
} fy_fft_key;

typedef struct fy_fft_plan {
    fy_shelved shelved;
    fy_fft_key key;
    fy_builtin *program; /* NULL if it took more local memory than is reported, and was refused */
    cl_mem table;
    int64_t lines;
    int64_t group;
} fy_fft_plan;

/* Finds or makes a plan, and holds it until its release. Queued work needs no hold. */
ferry_status fy_fft_plan_take(fy_op *op, const fy_fft_key *key, fy_fft_plan **plan);
void fy_fft_plan_release(fy_fft_plan *plan);

/* Fills in a plan from its key, and undoes that. */
ferry_status fy_fft_plan_build(fy_op *op, fy_fft_plan *plan);
void fy_fft_plan_destroy(fy_fft_plan *plan);

/* Defines what fft_roots.cl needs. */
void fy_fft_job_types(fy_job *job, bool is_double, bool has_native_roots);

extern const fy_embedded fy_fft_roots_cl;

#endif
