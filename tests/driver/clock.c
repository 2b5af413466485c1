/* A device's clock that disagrees with itself: every other command claims to have been queued
 * earlier than it was. */
#include "state.h"

#include <stdatomic.h>
#include <string.h>

enum { JITTER_NANOSECONDS = 2000000 };

static fy_table inner;

static cl_int read_clock(cl_event event, FY_INFO_PARAMETERS) {
    static atomic_uint readings;

    cl_int error = inner.GetEventProfilingInfo(event, FY_INFO_ARGUMENTS);
    if (!error && value && what == CL_PROFILING_COMMAND_QUEUED &&
        !strcmp(disguise_setting("clock").text, "jitter"))
        *(cl_ulong *)value -= (cl_ulong)(readings++ % 2) * JITTER_NANOSECONDS;
    return error;
}

void clock_start(fy_table *table) {
    inner = *table;
    table->GetEventProfilingInfo = read_clock;
}
