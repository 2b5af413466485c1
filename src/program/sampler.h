/* Samplers, each made once for a context, on first use. */
#ifndef FY_PROGRAM_SAMPLER_H
#define FY_PROGRAM_SAMPLER_H

#include "device/context.h"

/* For FERRY_SAMPLE_* flags. The context owns it. */
ferry_status fy_sampler_for(fy_context *context, uint64_t flags, cl_sampler *sampler);

#endif
