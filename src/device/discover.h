/* The search behind fy_devices(), for a caller that wants to hear of all that it passed over. */
#ifndef FY_DEVICE_DISCOVER_H
#define FY_DEVICE_DISCOVER_H

#include "base/text.h"

/* Makes the process's list of devices, unless it has one, and gives its length. `only` is as for
 * fy_driver_load(). `notes` gets a line for each place, platform and device that gave nothing.
 * It starts no trace and no log. */
size_t fy_devices_search(const char *only, fy_text *notes);

#endif
