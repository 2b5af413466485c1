/* Loading a shared library, and saying why that failed. Only a child does this. */
#ifndef CLI_DOCTOR_LIBRARY_H
#define CLI_DOCTOR_LIBRARY_H

#include "doctor/report.h"

typedef struct library {
    void *handle;    /* NULL on failure */
    sentence detail; /* the file that was loaded, or what is wrong */
    sentence cure;
    bool absent; /* there is no such file, as opposed to one that does not load */
} library;

void library_open(const char *name, library *opened);

#endif
