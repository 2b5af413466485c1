/* What the devices do, for the trace and the summary.
 *
 * While either is on, Ferry's queues keep the device's clock, and the table's functions that queue
 * work are wrapped so that each command has an event. Commands that have ended are collected as
 * threads leave Ferry. So nothing waits for the watch, and it calls no driver at exit. */
#ifndef FY_DEVICE_WATCH_H
#define FY_DEVICE_WATCH_H

#include "base/trace.h"
#include "device/device.h"

typedef struct fy_watched fy_watched;

/* Starts recording, which cannot be done while a queue is open. */
ferry_status fy_watch_start(void);

/* Call before a driver's queue is made or adopted, and fy_watch_leave() when it goes or could not
 * be had. True if it is to be watched, and so needs the device's clock. */
bool fy_watch_enter(void);
ferry_status fy_watch_queue(const fy_device *device, cl_command_queue queue, fy_watched **own);
void fy_watch_leave(fy_watched *own);

/* A command on its way to the driver. */
typedef struct fy_sighting {
    cl_command_queue queue;
    const char *what; /* its name if it has no subject */
    uint64_t bytes;
    int64_t before;
    cl_event *wanted; /* the caller's */
    cl_event own;
} fy_sighting;

/* Gives the place for the command's event. */
cl_event *fy_sighting_begin(fy_sighting *sighting);

/* Takes and returns the result of queueing it. */
cl_int fy_sighting_end(fy_sighting *sighting, cl_int result);

/* Records the commands that have ended. */
void fy_watch_collect(void);

/* watch_table.c: puts the wrappers in the table. */
void fy_watch_table(void);

#endif
