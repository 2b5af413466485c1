/* What the launches of filters' kernels share. */
#ifndef FY_OPS_FILTER_LAUNCH_H
#define FY_OPS_FILTER_LAUNCH_H

#include "ops/core/job.h"
#include "ops/filter/filter.h"

/* Every filter's program starts with this. */
extern const fy_embedded fy_filter_band_cl;

/* Begins a job, with the defines that filter_band.cl needs, and the arguments that BAND declares.
 */
void fy_band_job(fy_job *job, fy_op *op, const fy_embedded *const *files, int64_t group,
                 const fy_band *band);

/* Adds what a kernel of Sobel's takes last: the kinds of result, and the outputs after the first.
 */
void fy_sobel_job(fy_job *job, const fy_band *band);

/* Queues the job's one kernel, and ends the job. */
ferry_status fy_band_launch(fy_job *job, const char *kernel, int64_t groups);

/* Whether every row of the band's images starts at a multiple of so many of their elements, and the
 * device takes vectors there. */
bool fy_band_is_aligned(const fy_op *op, const fy_band *band, int64_t elements);

#endif
