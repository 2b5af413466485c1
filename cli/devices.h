/* A device as `ferry devices` describes it. */
#ifndef CLI_DEVICES_H
#define CLI_DEVICES_H

#include "json.h"

const char *device_kind_name(const ferry_device *device);
cJSON *device_as_json(const ferry_device *device, bool chosen);

#endif
