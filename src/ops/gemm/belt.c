#include "ops/gemm/belt.h"

#include "base/clock.h"
#include "device/ledger.h"
#include "transfer/crossing.h"

#define BERTH_BYTES (FY_RING_SIZE / FY_BELT_BERTHS)
#define BRIEF_PIECE_BYTES FY_MIB

enum { DOWN, UP };

static void forget(cl_event *event) {
    if (*event) fy_cl.ReleaseEvent(*event);
    *event = NULL;
}

ferry_status fy_trip_cross(fy_trip *trip, ferry_queue *escort, const fy_operand *to,
                           const fy_operand *from) {
    fy_crossing crossing;
    cl_event done = NULL;

    fy_crossing_plan(escort, to, from, &crossing);
    ferry_status status = fy_crossing_submit(&crossing, trip->escorted ? NULL : trip->event, &done);

    /* Part of it may have been queued, with no event to follow. */
    if (status) fy_cl.Finish(escort->timeline->handle);
    forget(&trip->event);
    trip->event = done;
    trip->escorted = done != NULL;
    return status;
}

ferry_status fy_belts_add(fy_belts *belts, ferry_queue *escort, bool upload, fy_trip *trip) {
    fy_belt *belt = &belts->ways[upload];
    fy_trip **link = &belt->waiting;
    fy_depot *depot = NULL;

    ferry_status status = fy_depot_of(escort->context, &depot);
    if (!status && !belts->haul) status = fy_haul_start(belts->brief, &belts->haul);
    if (!status && !belt->ring.memory) status = fy_depot_lend(depot, FY_RING, &belt->ring);
    if (status) return status;

    belt->escort = escort;
    trip->pieces =
        fy_pieces_of(&trip->device.array, belts->brief ? BRIEF_PIECE_BYTES : BERTH_BYTES);
    trip->loaded = 0;
    trip->unsent = trip->pieces.count;
    trip->next = NULL;
    while (*link)
        link = &(*link)->next;
    *link = trip;
    return FERRY_OK;
}

static ferry_status transfer(fy_belt *belt, bool upload, fy_belt_berth *berth) {
    fy_trip *trip = berth->trip;

    ferry_status status = upload
                              ? fy_trip_cross(trip, belt->escort, &berth->device, &berth->staged)
                              : fy_trip_cross(trip, belt->escort, &berth->staged, &berth->device);
    if (!status) status = FY_CALL(RetainEvent, trip->event);
    if (!status) berth->transfer = trip->event;
    trip->unsent--;
    return status;
}

/* A berth's first stage, or its second. */
static ferry_status begin_stage(fy_belts *belts, bool upload, bool second, fy_belt_berth *berth) {
    const ferry_array *staged = &berth->staged.array;

    if (upload == second) return transfer(&belts->ways[upload], upload, berth);
    fy_haul_add(belts->haul, &berth->load, upload ? staged : &berth->home,
                upload ? &berth->home : staged);
    return FERRY_OK;
}

static ferry_status poll_stage(const fy_belt *belt, fy_belt_berth *berth, bool *ended) {
    cl_int state = berth->transfer ? fy_command_state(berth->transfer) : CL_COMPLETE;

    *ended = state == CL_COMPLETE && fy_load_is_done(&berth->load);
    if (state <= CL_COMPLETE) forget(&berth->transfer);
    if (state >= CL_COMPLETE) return FERRY_OK;
    return fy_failure_status((fy_failure){.error = state, .device = belt->escort->context->device});
}

static ferry_status start_piece(fy_belts *belts, bool upload) {
    fy_belt *belt = &belts->ways[upload];
    fy_trip *trip = belt->waiting;
    int64_t place = belt->started++ % FY_BELT_BERTHS;
    fy_belt_berth *berth = &belt->berths[place];

    berth->trip = trip;
    berth->device = fy_piece_at(&trip->pieces, &trip->device, trip->loaded);
    berth->home = fy_piece_at(&trip->pieces, &trip->home, trip->loaded).array;
    berth->staged =
        fy_stage_operand(belt->ring, place * BERTH_BYTES, fy_array_packed(berth->device.array));
    berth->staged.array.name = berth->home.name;
    if (++trip->loaded == trip->pieces.count) belt->waiting = trip->next;
    return begin_stage(belts, upload, false, berth);
}

/* Frees berths, fills them, and moves one piece to its second stage, in that order: the helpers
 * then have work while the driver is called. */
static ferry_status advance(fy_belts *belts, bool upload, bool *moved) {
    fy_belt *belt = &belts->ways[upload];
    fy_belt_berth *middle = &belt->berths[belt->halfway % FY_BELT_BERTHS];
    int64_t before = belt->started + belt->ended;
    ferry_status status = FERRY_OK;
    bool is_halfway = false;

    for (bool ended = true; !status && ended && belt->ended < belt->halfway; belt->ended += ended)
        status = poll_stage(belt, &belt->berths[belt->ended % FY_BELT_BERTHS], &ended);
    while (!status && belt->waiting && belt->started - belt->ended < FY_BELT_BERTHS)
        status = start_piece(belts, upload);
    if (!status && belt->halfway < belt->started) status = poll_stage(belt, middle, &is_halfway);

    *moved = is_halfway || belt->started + belt->ended > before;
    if (!is_halfway) return status;
    belt->halfway++;
    return begin_stage(belts, upload, true, middle);
}

static bool is_busy(const fy_belt *belt) {
    return belt->waiting || belt->ended < belt->started;
}

ferry_status fy_belts_run(fy_belts *belts, const fy_trip *trip) {
    ferry_status status = FERRY_OK;
    fy_pacer pacer = {0};

    while (!status && belts->haul &&
           (trip ? trip->unsent > 0 : is_busy(&belts->ways[DOWN]) || is_busy(&belts->ways[UP]))) {
        bool rose = false;
        bool fell = false;

        status = advance(belts, UP, &rose);
        if (!status) status = advance(belts, DOWN, &fell);
        if (status || rose || fell || fy_haul_help(belts->haul)) pacer.start = 0;
        else fy_pace(&pacer);
    }
    return status;
}

void fy_belts_stop(fy_belts *belts, bool failed) {
    fy_haul_stop(belts->haul);
    belts->haul = NULL;
    for (fy_belt *belt = belts->ways; belt <= &belts->ways[UP]; belt++) {
        if (!belt->ring.memory) continue;
        if (failed) fy_cl.Finish(belt->escort->timeline->handle);
        for (int i = 0; i < FY_BELT_BERTHS; i++)
            forget(&belt->berths[i].transfer);
        fy_depot_return(belt->ring);
    }
}
