#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Memory grows with what really arrives, never with what a header claims. */
static int read_stream(int descriptor, bool (*wants_more)(const input *), input *file) {
    size_t room = 0;

    for (;;) {
        if (file->size == room) {
            if (room && !wants_more(file)) return 0;
            room = room * 2 + 65536;
            char *grown = realloc(file->data, room);
            if (!grown) return ENOMEM;
            file->data = grown;
        }
        ssize_t size = read(descriptor, file->data + file->size, room - file->size);
        if (size == 0) return 0;
        if (size < 0 && errno != EINTR) return errno;
        if (size > 0) file->size += (size_t)size;
    }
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
    int error = map(descriptor, file) ? 0 : read_stream(descriptor, wants_more, file);
    if (!piped) close(descriptor);
    if (!error) return CLI_OK;

    cli_say("cannot read %s: %s", file->name, strerror(error));
    input_close(file);
    return CLI_FAILED;
}

void input_close(input *file) {
    if (file->mapped) munmap(file->data, file->size);
    else free(file->data);
    *file = (input){0};
}
