/* How calls fail.
 *
 * A call that can fail returns a ferry_status, and leaves a message for ferry_last_error(). A call
 * that is refused leaves its queue usable. A failure of work that was already queued is reported by
 * the next wait on that queue, and on every queue that waited for it.
 *
 * A failed constructor leaves NULL. Every release function takes NULL. Objects may be released in
 * any order, and shared between threads. */
#ifndef FERRY_STATUS_H
#define FERRY_STATUS_H

#include <ferry/macros.h>

FERRY_BEGIN_

typedef enum ferry_status {
    FERRY_OK = 0,
    FERRY_ERROR_INVALID = 1,     /* an argument, option or environment variable is wrong */
    FERRY_ERROR_NO_DEVICE = 2,   /* no driver, or not the device that was asked for */
    FERRY_ERROR_MEMORY = 3,      /* out of host or device memory, or past a limit on it */
    FERRY_ERROR_BUILD = 4,       /* a program did not compile */
    FERRY_ERROR_FILE = 5,        /* a file is missing, damaged or cannot be written */
    FERRY_ERROR_UNSUPPORTED = 6, /* the device or this version of Ferry cannot do it */
    FERRY_ERROR_DRIVER = 7,      /* the driver refused a call */
    FERRY_ERROR_EXECUTION = 8,   /* queued work failed */
    FERRY_ERROR_FORKED = 9,      /* called in the child of a process that had used Ferry */
    FERRY_ERROR_TIMEOUT = 10,    /* a wait ran out of time */
    FERRY_ERROR_CANCELLED = 11   /* the program stopped a stream */
} ferry_status;

/* The message of the calling thread's latest failure, or "". Never NULL. Read it before the thread
 * makes another call that returns a status; releasing and freeing leave it alone. */
const char *ferry_last_error(void);

/* The constant's name, as "FERRY_ERROR_BUILD". */
const char *ferry_status_name(ferry_status status);

FERRY_END_

#endif
