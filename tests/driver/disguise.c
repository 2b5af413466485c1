/* The part of the test driver that changes what the real one says and does. */
#include "base/hash.h"
#include "base/thread.h"
#include "state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 64, MOST_SOURCES = 4096, PCI_BUS_INFO = 0x410f, PERSISTENT_AMD = 1 << 6 };
enum { CAPABILITY_MAJOR_NV = 0x4000, CAPABILITY_MINOR_NV = 0x4001 };

static fy_mutex lock = FY_MUTEX_INIT;
static struct {
    char key[32];
    fy_phrase value;
} settings[MOST];

static fy_platform platforms[FY_MOST_PLATFORMS];
static size_t platform_count;
static char fake_platforms[2]; /* broken, empty */
static cl_device_id devices[MOST];
static cl_event doomed[MOST];
static _Atomic(cl_program) from_binary;
static _Atomic(cl_kernel) kernel_from_binary;
static atomic_long events_to_spare, events_to_doom, events_doomed;
static atomic_long latest_flags, latest_size, bytes_written, bytes_read, sources;

void disguise_set(const char *key, const char *value) {
    int i = 0;

    if (!strcmp(key, "fail_events")) events_to_doom = strtol(value, NULL, 10);
    if (!strcmp(key, "spare_events")) events_to_spare = strtol(value, NULL, 10);
    fy_lock(&lock);
    while (settings[i].key[0] && strcmp(settings[i].key, key) != 0)
        i++;
    snprintf(settings[i].key, sizeof settings[i].key, "%s", key);
    settings[i].value = fy_phrase_of("%s", value);
    fy_unlock(&lock);
}

long disguise_get(const char *key) {
    if (!strcmp(key, "flags")) return latest_flags;
    if (!strcmp(key, "doomed")) return events_doomed;
    if (!strcmp(key, "sources")) return sources;
    if (!strcmp(key, "written")) return bytes_written;
    return !strcmp(key, "read") ? bytes_read : -1;
}

fy_phrase disguise_setting(const char *key) {
    fy_phrase value = {""};

    fy_lock(&lock);
    for (int i = 0; i < MOST; i++) {
        if (!strcmp(settings[i].key, key)) value = settings[i].value;
    }
    fy_unlock(&lock);
    return value;
}

static bool setting_is(const char *key, const char *value) {
    return !strcmp(disguise_setting(key).text, value);
}

static cl_int answer(const void *bytes, size_t needed, size_t size, void *value, size_t *size_out) {
    if (size_out) *size_out = needed;
    if (value && size < needed) return CL_INVALID_VALUE;
    if (value) memcpy(value, bytes, needed);
    return CL_SUCCESS;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *ids, cl_uint *count) {
    *count = 0;
    if (setting_is("platforms", "none")) return CL_PLATFORM_NOT_FOUND_KHR;
    for (int i = 0; i < 2 && setting_is("platforms", "bad"); i++)
        ids[(*count)++] = (void *)&fake_platforms[i];
    for (size_t i = 0; i < platform_count && *count < room; i++)
        ids[(*count)++] = platforms[i].id;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id id, FY_INFO_PARAMETERS) {
    if ((void *)id == &fake_platforms[0]) return CL_INVALID_PLATFORM;
    if ((void *)id == &fake_platforms[1]) return answer("Empty", 6, size, value, size_out);
    return fy_cl.GetPlatformInfo(id, FY_INFO_ARGUMENTS);
}

static cl_int get_devices(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *ids,
                          cl_uint *count) {
    if ((void *)id == &fake_platforms[1]) return CL_DEVICE_NOT_FOUND;
    return fy_cl.GetDeviceIDs(id, type, room, ids, count);
}

static fy_phrase device_setting(cl_device_id id, const char *key) {
    int index = 0;
    while (devices[index] && devices[index] != id)
        index++;
    devices[index] = id;

    fy_phrase own = disguise_setting(fy_phrase_of("%d.%s", index, key).text);
    return *own.text ? own : disguise_setting(key);
}

