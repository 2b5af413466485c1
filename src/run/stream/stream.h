/* One call of a stream.
 *
 * Each argument is a port, and each queue a lane. A lane has a ring of slots, and a slot carries
 * one chunk through four stages, with a berth for each port:
 *
 *   filling    helper threads copy the inputs to pinned memory
 *   running    the upload, the work and the download are queued, on three queues
 *   draining   helper threads copy the outputs from pinned memory
 *   retiring   the sinks take their rows, in the stream's order
 *
 * The calling thread moves all slots along by polling, and makes every callback. */
#ifndef FY_RUN_STREAM_H
#define FY_RUN_STREAM_H

#include "base/clock.h"
#include "program/build.h"
#include "transfer/depot.h"
#include "transfer/haul.h"

#include <ferry/stream.h>

enum { FY_MOST_SLOTS = 8, FY_LANE_RINGS = 2 };

/* The roles from FY_PORT_ROWS on have data for each chunk. */
typedef enum fy_role {
    FY_PORT_AS_GIVEN,
    FY_PORT_WHOLE,
    FY_PORT_FACT,
    FY_PORT_ALIAS, /* the same view as an earlier port */
    FY_PORT_ROWS,
    FY_PORT_RECORDS,
    FY_PORT_OFFSETS
} fy_role;

typedef struct fy_port {
    fy_role role;
    ferry_arg given;
    const ferry_parameter *parameter; /* NULL for a function */
    size_t original;                  /* of an alias */
    bool reads;
    bool writes;

    /* It has at most one of these. */
    fy_operand operand;
    ferry_source source;
    ferry_sink sink;

    fy_operand offsets; /* of records in an array */
    int64_t longest;    /* record, in bytes */

    ferry_array layout; /* of a berth's buffer; its first length is the most rows that it takes */
    int64_t row_bytes;

    /* A source's bytes that are read and not yet used lie in `carry`, from `cursor` to `carried`.
     */
    char *carry;
    int64_t cursor;
    int64_t carried;
    bool ended;
} fy_port;

static inline bool fy_port_has_data(const fy_port *port) {
    return port->role >= FY_PORT_ROWS;
}

static inline bool fy_port_is_array(const fy_port *port) {
    return port->operand.array.place != 0;
}

/* Whether the kernel takes this fact. */
static inline bool fy_port_tells(const fy_port *port, ferry_chunk_fact fact) {
    return port->role == FY_PORT_FACT && port->given.as.natural == fact;
}

typedef struct fy_berth {
    fy_operand staged; /* all zeros where the port's own array serves */
    void *pages;       /* the staged memory, unless that is part of a ring */
    ferry_array owned; /* on the device; all zeros for work in place */
    fy_operand device;

    /* The port's rows in the current chunk. */
    int64_t first;
    int64_t count;
    fy_load load;
    cl_event uploaded;
    cl_event downloaded;
} fy_berth;

typedef struct fy_chunk_slot {
    ferry_chunk chunk;
    fy_berth *berths;
    ferry_event *computed;
    int64_t most; /* rows */
    int64_t submitted_at;
} fy_chunk_slot;

/* How fast a lane is. Times are in nanoseconds. */
typedef struct fy_speed {
    int64_t samples;
    double per_chunk;
    int64_t last_landing;
} fy_speed;

typedef struct fy_lane {
    ferry_queue *queue;
    ferry_queue up; /* both are borrowed */
    ferry_queue down;
    fy_point start;
    const fy_build *in_place; /* the kernel's, if that works on host memory */
    fy_stage rings[FY_LANE_RINGS];
    ferry_array *wholes; /* for each port */

    int64_t depth;
    fy_chunk_slot slots[FY_MOST_SLOTS];

    /* How many of its chunks have entered each stage, and left the last. */
    int64_t filling;
    int64_t running;
    int64_t draining;
    int64_t retired;
    fy_speed speed;
} fy_lane;

static inline fy_chunk_slot *fy_lane_slot(fy_lane *lane, int64_t number) {
    return &lane->slots[number % lane->depth];
}

