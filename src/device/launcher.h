/* What an MPI launcher tells a process through its environment. */
#ifndef FY_DEVICE_LAUNCHER_H
#define FY_DEVICE_LAUNCHER_H

#include "base/error.h"

/* The process's place among its job's processes on this node, from 0. It is 0 with no launcher. */
ferry_status fy_place_on_node(int64_t *place);

#endif
