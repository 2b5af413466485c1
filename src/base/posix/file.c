#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int read_all(int file, size_t limit, fy_text *text) {
    char chunk[16384];
    size_t total = 0;

    for (;;) {
        ssize_t size = read(file, chunk, sizeof chunk);
        if (size < 0 && errno == EINTR) continue;
        if (size < 0) return errno;
        total += (size_t)size;
        if (total > limit) return EFBIG;
        fy_text_append(text, chunk, (size_t)size);
        if (text->failed) return ENOMEM;
        if (size == 0) return 0;
    }
}

int fy_file_read(const char *path, size_t limit, fy_text *text) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return errno;

    struct stat about;
    bool too_large =
        !fstat(file, &about) && S_ISREG(about.st_mode) && (size_t)about.st_size > limit;
    int error = too_large ? EFBIG : read_all(file, limit, text);
    close(file);
    return error;
}

static int write_all(int file, const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(file, bytes, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return errno;
        bytes += written;
        size -= (size_t)written;
    }
    return 0;
}

int fy_file_replace(const char *path, const void *bytes, size_t size, bool disposable) {
    struct stat about;

    /* Renaming over a device or a pipe would destroy it. */
    if (!stat(path, &about) && !S_ISREG(about.st_mode))
        return S_ISDIR(about.st_mode) ? EISDIR : ENOTSUP;

    char *temporary = fy_temporary_path(path, getpid());
    if (!temporary) return ENOMEM;

    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, disposable ? 0600 : 0666);
    int error = file < 0 ? errno : write_all(file, bytes, size);
    if (file >= 0) {
        if (!error && !disposable && fsync(file)) error = errno;
        if (close(file) && !error) error = errno;
        if (!error && rename(temporary, path)) error = errno;
        if (error) unlink(temporary);
    }
    free(temporary);
    return error;
}

int fy_file_remove(const char *path) {
    return unlink(path) && errno != ENOENT ? errno : 0;
}

void fy_file_touch(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

bool fy_file_identify(const char *path, fy_file_identity *identity) {
    struct stat about;
    if (stat(path, &about) || !S_ISREG(about.st_mode)) return false;
    *identity = (fy_file_identity){about.st_dev, about.st_ino};
    return true;
}

size_t fy_path_folder_size(const char *path) {
    const char *last = strrchr(path, '/');
    return last ? (size_t)(last - path) + 1 : 0;
}

bool fy_path_is_absolute(const char *path) {
    return path[0] == '/';
}

char *fy_path_resolve(const char *path) {
    return realpath(path, NULL);
}

static int make_folders(const char *path) {
    char *partial = fy_string_duplicate(path);
    if (!partial) return ENOMEM;

    /* A parent's failure shows, with the right cause, when the last folder is made. */
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, 0700);
        *slash = '/';
    }
    free(partial);
    return mkdir(path, 0700) && errno != EEXIST ? errno : 0;
}

int fy_folder_make_private(const char *path) {
    struct stat about;

    if (stat(path, &about)) {
        int error = make_folders(path);
        if (error) return error;
        if (stat(path, &about)) return errno;
    }
    if (!S_ISDIR(about.st_mode)) return ENOTDIR;
    return about.st_uid == geteuid() && !(about.st_mode & (S_IWGRP | S_IWOTH)) ? 0 : EPERM;
}

int fy_folder_visit(const char *path, void (*visit)(const fy_folder_entry *, void *), void *state) {
    DIR *folder = opendir(path);
    if (!folder) return errno;

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    for (const struct dirent *item = readdir(folder); item; item = readdir(folder)) {
        struct stat about;
        if (fstatat(dirfd(folder), item->d_name, &about, AT_SYMLINK_NOFOLLOW)) continue;
        if (!S_ISREG(about.st_mode)) continue;

        int64_t age = (int64_t)(now.tv_sec - about.st_mtim.tv_sec) * 1000000000 +
                      (now.tv_nsec - about.st_mtim.tv_nsec);
        visit(&(fy_folder_entry){item->d_name, about.st_size, age}, state);
    }
    closedir(folder);
    return 0;
}