typedef struct fy_stream {
    ferry_kernel *kernel;
    ferry_chunk_function *function;
    void *state;
    ferry_stream_options options; /* with the chunk length, halos and range settled */

    size_t port_count;
    fy_port *ports;
    fy_port *records; /* both are NULL in a stream without records */
    fy_port *offsets;
    bool has_sink;
    ferry_array *arrays; /* room for one chunk's */
    ferry_arg *arguments;

    size_t lane_count;
    fy_lane *lanes;
    fy_haul *haul;

    int64_t trial_length; /* of the chunks that a lane is first measured with */
    int64_t total;        /* rows, or -1 while that is unknown */
    int64_t fed;
    int64_t done;
    bool ended;

    const fy_port *ruler; /* the first port that states `total` */

    ferry_status failure;   /* of a chunk, met while a source was being read */
    ferry_status cut_short; /* a source's, to be returned once the rows before it are done */
    char *cut_short_message;
} fy_stream;

/* port.c: reads and checks the arguments. */
ferry_status fy_ports_open(fy_stream *stream, const ferry_arg *arguments);
void fy_ports_close(fy_stream *stream);

/* Says which argument a failure is about. */
ferry_status fy_port_blame(const fy_stream *stream, const fy_port *port, ferry_status status);

/* Words a callback's failure. Clear the message before the call, since any that it leaves is kept.
 */
ferry_status fy_callback_outcome(ferry_status status, const char *callback);

/* rules.c: refuses a call that could give wrong results without an error. */
ferry_status fy_stream_check_rules(const fy_stream *stream);

/* cut.c: settles the chunk length and the ports' layouts. */
ferry_status fy_stream_cut(fy_stream *stream);

/* range.c: settles the range for one row; gives it for a chunk. */
ferry_status fy_stream_choose_range(fy_stream *stream);
ferry_range fy_stream_range(const fy_stream *stream, int64_t length);

/* feed.c: gives a slot the next chunk's bounds, and the sources' rows. Length 0 is the end. */
void fy_feed(fy_stream *stream, fy_chunk_slot *slot);

/* records.c */
ferry_status fy_records_check(fy_port *records);
ferry_status fy_records_cut(fy_stream *stream, fy_chunk_slot *slot, int64_t *length);

/* source.c: adds at least one byte to the `*got` in a buffer, unless the source ends. */
ferry_status fy_source_read(fy_stream *stream, fy_port *port, char *buffer, int64_t size,
                            int64_t *got);

/* lane.c: a lane's whole arrays; its slots and queues. Closing waits for its work. */
ferry_status fy_lane_bring_wholes(const fy_stream *stream, fy_lane *lane);
ferry_status fy_lane_open(fy_stream *stream, fy_lane *lane);
void fy_lane_close(const fy_stream *stream, fy_lane *lane);

/* Whether the port's own array serves the lane's device, with no copy by the host. */
bool fy_lane_reaches(const fy_stream *stream, const fy_lane *lane, const fy_port *port);

/* work.c: checks a kernel's call for every chunk at once; queues the work of one. */
ferry_status fy_work_check(fy_stream *stream, const fy_lane *lane);
ferry_status fy_work_submit(fy_stream *stream, const fy_lane *lane, fy_chunk_slot *slot);

/* slot.c: a slot's stages. */
fy_operand fy_berth_host(const fy_port *port, const fy_berth *berth);
void fy_slot_fill(const fy_stream *stream, fy_chunk_slot *slot);
bool fy_slot_is_hauled(const fy_stream *stream, const fy_chunk_slot *slot);
ferry_status fy_slot_run(fy_stream *stream, fy_lane *lane, fy_chunk_slot *slot);
ferry_status fy_slot_poll(const fy_stream *stream, const fy_lane *lane, fy_chunk_slot *slot,
                          bool *landed);
ferry_status fy_slot_drain(const fy_stream *stream, fy_lane *lane, fy_chunk_slot *slot);
ferry_status fy_slot_retire(const fy_stream *stream, const fy_chunk_slot *slot);
void fy_slot_clear(const fy_stream *stream, fy_chunk_slot *slot);

/* share.c: the lane for the next chunk, or NULL to wait; the most rows that it may take; and how
 * long a chunk took. */
fy_lane *fy_share_choose(const fy_stream *stream);
int64_t fy_share_length(const fy_stream *stream, const fy_lane *lane);
void fy_share_note(const fy_stream *stream, fy_speed *speed, const fy_chunk_slot *slot);

/* drive.c: moves the chunks in flight on by a step, or rests; runs the stream to its end. */
ferry_status fy_stream_pump(fy_stream *stream, fy_pacer *pacer);
ferry_status fy_stream_drive(fy_stream *stream);

#endif
