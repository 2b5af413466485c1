/* The log of FERRY_LOG: a line for each OpenCL call, with its arguments and result. */
#ifndef FY_DRIVER_LOG_H
#define FY_DRIVER_LOG_H

#include "driver/driver.h"

/* Acts on FERRY_LOG. Call it before the drivers are loaded. */
ferry_status fy_log_configure(void);

/* If there is a log, replaces the table's functions with ones that write to it. */
void fy_log_wrap(fy_table *table);

#endif
