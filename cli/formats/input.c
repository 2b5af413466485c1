#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Memory grows with what really arrives, never with what a header claims. */
cli_result input_read_rest(int descriptor, bool (*wants_more)(const input *), input *file) {
    enum { FIRST_ROOM = 65536 };
    size_t room = file->size;

    for (;;) {
        if (file->size == room) {
            if (room >= FIRST_ROOM && !wants_more(file)) return CLI_OK;
            room = room * 2 + FIRST_ROOM;
            char *grown = realloc(file->data, room);
            if (!grown) break;
            file->data = grown;
        }
        ssize_t size = read(descriptor, file->data + file->size, room - file->size);
        if (size == 0) return CLI_OK;
        if (size < 0 && errno != EINTR) break;
        if (size > 0) file->size += (size_t)size;
    }
    return cli_fail("cannot read %s: %s", file->name, strerror(errno));
}

static bool map(int descriptor, input *file) {
    struct stat about;
    if (fstat(descriptor, &about) || !S_ISREG(about.st_mode) || lseek(descriptor, 0, SEEK_CUR))
        return false;

    void *data = mmap(NULL, (size_t)about.st_size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    if (data == MAP_FAILED) return false;
    file->data = data;
    file->size = (size_t)about.st_size;
    file->mapped = true;
    return true;
}

cli_result input_open(const char *path, bool (*wants_more)(const input *), input *file) {
    bool piped = !strcmp(path, "-");
    *file = (input){.name = piped ? "standard input" : path};

    int descriptor = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return cli_fail("cannot read %s: %s", path, strerror(errno));
    cli_result result =
        map(descriptor, file) ? CLI_OK : input_read_rest(descriptor, wants_more, file);
    if (!piped) close(descriptor);
    if (result) input_close(file);
    return result;
}

bool input_has(const input *file, size_t at, const char *text) {
    return at + strlen(text) <= file->size && !memcmp(file->data + at, text, strlen(text));
}

void input_close(input *file) {
    if (file->mapped) munmap(file->data, file->size);
    else free(file->data);
    *file = (input){0};
}
