/* The thread that runs while any of the ledger's gates is shut, so that work crosses devices
 * without a call from the program. */
#ifndef FY_DEVICE_RELAY_H
#define FY_DEVICE_RELAY_H

#include <ferry/status.h>

/* Starts it unless it is running. Call this under the ledger's lock, before shutting a gate. */
ferry_status fy_relay_start(void);

/* Makes it look at the gates now. */
void fy_relay_wake(void);

/* Unless a gate is shut, waits until the thread is gone. A plugin that has Ferry linked in may be
 * unloaded once its last device is closed, and no thread must be left in its code. */
void fy_relay_dismiss(void);

#endif
