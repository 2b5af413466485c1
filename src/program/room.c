#include "program/room.h"

#include "program/build.h"

#include <stdlib.h>

/* NVIDIA reports 48 KiB. Larger static arrays have been run on compute capability 9.0 alone. */
enum { ROOMY_CAPABILITY = 90, LARGE_ROOM = 226 * 1024 };

static const char probe[] = "kernel void fill_room(global uint *words) {\n"
                            "    local uint room[WORDS];\n"
                            "    room[words[get_local_id(0)] % WORDS] = words[0];\n"
                            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                            "    words[get_local_id(0)] = room[words[1] % WORDS];\n"
                            "}\n";

/* Any open context serves, and a new one would take long. */
static bool builds(const fy_device *device, const fy_recipe *recipe) {
    fy_context *context = fy_context_any(device);
    fy_build *build = NULL;

    bool built = context && !fy_build_create(context, recipe, NULL, &build);
    fy_build_destroy(build);
    fy_context_release(context);
    return built;
}

/* Most plans that count on the room have no fallback. So an entry in the cache is no proof until
 * this driver has loaded it. */
static bool takes_large_room(const fy_device *device) {
    fy_phrase flags = fy_phrase_of("-w -DWORDS=%d", LARGE_ROOM / 4);
    ferry_build_options options = FERRY_INIT(ferry_build_options, .flags = flags.text);
    fy_recipe recipe = {0};

    char *message = fy_string_duplicate(ferry_last_error());
    if (!message) return false;

    ferry_status status = fy_recipe_create(probe, NULL, &options, &recipe);
    recipe.trusted = true;
    bool takes = !status && builds(device, &recipe);
    fy_recipe_free(&recipe);
    fy_set_message("%s", message);
    free(message);
    return takes;
}

/* All devices of one capability have one driver, and so one answer. */
int64_t fy_local_room(const fy_device *device) {
    enum { UNKNOWN, TAKEN, REFUSED };
    static atomic_int answer;
    int64_t reported = (int64_t)device->about.local_memory;

    if (device->ptx != ROOMY_CAPABILITY) return reported;
    if (answer == UNKNOWN) {
        int unknown = UNKNOWN;
        atomic_compare_exchange_strong(&answer, &unknown,
                                       takes_large_room(device) ? TAKEN : REFUSED);
    }
    return answer == TAKEN ? LARGE_ROOM : reported;
}
