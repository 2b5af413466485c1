/* What `ferry bench`, `ferry tune` and `ferry doctor` may reach beyond the public headers. Not
 * installed, and not stable. */
#ifndef FY_INTERNAL_H
#define FY_INTERNAL_H

#include "base/checked.h"
#include "base/file.h"
#include "base/settings.h"
#include "base/thread.h"
#include "device/discover.h"
#include "device/queue.h"
#include "driver/driver.h"
#include "ops/tuning/tuning.h"

#endif