static cl_int get_device_info(cl_device_id id, FY_INFO_PARAMETERS) {
    static const struct {
        const char *key;
        size_t size; /* 0 for a string */
        cl_uint what;
    } fields[] = {
        {"name", 0, CL_DEVICE_NAME},           {"driver", 0, CL_DRIVER_VERSION},
        {"version", 0, CL_DEVICE_VERSION},     {"extensions", 0, CL_DEVICE_EXTENSIONS},
        {"vendor", 4, CL_DEVICE_VENDOR_ID},    {"units", 4, CL_DEVICE_MAX_COMPUTE_UNITS},
        {"available", 4, CL_DEVICE_AVAILABLE}, {"max_allocation", 8, CL_DEVICE_MAX_MEM_ALLOC_SIZE},
        {"kind", 8, CL_DEVICE_TYPE},           {"kind", 4, CL_DEVICE_HOST_UNIFIED_MEMORY},
        {"pci_bus", 16, PCI_BUS_INFO},         {"local_memory", 8, CL_DEVICE_LOCAL_MEM_SIZE},
        {"sm_major", 4, CAPABILITY_MAJOR_NV},  {"sm_minor", 4, CAPABILITY_MINOR_NV},
    };

    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (fields[i].what != what) continue;
        fy_phrase text = device_setting(id, fields[i].key);
        if (!*text.text) break;
        if (!fields[i].size) return answer(text.text, strlen(text.text) + 1, size, value, size_out);

        uint64_t numbers[2] = {strtoull(text.text, NULL, 0), 0};
        if (what == CL_DEVICE_TYPE) numbers[0] = CL_DEVICE_TYPE_GPU;
        if (what == CL_DEVICE_HOST_UNIFIED_MEMORY) numbers[0] = !strcmp(text.text, "integrated");
        if (what == PCI_BUS_INFO) numbers[0] <<= 32;
        return answer(numbers, fields[i].size, size, value, size_out);
    }
    return fy_cl.GetDeviceInfo(id, FY_INFO_ARGUMENTS);
}

/* The platform is left out, since the real loader may not know it. */
static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *ids, fy_context_callback notify, void *state,
                                 cl_int *error) {
    (void)properties;
    return fy_cl.CreateContext(NULL, count, ids, notify, state, error);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *error) {
    latest_flags = (long)flags;
    latest_size = (long)size;
    return fy_cl.CreateBuffer(context, flags & ~(cl_mem_flags)PERSISTENT_AMD, size, host, error);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                      cl_mem_migration_flags flags, FY_EVENT_PARAMETERS) {
    long memory = strtol(disguise_setting("memory").text, NULL, 10);
    if (memory && latest_size > memory) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return fy_cl.EnqueueMigrateMemObjects(queue, count, buffers, flags, FY_EVENT_ARGUMENTS);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *ids, const char *flags,
                    fy_build_callback notify, void *state) {
    if (setting_is("optimizer", "broken") && !strstr(flags, "-cl-opt-disable"))
        return CL_BUILD_PROGRAM_FAILURE;
    return fy_cl.BuildProgram(program, count, ids, flags, notify, state);
}

static void count_source(const char *text, size_t size) {
    static fy_hash seen[MOST_SOURCES];
    fy_hash hash = fy_hash_of(text, size ? size : strlen(text));
    long i = 0;

    fy_lock(&lock);
    while (i < sources && memcmp(&seen[i], &hash, sizeof hash) != 0)
        i++;
    if (i == sources && i < MOST_SOURCES) seen[sources++] = hash;
    fy_unlock(&lock);
}

static cl_program from_source(cl_context context, cl_uint count, const char **texts,
                              const size_t *sizes, cl_int *error) {
    from_binary = NULL;
    count_source(texts[count - 1], sizes ? sizes[count - 1] : 0);
    return fy_cl.CreateProgramWithSource(context, count, texts, sizes, error);
}

static cl_program load_binary(cl_context context, cl_uint count, const cl_device_id *ids,
                              const size_t *sizes, const unsigned char **binaries, cl_int *results,
                              cl_int *error) {
    cl_program program =
        fy_cl.CreateProgramWithBinary(context, count, ids, sizes, binaries, results, error);
    from_binary = program;
    return program;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error) {
    cl_kernel kernel = fy_cl.CreateKernel(program, name, error);
    kernel_from_binary = program == from_binary ? kernel : NULL;
    return kernel;
}

static cl_int get_argument_info(cl_kernel kernel, cl_uint index, FY_INFO_PARAMETERS) {
    if (setting_is("arg_info", "none") ||
        (setting_is("arg_info", "source") && kernel == kernel_from_binary))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    return fy_cl.GetKernelArgInfo(kernel, index, FY_INFO_ARGUMENTS);
}

