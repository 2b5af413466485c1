/* The parameters of ops' kernels, as data.
 *
 * A family names its knobs, and ships presets for them. A knob's value is the first that is set
 * for the device's name, its architecture, its vendor, its kind, or any device. At each of these
 * the user's tuning file comes before the presets.
 *
 * Every mix of a family's choices must give right results on every device, so an op cuts down what
 * a device cannot take. Knobs' names are in users' files, and keep their meaning for good. */
#ifndef FY_OPS_TUNING_H
#define FY_OPS_TUNING_H

#include "device/device.h"

enum { FY_MOST_KNOBS = 12, FY_MOST_CHOICES = 16 };

typedef struct fy_knob {
    const char *name;
    int32_t choices[FY_MOST_CHOICES]; /* all above zero, in rising order */
} fy_knob;

/* A switch has the choices {FY_OFF, FY_ON}. */
enum { FY_OFF = 1, FY_ON = 2 };

/* One value for each of a family's knobs. Zero is unset. */
typedef struct fy_tuning {
    int32_t values[FY_MOST_KNOBS];
} fy_tuning;

typedef struct fy_preset {
    /* "default", "kind cpu", "vendor nvidia", "architecture sm_90" or "device NAME" */
    const char *scope;
    fy_tuning tuning;
} fy_preset;

/* Both lists end with a NULL name. The preset for "default" sets every knob. */
typedef struct fy_op_family {
    const char *name;
    fy_knob knobs[FY_MOST_KNOBS + 1];
    const fy_preset *presets;
} fy_op_family;

fy_tuning fy_tuning_for(const fy_device *device, const fy_op_family *family);

#endif
