/* Trying one vendor's driver by itself, without the loader. */
#ifndef CLI_DOCTOR_DRIVER_H
#define CLI_DOCTOR_DRIVER_H

#include <stdbool.h>

typedef struct driver {
    const char *library;
    const char *source; /* the file or variable that names it; NULL if nothing does */
    bool in_file;
} driver;

/* Reports on it, and puts its devices in LIST_OFFERS with their `name`, `platform`, `library` and
 * `source`. One with no source is passed over if it is not installed. */
void driver_examine(driver which);

#endif
