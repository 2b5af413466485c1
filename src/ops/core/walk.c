#include "ops/core/walk.h"

#include "memory/overlap.h"
#include "ops/core/space.h"

#include <string.h>

/* The widest access of a GPU, in bytes, and the widest vector of a CPU, in elements. */
enum { WIDEST_ACCESS = 16, CPU_RUN = 16 };

ferry_status fy_track_input(fy_tracks *tracks, const char *name, const fy_operand *operand,
                            ferry_shape shape) {
    ferry_array view = ferry_view_broadcast(operand->array, shape);

    if (!view.place)
        return fy_invalid("`%s` is %s, which does not broadcast to the shape [%s]", name,
                          fy_array_phrase(&operand->array).text,
                          fy_joined(shape.lengths, (int)shape.ndim, ", ").text);
    tracks->uses[tracks->inputs++] = (fy_use_of){fy_operand_view(operand, view), FY_READS};
    return FERRY_OK;
}

void fy_track_output(fy_tracks *tracks, const fy_operand *operand) {
    tracks->uses[tracks->inputs] = (fy_use_of){*operand, FY_WRITES | FY_NEVER_READS};
    tracks->has_output = true;
}

void fy_track_positions(fy_tracks *tracks, ferry_shape shape, unsigned axes) {
    tracks->uses[fy_track_count(tracks)] = fy_space_positions(shape, axes);
    tracks->has_positions = true;
}

static void copy_tracks(const fy_tracks *from, fy_tracks *to) {
    memcpy(to, from, offsetof(fy_tracks, uses) + (size_t)fy_track_count(from) * sizeof *to->uses);
}

void fy_tracks_of_piece(const fy_tracks *model, const fy_piece *piece, fy_tracks *tracks) {
    copy_tracks(model, tracks);
    for (int i = 0; i < fy_track_count(model); i++)
        tracks->uses[i].operand = piece->arrays[i];
}

int64_t fy_tracks_length(const fy_tracks *tracks, unsigned axes) {
    const ferry_array *array = &tracks->uses->operand.array;
    int64_t length = 1;

    for (int axis = 0; axis < array->ndim; axis++)
        length *= axes >> axis & 1 ? array->shape[axis] : 1;
    return length;
}

void fy_walk_plan(fy_walk *walk, const fy_device *device, const fy_tracks *tracks, unsigned inner,
                  bool writes_runs) {
    int ndim = tracks->uses->operand.array.ndim;
    int count = fy_track_count(tracks);
    int order[FERRY_MAX_DIMS];
    int outer_axes = 0;
    int64_t widest = 1;

    for (int axis = 0; axis < ndim; axis++) {
        if (!(inner >> axis & 1)) order[outer_axes++] = axis;
    }
    for (int axis = 0, next = outer_axes; axis < ndim; axis++) {
        if (inner >> axis & 1) order[next++] = axis;
    }
    copy_tracks(tracks, &walk->tracks);
    fy_space_permute(walk->tracks.uses, count, order);
    walk->inner_axes = fy_space_merge(walk->tracks.uses, count, outer_axes, ndim);
    walk->outer_axes = fy_space_merge(walk->tracks.uses, count, 0, outer_axes);
    walk->writes_runs = writes_runs;
    walk->streams = false;
    walk->outer = fy_tracks_length(tracks, ~inner);
    walk->inner = fy_tracks_length(tracks, inner);

    for (int i = 0; i < tracks->inputs + writes_runs; i++)
        widest = fy_max(widest, fy_type_bytes(tracks->uses[i].operand.array.type));
    walk->run = fy_is_host(device) ? CPU_RUN : WIDEST_ACCESS / widest;
}

/* The kernel has at least one outer and one inner axis. One that the arrays lack is -1. */
static int list_axes(const fy_walk *walk, int *axes) {
    int count = 0;

    if (!walk->outer_axes) axes[count++] = -1;
    for (int axis = 0; axis < walk->outer_axes + walk->inner_axes; axis++)
        axes[count++] = axis;
    if (!walk->inner_axes) axes[count++] = -1;
    return count;
}

static void write_words(fy_walk *walk, const uint64_t *numbers, int number_count) {
    const fy_use_of *uses = walk->tracks.uses;
    int axes[FERRY_MAX_DIMS + 1];
    int axis_count = list_axes(walk, axes);
    int64_t *word = walk->words;

    for (int i = 0; i < axis_count; i++)
        *word++ = axes[i] < 0 ? 1 : uses->operand.array.shape[axes[i]];
    for (const fy_use_of *use = uses; use < uses + fy_track_count(&walk->tracks); use++) {
        *word++ = use->operand.array.offset;
        for (int i = 0; i < axis_count; i++)
            *word++ = axes[i] < 0 ? 0 : use->operand.array.strides[axes[i]];
    }
    for (int i = 0; i < fy_max(1, number_count); i++)
        *word++ = i < number_count ? (int64_t)numbers[i] : 0;
    walk->word_count = (int)(word - walk->words);
}

