/* Events, for Ferry's own use. */
#ifndef FY_DEVICE_EVENT_H
#define FY_DEVICE_EVENT_H

#include "device/ledger.h"

ferry_status fy_event_record(fy_timeline *timeline, ferry_event **result);

/* Waits for the event, and gives its outcome. */
ferry_status fy_event_await(ferry_event *event);

#endif
