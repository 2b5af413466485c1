/* NumPy's .npy files, versions 1 to 3. */
#ifndef CLI_FORMATS_NPY_H
#define CLI_FORMATS_NPY_H

#include "formats/input.h"
#include "formats/output.h"

/* `array` points into `file`, in the host's byte order, with the file's own strides. Close the file
 * whatever the result. */
cli_result npy_read(const char *path, input *file, ferry_array *array);

/* Refuses a name whose extension promises another format. */
cli_result npy_check_name(const char *path);

/* Takes a C-contiguous host array. */
cli_result npy_write(output *file, ferry_array array);

#endif