/* Whether no run crosses from one row of the last axis into the next. */
static bool has_whole_runs(const fy_walk *walk) {
    const ferry_array *array = &walk->tracks.uses->operand.array;
    return walk->inner_axes < 2 || array->shape[array->ndim - 1] % walk->run == 0;
}

static bool runs_are_aligned(const fy_walk *walk, const ferry_array *array, int64_t bytes) {
    int64_t bits = array->offset;

    for (int axis = 0; axis < array->ndim - (walk->inner_axes > 0); axis++)
        bits |= array->strides[axis];
    return has_whole_runs(walk) && bits % bytes == 0;
}

static const char *unit_of(int64_t bytes) {
    if (bytes >= WIDEST_ACCESS) return bytes == WIDEST_ACCESS ? "uint4" : "uint8";
    return bytes == 8 ? "uint2" : fy_c_type(fy_bits_type(bytes));
}

/* The bytes of each store past the caches, for a packed output that would not stay in them anyway;
 * else 0. */
static int64_t streamed_unit(const fy_walk *walk, int track) {
    const fy_use_of *uses = walk->tracks.uses;
    const ferry_array *array = &uses[track].operand.array;
    int64_t unit = fy_min(2 * WIDEST_ACCESS, walk->run * fy_type_bytes(array->type));

    if (track < walk->tracks.inputs || uses[track].operand.extent.bytes < FY_SMALLEST_STREAMED)
        return 0;
    for (int i = 0; i < track; i++) {
        if (fy_same_view(&uses[i].operand.array, array)) return 0;
    }
    while (unit >= WIDEST_ACCESS && !runs_are_aligned(walk, array, unit))
        unit /= 2;
    return unit >= WIDEST_ACCESS && walk->streams ? unit : 0;
}

static void define_track(const fy_walk *walk, fy_job *job, int track, bool in_runs) {
    const ferry_array *array = &walk->tracks.uses[track].operand.array;
    int64_t size = fy_type_bytes(array->type);
    int64_t stride = walk->inner_axes ? array->strides[array->ndim - 1] : size;
    bool half = array->type == FERRY_F16;
    const char *stored = half ? "ushort" : fy_c_type(array->type);
    const char *unit = stored;
    const char *spacing = "STRIDED";

    if (in_runs && !stride) spacing = "REPEATED";
    if (in_runs && stride == size) {
        bool on_cpu = fy_is_host(job->op->device);
        int64_t bytes = on_cpu ? streamed_unit(walk, track) : walk->run * size;
        spacing = on_cpu && bytes ? "STREAMED" : "PACKED";
        if (bytes && runs_are_aligned(walk, array, bytes) &&
            !job->op->device->quirks.fragile_vectors)
            unit = unit_of(bytes);
    }
    fy_text_print(&job->prologue, " X(%d, %s, %s, %s, %s)", track, stored, half ? "half" : "plain",
                  unit, spacing);
}

void fy_walk_define(fy_walk *walk, fy_job *job, const uint64_t *numbers, int count) {
    const fy_tracks *tracks = &walk->tracks;

    write_words(walk, numbers, count);
    fy_job_define(job, "RUN", walk->run);
    fy_job_define(job, "WHOLE_RUNS", has_whole_runs(walk));
    fy_job_define(job, "OUTER_AXES", fy_max(1, walk->outer_axes));
    fy_job_define(job, "INNER_AXES", fy_max(1, walk->inner_axes));
    fy_job_define(job, "INPUTS", tracks->inputs);
    fy_job_define(job, "HAS_OUTPUT", tracks->has_output);
    fy_job_define(job, "HAS_POSITIONS", tracks->has_positions);
    fy_job_define(job, "NUMBERS", fy_max(1, count));
    if (tracks->has_output)
        fy_job_type(job, "out", tracks->uses[tracks->inputs].operand.array.type);

    fy_text_print(&job->prologue, "#define EACH_INPUT(X)");
    for (int i = 0; i < tracks->inputs; i++)
        define_track(walk, job, i, true);
    fy_text_print(&job->prologue, "\n#define THE_OUTPUT(X)");
    if (tracks->has_output) define_track(walk, job, tracks->inputs, walk->writes_runs);
    fy_text_print(&job->prologue, "\n");
}

void fy_walk_pass(const fy_walk *walk, fy_job *job) {
    const fy_tracks *tracks = &walk->tracks;

    for (int i = 0; i < tracks->inputs + tracks->has_output; i++)
        fy_job_buffer(job, &tracks->uses[i].operand);
    fy_job_bytes(job, walk->words, (size_t)walk->word_count * sizeof *walk->words);
}
