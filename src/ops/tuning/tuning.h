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

/* Every family, ending with NULL. */
extern const fy_op_family *const fy_op_families[];

/* The scopes that a device lies in, from the widest to the narrowest. */
enum { FY_TUNING_SCOPES = 5 };
fy_phrase fy_tuning_scope(const fy_device *device, int rank);

int fy_knob_count(const fy_knob *knob);
bool fy_knob_is_switch(const fy_knob *knob);

/* Where a value stands among the choices, or -1. */
int fy_knob_position(const fy_knob *knob, int32_t value);

/* "256", "on"; and "64, 128, 256". */
fy_phrase fy_knob_value(const fy_knob *knob, int32_t value);
fy_phrase fy_knob_choices(const fy_knob *knob);

/* Makes fy_tuning_for() give these values, in every thread, until the next call. NULL ends that. */
void fy_tuning_try(const fy_device *device, const fy_op_family *family, const fy_tuning *tuning);

/* The tuning file's path, for the caller to free. NULL if the environment gives it no place. */
ferry_status fy_tuning_path(char **path);

/* Writes every knob's value under the device's name, keeps the rest of the file, and reloads it. A
 * file that is damaged or newer is left as it is, and is an error. */
ferry_status fy_tuning_save(const fy_device *device, const fy_op_family *family,
                            const fy_tuning *tuning);

#endif
