#include "transfer/crossing.h"

#include "transfer/host_copy.h"
#include "transfer/mapping.h"
#include "transfer/rectangle.h"
#include "transfer/staging.h"

/* Where routes overtake each other, as measured by `ferry bench transfer`. */
#define LARGEST_BOUNCED_UPLOAD (64 * FY_KIB)
#define LARGEST_BOUNCED_DOWNLOAD (512 * FY_KIB)
#define SMALLEST_STAGED FY_BOUNCE_SIZE
#define SMALLEST_MAPPED (4 * FY_MIB)

static fy_side device_side(const fy_crossing *crossing) {
    return crossing->upload ? FY_TO : FY_FROM;
}

static fy_side host_side(const fy_crossing *crossing) {
    return crossing->upload ? FY_FROM : FY_TO;
}

void fy_crossing_plan(const ferry_queue *queue, const fy_operand *to, const fy_operand *from,
                      fy_crossing *crossing) {
    const fy_operand *device = fy_on_device(to) ? to : from;

    crossing->timeline = queue->timeline;
    crossing->upload = device == to;
    crossing->layout = fy_layout_of(&to->array, &from->array, device_side(crossing));
    crossing->device = crossing->layout.ndim ? fy_layout_of(&device->array, &device->array, FY_TO)
                                             : crossing->layout;
    crossing->host = (device == to ? from : to)->array.data;
    crossing->buffer = device;
    crossing->name = fy_name_of_copy(to, from);
    crossing->from_staging = (to->array.state | from->array.state) & FY_STAGING;
    crossing->offset = device->array.offset + crossing->layout.start[device_side(crossing)];
}

static bool reaches_rectangle(const fy_crossing *crossing, const fy_layout *layout, fy_side side) {
    int64_t end = crossing->buffer->array.offset + crossing->buffer->extent.high;

    return !layout->ndim || (fy_layout_is_rectangle(layout, side) &&
                             end / layout->strides[side][0] <= FY_MOST_ORIGIN_ROWS);
}

bool fy_crossing_is_direct(const fy_crossing *crossing) {
    return reaches_rectangle(crossing, &crossing->layout, device_side(crossing)) &&
           fy_layout_is_rectangle(&crossing->layout, host_side(crossing));
}

bool fy_can_cross(const fy_crossing *crossing) {
    if (fy_is_host(crossing->timeline->device))
        return crossing->device.ndim == 0 || fy_crossing_is_direct(crossing);
    return reaches_rectangle(crossing, &crossing->device, FY_TO);
}

static fy_commands commands_for(const fy_crossing *crossing, int64_t bytes, cl_event *done) {
    return (fy_commands){
        .timeline = crossing->timeline,
        .buffer = fy_buffer_of(crossing->buffer),
        .buffer_size = crossing->buffer->block->storage.size,
        .upload = crossing->upload,
        .done = done,
        .left = bytes,
    };
}

/* Of a direct crossing. */
static fy_rectangle whole_rectangle(const fy_crossing *crossing) {
    const fy_layout *layout = &crossing->layout;
    fy_rectangle whole = {
        .offset = crossing->offset,
        .host = crossing->host + layout->start[host_side(crossing)],
        .width = layout->run,
        .counts = {1, 1},
    };

    for (int i = 0; i < 2 && i < layout->ndim; i++) {
        whole.counts[i] = layout->shape[i];
        whole.pitches[i] = layout->strides[device_side(crossing)][i];
        whole.host_pitches[i] = layout->strides[host_side(crossing)][i];
    }
    return whole;
}

/* The most that one rectangle can take of the walk's bytes from `begin` on: part of a row, rows of
 * one slice, or slices. */
static fy_rectangle next_rectangle(const fy_crossing *crossing, int64_t begin, int64_t size) {
    const fy_layout *device = &crossing->device;
    const int64_t *pitches = device->strides[FY_TO];
    int64_t rows = device->ndim ? device->shape[0] : 1;
    int64_t inside = begin % device->run;
    int64_t row = begin / device->run;
    fy_rectangle next = {
        .offset = crossing->offset + row / rows * pitches[1] + row % rows * pitches[0] + inside,
        .width = fy_min(device->run - inside, size),
        .counts = {1, 1},
        .pitches = {pitches[0], pitches[1]},
        .host_pitches = {device->run, device->run * rows},
    };

    if (next.width == device->run) next.counts[0] = fy_min(rows - row % rows, size / device->run);
    if (next.width == device->run && next.counts[0] == rows)
        next.counts[1] = size / (device->run * rows);
    return next;
}

/* Part of a failed transfer may have been queued, and the caller is about to reuse its memory. */
static ferry_status abandon(const fy_crossing *crossing, ferry_status status) {
    if (status) fy_cl.Finish(crossing->timeline->handle);
    return status;
}

ferry_status fy_crossing_enqueue(const fy_crossing *crossing, char *memory, int64_t begin,
                                 int64_t size, cl_event *event) {
    fy_commands commands = commands_for(crossing, size, event);
    ferry_status status = FERRY_OK;

    while (commands.left && !status) {
        int64_t done = size - commands.left;
        fy_rectangle next = next_rectangle(crossing, begin + done, commands.left);
        next.host = memory + done;
        status = fy_rectangle_enqueue(&commands, next);
    }
    return abandon(crossing, status);
}

