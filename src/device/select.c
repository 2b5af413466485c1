/* Choosing a device. */
#include "base/settings.h"
#include "base/trace.h"
#include "device/device.h"
#include "device/launcher.h"

#include <stdlib.h>
#include <string.h>

static const char *kind_name(ferry_device_kind kind) {
    if (kind == FERRY_DEVICE_CPU) return "cpu";
    return kind == FERRY_DEVICE_GPU ? "gpu" : "accelerator";
}

/* Compute units mean different things to different vendors, so a GPU with its own memory outranks
 * an integrated one whatever their counts. */
static int class_of(const ferry_device *device) {
    if (device->kind == FERRY_DEVICE_GPU) return device->unified_memory ? 2 : 3;
    return device->kind == FERRY_DEVICE_CPU;
}

static bool stronger(const ferry_device *a, const ferry_device *b) {
    if (class_of(a) != class_of(b)) return class_of(a) > class_of(b);
    return (uint64_t)a->compute_units * a->clock_mhz > (uint64_t)b->compute_units * b->clock_mhz;
}

/* Reads "[DOMAIN:]BUS:DEVICE[.FUNCTION]" into one number; -1 if the text is something else. */
static int64_t pci_number(const char *text) {
    uint64_t number = 0;
    int fields = 0;

    if (text[strspn(text, "0123456789abcdefABCDEF:.")]) return -1;
    for (char *end = NULL;; text = end + 1) {
        uint64_t field = strtoull(text, &end, 16);
        if (end == text || field > (fields ? 0xffu : 0xffffffffu)) return -1;
        number = number << 8 | field;
        if (++fields > 3) return -1;
        if (*end == ':') continue;

        uint64_t function = *end == '.' ? strtoull(end + 1, &end, 16) : 0;
        return fields < 2 || *end || function > 7 ? -1 : (int64_t)(number << 8 | function);
    }
}

static bool matches(const ferry_device *device, const char *selector) {
    if (!selector || !*selector) return true;
    if (!selector[strspn(selector, "0123456789")]) {
        /* "4090" is no index on any machine, and is part of a name. */
        if (strlen(selector) < 3) return strtoul(selector, NULL, 10) == device->index;
        return fy_contains_folded(device->name, selector);
    }
    for (ferry_device_kind kind = FERRY_DEVICE_CPU; kind <= FERRY_DEVICE_ACCELERATOR; kind++) {
        if (fy_equals_folded(selector, kind_name(kind))) return device->kind == kind;
    }
    int64_t address = pci_number(selector);
    if (address >= 0) return address == pci_number(device->pci_address);

    return fy_contains_folded(device->name, selector) ||
           fy_contains_folded(device->vendor, selector) ||
           fy_contains_folded(device->platform, selector);
}

/* What follows "rank:", or "" for "rank" alone. NULL for any other selector. */
static const char *after_rank(const char *selector) {
    if (!selector) return NULL;
    if (fy_equals_folded(selector, "rank")) return "";
    return fy_equals_folded(fy_phrase_of("%.5s", selector).text, "rank:") ? selector + 5 : NULL;
}

static bool is_peer(const ferry_device *device, const ferry_device *best, const char *selector) {
    return class_of(device) == class_of(best) && matches(device, selector);
}

/* Deals the matches of the best one's class to the node's processes, in index order. */
static ferry_status deal(const fy_device *devices, size_t count, const char *selector,
                         const ferry_device *best, const ferry_device **device) {
    int64_t place = 0;
    int64_t peers = 0;

    ferry_status status = fy_place_on_node(&place);
    if (status) return status;
    for (size_t i = 0; i < count; i++)
        peers += is_peer(&devices[i].about, best, selector);
    for (size_t i = 0, turn = 0; i < count; i++) {
        if (!is_peer(&devices[i].about, best, selector)) continue;
        if ((int64_t)turn++ == place % peers) *device = &devices[i].about;
    }
    return FERRY_OK;
}

static ferry_status not_found(const char *wanted, const fy_device *devices, size_t count) {
    fy_text list = {0};

    for (size_t i = 0; i < count; i++) {
        const ferry_device *device = &devices[i].about;
        fy_text_print(&list, "\n  %zu: %s (%s, %s%s%s)", i, device->name, kind_name(device->kind),
                      device->platform, *device->pci_address ? ", " : "", device->pci_address);
    }
    fy_set_message("no device matches %s. These are present:%s", wanted, fy_text_string(&list));
    fy_text_free(&list);
    return FERRY_ERROR_NO_DEVICE;
}

ferry_status ferry_device_find(const char *selector, const ferry_device **device) {
    FY_TRACE_CALL();
    fy_device *devices = NULL;
    size_t count = 0;

    if (!device) return fy_within(fy_require(device), __func__);
    *device = NULL;
    ferry_status status = fy_devices(&devices, &count);
    if (status) return status;

    bool given = selector && *selector;
    if (!given) selector = fy_environment("FERRY_DEVICE");
    const char *among = after_rank(selector);
    const ferry_device *best = NULL;
    for (size_t i = 0; i < count; i++) {
        const ferry_device *candidate = &devices[i].about;
        if (!matches(candidate, among ? among : selector)) continue;
        if (!best || stronger(candidate, best)) best = candidate;
    }
    if (!best)
        return not_found(fy_phrase_of("%s\"%s\"", given ? "" : "FERRY_DEVICE=", selector).text,
                         devices, count);
    if (among) return deal(devices, count, among, best, device);
    *device = best;
    return FERRY_OK;
}

ferry_status ferry_device_at(size_t index, const ferry_device **device) {
    fy_device *devices = NULL;
    size_t count = 0;

    if (!device) return fy_within(fy_require(device), __func__);
    *device = NULL;
    ferry_status status = fy_devices(&devices, &count);
    if (status) return status;
    if (index >= count) return not_found(fy_phrase_of("index %zu", index).text, devices, count);
    *device = &devices[index].about;
    return FERRY_OK;
}
