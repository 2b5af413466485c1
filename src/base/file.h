/* Files and folders. Functions that return an int give 0 or an errno value, and leave the error
 * message alone, because some callers carry on after a failure. */
#ifndef FY_BASE_FILE_H
#define FY_BASE_FILE_H

#include "base/text.h"

/* What an errno value means. */
fy_phrase fy_reason(int error);

/* Appends a whole file to `text`. EFBIG if it is larger than `limit`. */
int fy_file_read(const char *path, size_t limit, fy_text *text);

/* Writes a temporary file beside `path` and renames it, so that readers see all or nothing. The
 * temporary file's name is `path` followed by ".tmp" and digits. A disposable file is private to
 * the user, and is not forced to disk. */
int fy_file_replace(const char *path, const void *bytes, size_t size, bool disposable);

/* A new name for that temporary file, which the caller frees. NULL if there is no memory. */
char *fy_temporary_path(const char *path, int64_t process);

int fy_file_remove(const char *path);

/* Sets the modification time to now. */
void fy_file_touch(const char *path);

/* Two paths to one file give the same identity. */
typedef struct fy_file_identity {
    uint64_t volume;
    uint64_t number;
} fy_file_identity;

/* False unless `path` is a regular file. */
bool fy_file_identify(const char *path, fy_file_identity *identity);

/* How much of `path` names its folder, with the closing separator; 0 if it names none. */
size_t fy_path_folder_size(const char *path);
bool fy_path_is_absolute(const char *path);

/* Where `path` leads once links are followed, which the caller frees. NULL, with errno set, if
 * there is no such file or no memory. */
char *fy_path_resolve(const char *path);

/* Creates a folder and its parents, private to the user. EPERM if the folder exists and someone
 * else owns it or can write to it. On Windows it has its parent's rights, which are not checked. */
int fy_folder_make_private(const char *path);

typedef struct fy_folder_entry {
    const char *name;
    int64_t size;
    int64_t age; /* nanoseconds since it was modified */
} fy_folder_entry;

/* Calls `visit` for each regular file in a folder. */
int fy_folder_visit(const char *path, void (*visit)(const fy_folder_entry *, void *), void *state);

#endif
