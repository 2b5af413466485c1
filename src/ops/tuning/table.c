/* Finds a family's values for a device. */
#include "ops/tuning/tuning.h"

#include <ferry/op.h>
#include <string.h>

enum { SCOPES = 5 };

/* From the widest to the narrowest. */
static fy_phrase scope_of(const fy_device *device, int rank) {
    switch (rank) {
    case 0: return fy_phrase_of("default");
    case 1: return fy_phrase_of("kind %s", fy_is_host(device) ? "cpu" : "gpu");
    case 2: return fy_phrase_of("vendor %s", device->maker);
    case 3: return fy_phrase_of("architecture %s", device->architecture.text);
    default: return fy_phrase_of("device %s", device->about.name);
    }
}

fy_tuning fy_tuning_for(const fy_device *device, const fy_op_family *family) {
    fy_tuning tuning = {0};

    for (int rank = 0; rank < SCOPES; rank++) {
        fy_phrase scope = scope_of(device, rank);
        for (const fy_preset *preset = family->presets; preset->scope; preset++) {
            if (strcmp(preset->scope, scope.text) != 0) continue;
            for (int i = 0; i < FY_MOST_KNOBS; i++) {
                if (preset->tuning.values[i]) tuning.values[i] = preset->tuning.values[i];
            }
        }
    }
    return tuning;
}

ferry_status ferry_tuning_reload(void) {
    return FERRY_OK;
}
