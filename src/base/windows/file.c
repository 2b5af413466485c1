/* Paths are in the process's code page, as those of fopen() and getenv() are. */
#include "base/file.h"

#include "base/checked.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { LARGEST_WRITE = 1 << 30, NANOSECONDS_IN_TICK = 100, RENAME_TRIES = 8 };

static int last_error(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_NETPATH: return ENOENT;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION: return EACCES;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return ENOMEM;
    case ERROR_TOO_MANY_OPEN_FILES: return EMFILE;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    default: return EIO;
    }
}

/* Others may read, write and remove the file meanwhile, as on POSIX. */
static HANDLE open_existing(const char *path, DWORD access) {
    return CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
}

static bool is_folder(const char *path) {
    DWORD attributes = GetFileAttributesA(path);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

static int64_t join(DWORD high, DWORD low) {
    return (int64_t)((uint64_t)high << 32 | low);
}

static int read_all(HANDLE file, size_t limit, fy_text *text) {
    char chunk[16384];
    size_t total = 0;
    DWORD size = 0;

    do {
        /* A pipe's end shows as an error. */
        if (!ReadFile(file, chunk, sizeof chunk, &size, NULL) &&
            GetLastError() != ERROR_BROKEN_PIPE)
            return last_error();
        total += size;
        if (total > limit) return EFBIG;
        fy_text_append(text, chunk, size);
    } while (size && !text->failed);
    return text->failed ? ENOMEM : 0;
}

int fy_file_read(const char *path, size_t limit, fy_text *text) {
    if (is_folder(path)) return EISDIR;
    HANDLE file = open_existing(path, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE) return last_error();

    LARGE_INTEGER size;
    bool too_large = GetFileSizeEx(file, &size) && (uint64_t)size.QuadPart > limit;
    int error = too_large ? EFBIG : read_all(file, limit, text);
    CloseHandle(file);
    return error;
}

static int write_all(HANDLE file, const char *bytes, size_t size) {
    for (DWORD written = 0; size; bytes += written, size -= written) {
        if (!WriteFile(file, bytes, (DWORD)fy_min((int64_t)size, LARGEST_WRITE), &written, NULL))
            return last_error();
    }
    return 0;
}

/* Windows will not replace a file that is open, as it is for a moment in a reader or a scanner. */
static int rename_over(const char *from, const char *to, bool disposable) {
    DWORD how = MOVEFILE_REPLACE_EXISTING | (disposable ? 0 : MOVEFILE_WRITE_THROUGH);

    for (int tries = 1; !MoveFileExA(from, to, how); tries++) {
        int error = last_error();
        if (error != EACCES || tries == RENAME_TRIES) return error;
        Sleep(1U << tries);
    }
    return 0;
}

static bool is_device(const char *path) {
    HANDLE file = open_existing(path, 0);
    if (file == INVALID_HANDLE_VALUE) return false;

    DWORD type = GetFileType(file);
    CloseHandle(file);
    return type != FILE_TYPE_DISK;
}

int fy_file_replace(const char *path, const void *bytes, size_t size, bool disposable) {
    if (is_folder(path)) return EISDIR;
    if (is_device(path)) return ENOTSUP;

    char *temporary = fy_temporary_path(path, GetCurrentProcessId());
    if (!temporary) return ENOMEM;

    HANDLE file =
        CreateFileA(temporary, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    int error = file == INVALID_HANDLE_VALUE ? last_error() : write_all(file, bytes, size);
    if (file != INVALID_HANDLE_VALUE) {
        if (!error && !disposable && !FlushFileBuffers(file)) error = last_error();
        if (!CloseHandle(file) && !error) error = last_error();
        if (!error) error = rename_over(temporary, path, disposable);
        if (error) DeleteFileA(temporary);
    }
    free(temporary);
    return error;
}

int fy_file_remove(const char *path) {
    int error = DeleteFileA(path) ? 0 : last_error();
    return error == ENOENT ? 0 : error;
}

void fy_file_touch(const char *path) {
    HANDLE file = open_existing(path, FILE_WRITE_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE) return;

    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

/* A folder does not open this way. */
bool fy_file_identify(const char *path, fy_file_identity *identity) {
    HANDLE file = open_existing(path, 0);
    if (file == INVALID_HANDLE_VALUE) return false;

    BY_HANDLE_FILE_INFORMATION about;
    bool regular = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &about);
    CloseHandle(file);
    if (!regular) return false;

    *identity = (fy_file_identity){about.dwVolumeSerialNumber,
                                   (uint64_t)join(about.nFileIndexHigh, about.nFileIndexLow)};
    return true;
}

static bool is_separator(char letter) {
    return letter == '/' || letter == '\\';
}

/* In some code pages, a character's second byte may look like a backslash. */
static const char *next_character(const char *text) {
    return text + (IsDBCSLeadByte((BYTE)text[0]) && text[1] ? 2 : 1);
}

size_t fy_path_folder_size(const char *path) {
    size_t size = 0;

    for (const char *at = path; *at; at = next_character(at)) {
        if (is_separator(*at)) size = (size_t)(at - path) + 1;
    }
    return size;
}

bool fy_path_is_absolute(const char *path) {
    return is_separator(path[0]) || (path[0] && path[1] == ':');
}

char *fy_path_resolve(const char *path) {
    HANDLE file = open_existing(path, 0);
    if (file == INVALID_HANDLE_VALUE) {
        errno = last_error();
        return NULL;
    }

    DWORD room = GetFinalPathNameByHandleA(file, NULL, 0, FILE_NAME_NORMALIZED) + 1;
    char *target = malloc(room);
    DWORD size = target ? GetFinalPathNameByHandleA(file, target, room, FILE_NAME_NORMALIZED) : 0;
    CloseHandle(file);
    if (size && size < room) return target;

    int error = target ? EIO : ENOMEM;
    free(target);
    errno = error;
    return NULL;
}

int fy_folder_make_private(const char *path) {
    if (is_folder(path)) return 0;
    char *partial = fy_string_duplicate(path);
    if (!partial) return ENOMEM;

    /* A parent's failure shows, with the right cause, when the last folder is made. */
    for (const char *at = path; *at; at = next_character(at)) {
        if (!is_separator(*at)) continue;
        partial[at - path] = '\0';
        CreateDirectoryA(partial, NULL);
        partial[at - path] = *at;
    }
    free(partial);

    int error = CreateDirectoryA(path, NULL) ? 0 : last_error();
    if (error != EEXIST) return error;
    return is_folder(path) ? 0 : ENOTDIR;
}

static int64_t ticks(FILETIME time) {
    return join(time.dwHighDateTime, time.dwLowDateTime);
}

int fy_folder_visit(const char *path, void (*visit)(const fy_folder_entry *, void *), void *state) {
    fy_text pattern = {0};
    WIN32_FIND_DATAA item;

    fy_text_print(&pattern, "%s/*", path);
    HANDLE search = pattern.failed ? INVALID_HANDLE_VALUE : FindFirstFileA(pattern.data, &item);
    int error = search != INVALID_HANDLE_VALUE ? 0 : pattern.failed ? ENOMEM : last_error();
    fy_text_free(&pattern);
    if (error) return error;

    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    do {
        if (item.dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT))
            continue;
        int64_t size = join(item.nFileSizeHigh, item.nFileSizeLow);
        int64_t age = (ticks(now) - ticks(item.ftLastWriteTime)) * NANOSECONDS_IN_TICK;
        visit(&(fy_folder_entry){item.cFileName, size, age}, state);
    } while (FindNextFileA(search, &item));
    FindClose(search);
    return 0;
}
