/* Runs a target without libFuzzer: on each seed that a pattern matches, which must be accepted,
 * and then on that seed cut short, and with each of its first bytes changed. */
#include "fuzz.h"

#include <glob.h>

enum { BYTES_CHANGED = 200 };

static bool wants_all(const input *file) {
    (void)file;
    return true;
}

static void replay(const char *path) {
    input seed;

    printf("%s\n", path);
    require(!input_open(path, wants_all, &seed));
    uint8_t *bytes = (uint8_t *)seed.data;
    require(fuzz_one(bytes, seed.size));
    for (size_t at = 0; at < seed.size && at < BYTES_CHANGED; at++) {
        uint8_t change = (uint8_t)(1u << at % 8);

        fuzz_one(bytes, at * seed.size / (seed.size < BYTES_CHANGED ? seed.size : BYTES_CHANGED));
        bytes[at] ^= change;
        fuzz_one(bytes, seed.size);
        bytes[at] ^= change;
    }
    input_close(&seed);
}

int main(int argc, char **argv) {
    glob_t seeds;

    require(argc == 2 && !glob(argv[1], 0, NULL, &seeds));
    for (size_t i = 0; i < seeds.gl_pathc; i++)
        replay(seeds.gl_pathv[i]);
    globfree(&seeds);
    return 0;
}
