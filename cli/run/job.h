/* One run of a kernel. */
#ifndef CLI_RUN_JOB_H
#define CLI_RUN_JOB_H

#include "formats/save.h"
#include "request.h"
#include "value.h"

typedef struct job {
    ferry_queue *queues[CLI_MOST_DEVICES]; /* only a stream has more than the first */
    ferry_kernel *kernel;
    const ferry_signature *signature;
    size_t count;       /* of parameters */
    cli_value *values;  /* one for each parameter */
    destination *files; /* likewise */
} job;

/* match.c: gives each value its text, role and output. */
cli_result job_match(const request *asked, job *work);

/* stream.c: runs the kernel in chunks, and writes the streamed outputs without committing them. */
cli_result job_stream(const request *asked, job *work);

#endif
