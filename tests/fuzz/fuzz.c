#include "fuzz.h"

#include "host.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    fuzz_one(bytes, size);
    return 0;
}

bool fuzz_load(const uint8_t *bytes, size_t size, file_format first, file_format last, loaded *in) {
    *in = (loaded){.file = {.name = "input", .data = cli_allocate(size, 1), .size = size}};
    memcpy(in->file.data, bytes, size);

    file_format format = format_recognise(&in->file, &(const char *){NULL});
    return format >= first && format <= last && !load_bytes(0, in);
}

static int emptied_descriptor(void) {
    static int descriptor;

    if (!descriptor) descriptor = memfd_create("fuzz", 0);
    require(!ftruncate(descriptor, 0) && !lseek(descriptor, 0, SEEK_SET));
    return descriptor;
}

const char *fuzz_file(const void *bytes, size_t size) {
    static char path[32];
    int descriptor = emptied_descriptor();

    require(write(descriptor, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}

static bool same_part(long double a, long double b) {
    return a == b || (isnan(a) && isnan(b));
}

static void require_same(ferry_array a, ferry_array b) {
    size_t size = ferry_type_size(a.type);

    require(a.type == b.type && a.ndim == b.ndim);
    require(!memcmp(a.shape, b.shape, a.ndim * sizeof *a.shape));
    for (size_t at = 0; at < (size_t)ferry_array_elements(a) * size; at += size) {
        if (!memcmp((char *)a.data + at, (char *)b.data + at, size)) continue;
        element_number before = element_load((char *)a.data + at, a.type);
        element_number after = element_load((char *)b.data + at, a.type);
        require(same_part(before.real, after.real) && same_part(before.imaginary, after.imaginary));
    }
}

void fuzz_round_trip(const loaded *in, file_format format) {
    const char *path = fuzz_file("", 0);
    destination to = {.file.name = path, .format = format};
    ferry_array packed;
    void *memory = NULL;
    loaded again;

    require(!host_allocate("copy", in->array.type, ferry_array_shape(in->array), &memory, &packed));
    require(host_convert(packed, in->array, false, NULL));
    require(!save_array(&to, packed));
    output_discard(&to.file);
    require(!load_path(path, packed.type, &again));
    require_same(packed, again.array);
    load_free(&again);
    free(memory);
}
