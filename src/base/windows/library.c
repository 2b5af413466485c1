#include "base/library.h"

#include "base/file.h"

#include <stdlib.h>
#include <windows.h>

static fy_phrase describe(DWORD code) {
    char text[sizeof(fy_phrase)];
    DWORD how =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;

    DWORD size = FormatMessageA(how, NULL, code, 0, text, sizeof text, NULL);
    while (size && (text[size - 1] == ' ' || text[size - 1] == '.'))
        size--;
    return size ? fy_phrase_of("%.*s", (int)size, text) : fy_phrase_of("Windows' error %lu", code);
}

/* A bare name is looked for beside the program and in the system's folder, and never in the current
 * one. A library with a path finds its own dependencies beside it. */
void *fy_library_open(const char *name, fy_phrase *why) {
    char *path = fy_path_folder_size(name) ? _fullpath(NULL, name, 0) : NULL;
    DWORD places = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (path ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0);
    DWORD mode = 0;

    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* no dialog for a damaged file */
    HMODULE library = LoadLibraryExA(path ? path : name, NULL, places);
    if (!library) *why = describe(GetLastError());
    SetThreadErrorMode(mode, NULL);
    free(path);
    return library;
}

fy_function fy_library_function(void *library, const char *name) {
    return (fy_function)GetProcAddress(library, name);
}
