/* The bus moves pinned memory several times faster than one thread can fill it. So many threads
 * copy between the host array and a pinned ring, in small pieces that they claim in order, while
 * the calling thread hands the driver long runs of pieces. Small pieces start the bus early and
 * share the work evenly; long transfers keep the driver's cost for each one low.
 *
 * Only the calling thread talks to the driver. It copies too when it has nothing else to do, so the
 * crossing finishes even if no helper comes. */
#include "transfer/staging.h"

#include "base/clock.h"

#define PIECE (128 * FY_KIB)
#define LONGEST_TRANSFER (8 * FY_MIB)

enum {
    RING_PIECES = FY_RING_SIZE / PIECE,
    BATCH_PIECES = LONGEST_TRANSFER / PIECE,
    MOST_IN_FLIGHT = 4,
    CACHE_LINE = 64
};

/* What the threads share. Counts are of pieces. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a line for each counter */
typedef struct ring {
    const fy_crossing *crossing;
    char *memory;
    int64_t piece; /* bytes */
    int64_t total;
    bool stream;
    _Alignas(CACHE_LINE) _Atomic int64_t claimed;
    _Alignas(CACHE_LINE) _Atomic int64_t allowed; /* the bus has no further claim on pieces below */
    _Alignas(CACHE_LINE) _Atomic int64_t copied[RING_PIECES]; /* each slot's latest piece, plus 1 */
} ring;

/* The calling thread's view of the bus. */
typedef struct bus {
    fy_point start;
    int64_t copied; /* all pieces below are copied */
    int64_t queued;
    int64_t moved;
    int64_t first; /* the oldest transfer in flight */
    int64_t count;
    cl_event events[MOST_IN_FLIGHT];
    int64_t ends[MOST_IN_FLIGHT];
} bus;

static char *slot_of(const ring *shared, int64_t piece) {
    return shared->memory + piece % RING_PIECES * shared->piece;
}

static int64_t bytes_of(const ring *shared, int64_t piece, int64_t count) {
    return fy_min(count * shared->piece, shared->crossing->layout.bytes - piece * shared->piece);
}

/* False if no piece is to be had right now. */
static bool copy_piece(ring *shared) {
    int64_t piece = atomic_load(&shared->claimed);
    do {
        if (piece >= fy_min(shared->total, atomic_load(&shared->allowed))) return false;
    } while (!atomic_compare_exchange_weak(&shared->claimed, &piece, piece + 1));

    fy_crossing_copy(shared->crossing, slot_of(shared, piece), piece * shared->piece,
                     bytes_of(shared, piece, 1), shared->stream);
    atomic_store(&shared->copied[piece % RING_PIECES], piece + 1);
    return true;
}

static void help(void *argument) {
    ring *shared = argument;
    fy_pacer pacer = {0};

    while (atomic_load(&shared->claimed) < shared->total) {
        if (copy_piece(shared)) pacer = (fy_pacer){0};
        else fy_pace(&pacer);
    }
}

/* How many pieces the next transfer should take; 0 to wait. Transfers grow from short ones, so that
 * both sides start early, and a download's shrink again, so that little is left to copy at the end.
 */
static int64_t next_batch(const ring *shared, const bus *state) {
    bool upload = shared->crossing->upload;
    int64_t left = shared->total - state->queued;
    int64_t ready = (upload ? state->copied : state->copied + RING_PIECES) - state->queued;
    int64_t most = fy_min(fy_min(BATCH_PIECES, left), RING_PIECES - state->queued % RING_PIECES);

    int64_t wanted = fy_min(most, state->queued / 2 + 2);
    if (!upload) wanted = fy_min(wanted, left / 2 + 2);
    if (state->count == MOST_IN_FLIGHT || ready < wanted) return 0;
    return upload ? fy_min(ready, most) : wanted;
}

static ferry_status start_transfer(const ring *shared, bus *state, int64_t pieces) {
    const fy_timeline *timeline = shared->crossing->timeline;
    int64_t index = (state->first + state->count) % MOST_IN_FLIGHT;

    ferry_status status = fy_crossing_enqueue(
        shared->crossing, slot_of(shared, state->queued), state->queued * shared->piece,
        bytes_of(shared, state->queued, pieces), &state->events[index]);
    if (status) return status;
    state->queued += pieces;
    state->ends[index] = state->queued;
    state->count++;
    return fy_check(fy_timeline_flush(timeline), "clFlush");
}

/* Waits for the oldest transfer, and reports its failure. */
static ferry_status end_transfer(const ring *shared, bus *state) {
    int64_t index = state->first++ % MOST_IN_FLIGHT;

    state->count--;
    state->moved = state->ends[index];
    return fy_timeline_wait_for(shared->crossing->timeline, state->start, state->events[index]);
}

static ferry_status drive(ring *shared, bus *state) {
    int64_t lead = shared->crossing->upload ? RING_PIECES : 0;
    ferry_status status = FERRY_OK;
    fy_pacer pacer = {0};

    while (!status && fy_min(state->moved, state->copied) < shared->total) {
        while (atomic_load(&shared->copied[state->copied % RING_PIECES]) == state->copied + 1)
            state->copied++;

        int64_t batch = next_batch(shared, state);
        if (batch) {
            status = start_transfer(shared, state, batch);
        } else if (state->count &&
                   fy_command_state(state->events[state->first % MOST_IN_FLIGHT]) <= CL_COMPLETE) {
            status = end_transfer(shared, state);
            if (!status) atomic_store(&shared->allowed, state->moved + lead);
        } else if (!copy_piece(shared)) {
            fy_pace(&pacer);
            continue;
        }
        pacer = (fy_pacer){0};
    }
    return status;
}

/* Stores that bypass the caches are faster for each thread, but go through main memory, which many
 * threads then fight the bus for. And the bus is slow to read lines that are still in a core's own
 * cache, as much of an upload of a few rings would be. */
static bool should_stream(const fy_crossing *crossing, const fy_team *team) {
    return fy_team_size(team) < FY_MANY_THREADS ||
           (crossing->upload && crossing->layout.bytes <= 4 * FY_RING_SIZE);
}

ferry_status fy_stage_through(const fy_crossing *crossing, fy_depot *depot) {
    fy_team *team = fy_depot_team(depot);
    fy_stage stage;

    fy_trace_route("staged");

    /* The ring and the helpers are not held while earlier work runs. */
    ferry_status status = fy_timeline_wait(crossing->timeline);
    if (!status) status = fy_depot_lend(depot, FY_RING, &stage);
    if (status) return status;

    /* Pieces of whole rows make each transfer one rectangle. */
    int64_t row = crossing->device.run;
    int64_t piece = row < PIECE ? PIECE / row * row : PIECE;
    ring shared = {
        .crossing = crossing,
        .memory = stage.memory,
        .piece = piece,
        .total = fy_divide_up(crossing->layout.bytes, piece),
        .stream = should_stream(crossing, team),
        .allowed = crossing->upload ? RING_PIECES : 0,
    };
    bus state = {.start = fy_timeline_point(crossing->timeline)};
    fy_chore job = {.work = help, .argument = &shared};

    fy_team_start(team, &job, shared.total - 1);
    status = drive(&shared, &state);
    atomic_store(&shared.claimed, shared.total);
    fy_team_finish(team, &job);

    while (state.count)
        end_transfer(&shared, &state);
    fy_depot_return(stage);
    return status;
}
