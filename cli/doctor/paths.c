#include "doctor/paths.h"

#include "doctor/report.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int paths_visit(const char *folder, const char *pattern, void (*visit)(const char *path)) {
    struct dirent **entries = NULL;
    int visited = 0;

    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) return -1;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        if (!fnmatch(pattern, entries[i]->d_name, 0)) {
            visit(sentence_of("%s%s%s", folder, slash, entries[i]->d_name).text);
            visited++;
        }
        free(entries[i]);
    }
    free(entries);
    return visited;
}

static sentence parent_of(const char *path) {
    const char *slash = strrchr(path, '/');

    if (!slash) return sentence_of(".");
    return sentence_of("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

static int try_writing_in(const char *folder) {
    struct stat about;

    if (stat(folder, &about)) return errno;
    if (!S_ISDIR(about.st_mode)) return ENOTDIR;
    return access(folder, W_OK | X_OK) ? errno : 0;
}

int path_try_writing(const char *file) {
    struct stat about;

    if (stat(file, &about)) return errno == ENOENT ? try_writing_in(parent_of(file).text) : errno;
    if (S_ISDIR(about.st_mode)) return EISDIR;
    return access(file, W_OK) ? errno : 0;
}

int path_try_making(const char *folder) {
    sentence nearest = sentence_of("%s", folder);

    int error = try_writing_in(nearest.text);
    while (error == ENOENT && strcmp(nearest.text, ".") != 0) {
        nearest = parent_of(nearest.text);
        error = try_writing_in(nearest.text);
    }
    return error;
}
