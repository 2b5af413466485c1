/* The devices that a program gets, with all drivers in one process. */
#include "devices.h"
#include "doctor/child.h"
#include "doctor/topics.h"

#include <string.h>

static void report_device(const ferry_device *device, bool chosen) {
    sentence detail =
        sentence_of("%s (%s)%s\n%s, driver %s%s%s", device->name, device_kind_name(device),
                    chosen ? ", selected" : "", device->platform, device->driver_version,
                    *device->pci_address ? ", PCI " : "", device->pci_address);

    report(VERDICT_OK, fy_phrase_of("device %zu", device->index).text, detail.text, NULL);
    report_put(LIST_DEVICES, device_as_json(device, chosen));
}

static void report_none(const fy_text *notes) {
    sentence detail = sentence_of("there is none. Ferry looked at:\n%.*s",
                                  (int)notes->size - (notes->size > 0), fy_text_string(notes));

    report(VERDICT_FAILED, "device", detail.text,
           "mend the problems above, or install your GPU's OpenCL driver or, to run on the CPU, "
           "PoCL (Debian and Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd)");
}

static void probe(const void *unused) {
    const ferry_device *chosen = NULL;
    fy_text notes = {0};

    (void)unused;
    size_t count = fy_devices_search(fy_environment("FERRY_OPENCL_LIBRARY"), &notes);
    if (!count) report_none(&notes);
    else if (ferry_device_find(cli.devices[0], &chosen))
        report(VERDICT_FAILED, cli.devices[0] ? "--device" : "FERRY_DEVICE", ferry_last_error(),
               "choose a device by its index, its kind or a part of its name");
    for (size_t i = 0; i < count; i++) {
        const ferry_device *device = NULL;
        if (!ferry_device_at(i, &device)) report_device(device, device == chosen);
    }
    fy_text_free(&notes);
}

static bool same_in(const cJSON *a, const cJSON *b, const char *field) {
    return !strcmp(report_field(a, field), report_field(b, field));
}

static bool is_listed(const cJSON *offer) {
    for (const cJSON *each = report_items(LIST_DEVICES)->child; each; each = each->next) {
        if (same_in(each, offer, "name") && same_in(each, offer, "platform")) return true;
    }
    return false;
}

static sentence cure_for_lost(const cJSON *offer) {
    const char *library = report_field(offer, "library");
    bool has_loader = report_count(LIST_LOADED);

    if (!has_loader && fy_environment("FERRY_OPENCL_LIBRARY"))
        return sentence_of("unset FERRY_OPENCL_LIBRARY");
    if (!has_loader) return sentence_of(LOADER_CURE ", or set FERRY_OPENCL_LIBRARY=%s", library);
    if (!strcmp(report_field(offer, "source"), "OCL_ICD_FILENAMES"))
        return sentence_of("name the driver in an .icd file, since not every loader reads "
                           "OCL_ICD_FILENAMES; or set FERRY_OPENCL_LIBRARY=%s",
                           library);
    return sentence_of("set FERRY_OPENCL_LIBRARY=%s to use it alone. The loader refuses it, or it "
                       "clashes with another driver",
                       library);
}

/* Once for each driver. */
static void report_lost_offers(void) {
    const cJSON *last = NULL;

    for (const cJSON *offer = report_items(LIST_OFFERS)->child; offer; offer = offer->next) {
        if (is_listed(offer) || (last && same_in(last, offer, "library"))) continue;
        sentence detail = sentence_of("%s shows it when loaded alone, but programs do not get it",
                                      report_field(offer, "library"));
        report(VERDICT_WARNING, report_field(offer, "name"), detail.text,
               cure_for_lost(offer).text);
        last = offer;
    }
}

void examine_devices(void) {
    child_fate fate;

    if (child_run((child_task){.run = probe}, &fate)) {
        report_lost_offers();
        return;
    }
    const char *sound = report_field(report_items(LIST_OFFERS)->child, "library");
    sentence cure = sentence_of("mend or remove the driver that does this; see Drivers above%s%s",
                                *sound ? ". Until then, set FERRY_OPENCL_LIBRARY=" : "", sound);
    report(VERDICT_FAILED, "device", sentence_of("looking for one %s", fate.story.text).text,
           cure.text);
}