/* Replaces `old` in the list of doomed events, and says whether it was there. */
static bool swap_doomed(cl_event old, cl_event replacement) {
    int i = 0;

    fy_lock(&lock);
    while (i < MOST && doomed[i] != old)
        i++;
    if (i < MOST) doomed[i] = replacement;
    fy_unlock(&lock);
    return i < MOST;
}

static cl_int maybe_doom(cl_int error, const cl_event *event) {
    if (!error && event && events_to_doom > 0 && events_to_spare-- <= 0) {
        events_to_doom--;
        events_doomed++;
        swap_doomed(NULL, *event);
    }
    return error;
}

static cl_int marker(cl_command_queue queue, FY_EVENT_PARAMETERS) {
    return maybe_doom(fy_cl.EnqueueMarkerWithWaitList(queue, FY_EVENT_ARGUMENTS), event);
}

static cl_int barrier(cl_command_queue queue, FY_EVENT_PARAMETERS) {
    return maybe_doom(fy_cl.EnqueueBarrierWithWaitList(queue, FY_EVENT_ARGUMENTS), event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *host, FY_EVENT_PARAMETERS) {
    bytes_written += (long)size;
    return maybe_doom(
        fy_cl.EnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, FY_EVENT_ARGUMENTS),
        event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *host, FY_EVENT_PARAMETERS) {
    bytes_read += (long)size;
    return maybe_doom(
        fy_cl.EnqueueReadBuffer(queue, buffer, blocking, offset, size, host, FY_EVENT_ARGUMENTS),
        event);
}

static cl_int write_rectangle(FY_RECT_PARAMETERS, const void *host, FY_EVENT_PARAMETERS) {
    bytes_written += (long)(region[0] * region[1] * region[2]);
    return fy_cl.EnqueueWriteBufferRect(FY_RECT_ARGUMENTS, host, FY_EVENT_ARGUMENTS);
}

static cl_int read_rectangle(FY_RECT_PARAMETERS, void *host, FY_EVENT_PARAMETERS) {
    bytes_read += (long)(region[0] * region[1] * region[2]);
    return fy_cl.EnqueueReadBufferRect(FY_RECT_ARGUMENTS, host, FY_EVENT_ARGUMENTS);
}

static cl_int get_event_info(cl_event event, FY_INFO_PARAMETERS) {
    cl_int error = fy_cl.GetEventInfo(event, FY_INFO_ARGUMENTS);
    if (!error && *(cl_int *)value == CL_COMPLETE && swap_doomed(event, event))
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return error;
}

static cl_int release_event(cl_event event) {
    swap_doomed(event, NULL);
    return fy_cl.ReleaseEvent(event);
}

/* Real drivers hang or run on after this, so it must never happen. */
static cl_int set_user_event(cl_event event, cl_int state) {
    if (state != CL_COMPLETE) abort();
    return fy_cl.SetUserEventStatus(event, state);
}

void disguise_start(fy_table *table) {
    fy_text notes = {0};

    platform_count = fy_driver_load(NULL, platforms, &notes);
    fy_text_free(&notes);
    *table = fy_cl;
    table->GetPlatformIDs = get_platforms;
    table->GetPlatformInfo = get_platform_info;
    table->GetDeviceIDs = get_devices;
    table->GetDeviceInfo = get_device_info;
    table->CreateContext = create_context;
    table->CreateBuffer = create_buffer;
    table->EnqueueMigrateMemObjects = migrate;
    table->BuildProgram = build;
    table->CreateProgramWithSource = from_source;
    table->CreateProgramWithBinary = load_binary;
    table->CreateKernel = create_kernel;
    table->GetKernelArgInfo = get_argument_info;
    table->EnqueueMarkerWithWaitList = marker;
    table->EnqueueBarrierWithWaitList = barrier;
    table->EnqueueWriteBuffer = write_buffer;
    table->EnqueueReadBuffer = read_buffer;
    table->EnqueueWriteBufferRect = write_rectangle;
    table->EnqueueReadBufferRect = read_rectangle;
    table->GetEventInfo = get_event_info;
    table->ReleaseEvent = release_event;
    table->SetUserEventStatus = set_user_event;
}