void fy_crossing_copy(const fy_crossing *crossing, char *memory, int64_t begin, int64_t size,
                      bool stream) {
    fy_layout layout = fy_layout_packed(&crossing->layout, device_side(crossing));

    layout.start[device_side(crossing)] = -begin;
    if (crossing->upload) fy_layout_copy(&layout, memory, crossing->host, begin, size, stream);
    else fy_layout_copy(&layout, crossing->host, memory, begin, size, stream);
}

ferry_status fy_crossing_submit(const fy_crossing *crossing, cl_event after, cl_event *done) {
    fy_commands commands = commands_for(crossing, crossing->layout.bytes, done);
    FY_SUBJECT(subject);

    if (fy_tracing()) {
        subject.activity = crossing->upload ? FERRY_ACTIVITY_UPLOAD : FERRY_ACTIVITY_DOWNLOAD;
        subject.name = crossing->name;
        subject.bytes = (uint64_t)crossing->layout.bytes;
        fy_subject_begin(&subject);
        fy_subject_route(crossing->from_staging ? "staged" : "pinned");
    }
    commands.after = after;
    ferry_status status = fy_rectangle_enqueue(&commands, whole_rectangle(crossing));
    if (!status) return fy_timeline_submitted(crossing->timeline);
    atomic_fetch_add(&crossing->timeline->submitted, 1);
    return status;
}

/* The driver's own route, for ordinary memory. A GPU's driver is fastest with a blocking call,
 * which would spin until the queue's earlier work is done, so that is waited for first. */
static ferry_status direct(const fy_crossing *crossing) {
    fy_timeline *timeline = crossing->timeline;
    const fy_quirks *quirks = &timeline->device->quirks;
    fy_point point = fy_timeline_point(timeline);
    cl_event done = NULL;
    fy_commands commands =
        commands_for(crossing, crossing->layout.bytes, quirks->waits_spin ? NULL : &done);

    fy_trace_route("driver");
    commands.blocking = quirks->waits_spin;
    ferry_status status = commands.blocking ? fy_timeline_wait(timeline) : FERRY_OK;
    if (!status)
        status = abandon(crossing, fy_rectangle_enqueue(&commands, whole_rectangle(crossing)));
    if (status) return status;
    if (!commands.blocking) return fy_timeline_wait_for(timeline, point, done);
    return crossing->upload && !quirks->writes_complete ? FY_CALL(Finish, timeline->handle)
                                                        : FERRY_OK;
}

/* Through one pinned buffer, so the transfer can be queued behind earlier work at once. */
static ferry_status bounce(const fy_crossing *crossing, fy_depot *depot) {
    fy_point point = fy_timeline_point(crossing->timeline);
    int64_t bytes = crossing->layout.bytes;
    cl_event done = NULL;
    fy_stage stage;

    fy_trace_route("bounced");
    ferry_status status = fy_depot_lend(depot, FY_BOUNCE, &stage);
    if (status) return status;
    if (crossing->upload) fy_crossing_copy(crossing, stage.memory, 0, bytes, false);
    status = fy_crossing_enqueue(crossing, stage.memory, 0, bytes, &done);
    if (!status) status = fy_timeline_wait_for(crossing->timeline, point, done);
    if (!status && !crossing->upload) fy_crossing_copy(crossing, stage.memory, 0, bytes, false);
    fy_depot_return(stage);
    return status;
}

/* A CPU device's buffer is host memory, so Ferry's threads can copy straight into it. */
static ferry_status mapped(const fy_crossing *crossing, fy_depot *depot) {
    fy_timeline *timeline = crossing->timeline;
    fy_team *team = fy_depot_team(depot);
    ferry_array view;

    fy_trace_route("mapped");
    ferry_status status = fy_map(timeline, crossing->buffer,
                                 crossing->upload ? FERRY_WRITE_ONLY : FERRY_READ_ONLY, &view);
    if (status) return status;
    status = fy_timeline_wait(timeline);
    if (!status && crossing->upload)
        fy_host_copy(team, &crossing->layout, view.data, crossing->host);
    else if (!status) fy_host_copy(team, &crossing->layout, crossing->host, view.data);

    ferry_status unmapped = fy_unmap(timeline, crossing->buffer, &view);
    if (unmapped) return unmapped;
    return status ? status : fy_timeline_wait(timeline);
}

ferry_status fy_cross(ferry_queue *queue, const fy_crossing *crossing) {
    bool contiguous = crossing->layout.ndim == 0;
    int64_t bytes = crossing->layout.bytes;
    fy_depot *depot = NULL;

    ferry_status status = fy_depot_of(queue->context, &depot);
    if (status) return status;

    /* The driver's own staging is as good as one thread of Ferry's. */
    bool helped = fy_team_size(fy_depot_team(depot)) > 1;
    if (fy_is_host(queue->context->device)) {
        bool plain = contiguous && (bytes < SMALLEST_MAPPED || !helped);
        if (plain || crossing->device.ndim) return direct(crossing);

        /* The mapping is not held while earlier work runs. */
        status = fy_timeline_wait(crossing->timeline);
        if (status) return status;
        if (fy_claim_mapping(crossing->buffer->block)) return mapped(crossing, depot);
    }
    if (bytes >= SMALLEST_STAGED && (helped || !contiguous))
        return fy_stage_through(crossing, depot);
    if (!contiguous) return bounce(crossing, depot);

    /* A small upload gains from bouncing only where it can queue behind earlier work. */
    bool gains = crossing->upload
                     ? bytes <= LARGEST_BOUNCED_UPLOAD && !fy_timeline_idle(crossing->timeline)
                     : bytes <= LARGEST_BOUNCED_DOWNLOAD;
    return gains ? bounce(crossing, depot) : direct(crossing);
}
