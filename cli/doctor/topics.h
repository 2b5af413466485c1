/* The parts of the doctor's report, in their order. Each may rely on what those before it found. */
#ifndef CLI_DOCTOR_TOPICS_H
#define CLI_DOCTOR_TOPICS_H

#include "doctor/report.h"

#define LOADER_CURE "install an OpenCL loader (Debian and Ubuntu: apt install ocl-icd-libopencl1)"

/* The doctor runs each of these in a child. */
void examine_system(void);
void examine_environment(void);
void examine_hardware(void);
void examine_permissions(void);
void examine_cache(void);
void examine_tuning(void);

/* These start children themselves. */
void examine_loader(void);
void examine_drivers(void);
void examine_devices(void);

#endif
