/* How much local memory a device really has. */
#ifndef FY_PROGRAM_ROOM_H
#define FY_PROGRAM_ROOM_H

#include "device/device.h"

/* The local memory that one work-group may declare. It is more than the device reports only if its
 * compiler has taken a kernel with that much, and it never changes within a process. The device
 * must have a context open. */
int64_t fy_local_room(const fy_device *device);

#endif
