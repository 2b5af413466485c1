#include "transfer/crossing.h"

#include "transfer/host_copy.h"
#include "transfer/staging.h"

/* Where routes overtake each other, as measured by `ferry bench transfer`. */
#define LARGEST_BOUNCED_UPLOAD (64 * FY_KIB)
#define LARGEST_BOUNCED_DOWNLOAD (512 * FY_KIB)
#define SMALLEST_STAGED FY_BOUNCE_SIZE
#define SMALLEST_MAPPED (4 * FY_MIB)

static ferry_status enqueue(const fy_crossing *crossing, cl_bool blocking, char *memory,
                            int64_t begin, int64_t size, cl_event *event) {
    cl_command_queue queue = crossing->timeline->handle;
    size_t offset = (size_t)(crossing->offset + begin);

    if (crossing->upload)
        return FY_CALL(EnqueueWriteBuffer, queue, crossing->buffer, blocking, offset, (size_t)size,
                       memory, 0, NULL, event);
    return FY_CALL(EnqueueReadBuffer, queue, crossing->buffer, blocking, offset, (size_t)size,
                   memory, 0, NULL, event);
}

ferry_status fy_crossing_enqueue(const fy_crossing *crossing, char *memory, int64_t begin,
                                 int64_t size, cl_event *event) {
    return enqueue(crossing, CL_FALSE, memory, begin, size, event);
}

void fy_crossing_copy(const fy_crossing *crossing, char *memory, int64_t begin, int64_t size,
                      bool stream) {
    fy_layout layout = crossing->layout;

    layout.start[fy_device_side(crossing)] = -begin;
    if (crossing->upload) fy_layout_copy(&layout, memory, crossing->host, begin, size, stream);
    else fy_layout_copy(&layout, crossing->host, memory, begin, size, stream);
}

/* Of a contiguous crossing. */
static char *host_start(const fy_crossing *crossing) {
    return crossing->host + crossing->layout.start[crossing->upload ? FY_FROM : FY_TO];
}

static ferry_status transfer_and_wait(const fy_crossing *crossing, char *memory) {
    fy_point point = fy_timeline_point(crossing->timeline);
    cl_event done = NULL;

    ferry_status status = fy_crossing_enqueue(crossing, memory, 0, crossing->layout.bytes, &done);
    return status ? status : fy_timeline_wait_for(crossing->timeline, point, done);
}

static ferry_status submit_pinned(const fy_crossing *crossing) {
    ferry_status status =
        fy_crossing_enqueue(crossing, host_start(crossing), 0, crossing->layout.bytes, NULL);
    return status ? status : fy_timeline_submitted(crossing->timeline);
}

/* The driver's own route, for ordinary memory. A GPU's driver is fastest with a blocking call,
 * which would spin until the queue's earlier work is done, so that is waited for first. */
static ferry_status direct(const fy_crossing *crossing) {
    fy_timeline *timeline = crossing->timeline;
    const fy_quirks *quirks = &timeline->device->quirks;
    if (!quirks->waits_spin) return transfer_and_wait(crossing, host_start(crossing));

    ferry_status status = fy_timeline_wait(timeline);
    if (!status)
        status = enqueue(crossing, CL_TRUE, host_start(crossing), 0, crossing->layout.bytes, NULL);
    if (status || !crossing->upload || quirks->writes_complete) return status;
    return FY_CALL(Finish, timeline->handle);
}

/* Through one pinned buffer, so the transfer can be queued behind earlier work at once. */
static ferry_status bounce(const fy_crossing *crossing, fy_depot *depot) {
    int64_t bytes = crossing->layout.bytes;
    fy_stage stage;

    ferry_status status = fy_depot_lend(depot, FY_BOUNCE, &stage);
    if (status) return status;
    if (crossing->upload) fy_crossing_copy(crossing, stage.memory, 0, bytes, false);
    status = transfer_and_wait(crossing, stage.memory);
    if (!status && !crossing->upload) fy_crossing_copy(crossing, stage.memory, 0, bytes, false);
    fy_depot_return(stage);
    return status;
}

/* A CPU device's buffer is host memory, so Ferry's threads can copy straight into it. */
static ferry_status mapped(const fy_crossing *crossing, fy_depot *depot) {
    fy_timeline *timeline = crossing->timeline;
    fy_layout layout = crossing->layout;
    cl_int error = CL_SUCCESS;

    ferry_status status = fy_timeline_wait(timeline);
    if (status) return status;
    char *memory = fy_cl.EnqueueMapBuffer(
        timeline->handle, crossing->buffer, CL_TRUE,
        crossing->upload ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, (size_t)crossing->offset,
        (size_t)layout.bytes, 0, NULL, NULL, &error);
    if (error) return fy_check(error, "clEnqueueMapBuffer");

    layout.start[fy_device_side(crossing)] = 0;
    if (crossing->upload) fy_host_copy(fy_depot_team(depot), &layout, memory, crossing->host);
    else fy_host_copy(fy_depot_team(depot), &layout, crossing->host, memory);
    status = FY_SUBMIT(timeline, EnqueueUnmapMemObject, crossing->buffer, memory, 0, NULL, NULL);
    return status ? status : fy_timeline_wait(timeline);
}

ferry_status fy_cross(ferry_queue *queue, const fy_crossing *crossing, bool pinned) {
    bool contiguous = crossing->layout.ndim == 0;
    int64_t bytes = crossing->layout.bytes;
    fy_depot *depot = NULL;

    if (pinned && contiguous) return submit_pinned(crossing);
    ferry_status status = fy_depot_of(queue->context, &depot);
    if (status) return status;

    /* The driver's own staging is as good as one thread of Ferry's. */
    bool helped = fy_team_size(fy_depot_team(depot)) > 1;
    if (fy_is_host(queue->context->device))
        return contiguous && (bytes < SMALLEST_MAPPED || !helped) ? direct(crossing)
                                                                  : mapped(crossing, depot);
    if (bytes >= SMALLEST_STAGED && (helped || !contiguous))
        return fy_stage_through(crossing, depot);
    if (!contiguous) return bounce(crossing, depot);

    /* A small upload gains from bouncing only where it can queue behind earlier work. */
    bool gains = crossing->upload
                     ? bytes <= LARGEST_BOUNCED_UPLOAD && !fy_timeline_idle(crossing->timeline)
                     : bytes <= LARGEST_BOUNCED_DOWNLOAD;
    return gains ? bounce(crossing, depot) : direct(crossing);
}
