/* The one table that every OpenCL call goes through, and the search for drivers that fills it. */
#ifndef FY_DRIVER_DRIVER_H
#define FY_DRIVER_DRIVER_H

#include "base/library.h"
#include "base/text.h"
#include "driver/functions.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations */
#define FY_STATUS_FIELD(name, parameters, arguments) cl_int(CL_API_CALL *name) parameters;
#define FY_OBJECT_FIELD(result, name, parameters, arguments) result(CL_API_CALL *name) parameters;
/* NOLINTEND(bugprone-macro-parentheses) */

/* Everything here is in OpenCL 1.2, so a library without newer functions loads. */
typedef struct fy_table {
    FY_STATUS_FUNCTIONS(FY_STATUS_FIELD)
    FY_OBJECT_FUNCTIONS(FY_OBJECT_FIELD)
} fy_table;

extern fy_table fy_cl;

enum { FY_MOST_PLATFORMS = 64 };

typedef struct fy_platform {
    cl_platform_id id;
    bool registered; /* the loader lists it, and so accepts it in a context's properties */
} fy_platform;

/* Loads OpenCL, fills the table, and lists each platform once. `only` names the one library to use,
 * or is NULL for the usual places. `notes` gets a line for each place that gave nothing. Calls must
 * not overlap each other or any use of the table. */
size_t fy_driver_load(const char *only, fy_platform platforms[FY_MOST_PLATFORMS], fy_text *notes);

/* The usual places: the loader's names, which end with NULL, and a driver that containers often
 * have without the .icd file that tells the loader about it. */
extern const char *const fy_loader_names[];
extern const char fy_nvidia_driver[];

/* The first function of the table that an open library does not export, or NULL. */
const char *fy_driver_lacks(void *library);

/* An extension's function in an open library, or NULL. A vendor's driver exports little, and hands
 * out its platforms through FY_DRIVER_ENTRY. */
fy_function fy_driver_extension(void *library, const char *name);
#define FY_DRIVER_ENTRY "clIcdGetPlatformIDsKHR"

/* As "CL_OUT_OF_RESOURCES (-5)". */
fy_phrase fy_error_name(cl_int error);

/* Sets the message for a failed call, and says what kind of failure it is. */
ferry_status fy_driver_failure(cl_int error, const char *function);

static inline ferry_status fy_check(cl_int error, const char *function) {
    if (error == CL_SUCCESS) return FERRY_OK;
    return fy_driver_failure(error, function) == FERRY_ERROR_MEMORY ? FERRY_ERROR_MEMORY
                                                                    : FERRY_ERROR_DRIVER;
}

/* Calls a function that returns a cl_int, and yields a ferry_status. */
#define FY_CALL(name, ...) fy_check(fy_cl.name(__VA_ARGS__), "cl" #name)

/* Runs one of OpenCL's two-step queries for a string. `query` calls the function for `subject`.
 * The result is trimmed of white space, and the caller frees it. */
typedef cl_int (*fy_query)(const void *subject, cl_uint what, size_t size, void *value,
                           size_t *size_out);
cl_int fy_query_string(fy_query query, const void *subject, cl_uint what, char **string);

#endif
