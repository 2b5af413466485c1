#include "transfer/layout.h"

#include "base/checked.h"
#include "base/clock.h"
#include "base/pages.h"
#include "base/trace.h"
#include "memory/type.h"

#include <string.h>

typedef struct axis {
    int64_t length;
    int64_t strides[2];
} axis;

/* Lists the axes by the lead side's stride, turned so that it is positive. */
static int sort_axes(const ferry_array *to, const ferry_array *from, fy_side lead, axis *axes,
                     int64_t start[2]) {
    int count = 0;

    for (int i = to->ndim - 1; i >= 0; i--) {
        axis next = {to->shape[i], {to->strides[i], from->strides[i]}};
        if (next.length == 1) continue;

        bool backward = next.strides[lead] < 0;
        for (int side = 0; side < 2 && backward; side++) {
            start[side] += (next.length - 1) * next.strides[side];
            next.strides[side] = -next.strides[side];
        }
        int at = count++;
        for (; at > 0 && axes[at - 1].strides[lead] > next.strides[lead]; at--)
            axes[at] = axes[at - 1];
        axes[at] = next;
    }
    return count;
}

fy_layout fy_layout_of(const ferry_array *to, const ferry_array *from, fy_side lead) {
    fy_layout layout = {.run = fy_type_bytes(to->type), .bytes = fy_type_bytes(to->type)};
    axis axes[FERRY_MAX_DIMS];

    int count = sort_axes(to, from, lead, axes, layout.start);
    for (const axis *next = axes; next < axes + count; next++) {
        int last = layout.ndim - 1;
        bool continues = true;
        for (int side = 0; side < 2; side++) {
            int64_t end = last < 0 ? layout.run : layout.strides[side][last] * layout.shape[last];
            continues &= next->strides[side] == end;
        }

        layout.bytes *= next->length;
        if (continues) {
            *(last < 0 ? &layout.run : &layout.shape[last]) *= next->length;
            continue;
        }
        layout.shape[layout.ndim] = next->length;
        layout.strides[FY_TO][layout.ndim] = next->strides[FY_TO];
        layout.strides[FY_FROM][layout.ndim] = next->strides[FY_FROM];
        layout.ndim++;
    }
    return layout;
}

fy_layout fy_layout_packed(const fy_layout *layout, fy_side side) {
    fy_layout packed = *layout;
    int64_t stride = layout->run;

    for (int i = 0; i < layout->ndim; i++) {
        packed.strides[side][i] = stride;
        stride *= layout->shape[i];
    }
    return packed;
}

bool fy_same_strides(const ferry_array *a, const ferry_array *b) {
    for (int i = 0; i < a->ndim; i++) {
        if (a->shape[i] > 1 && a->strides[i] != b->strides[i]) return false;
    }
    return true;
}

static inline void copy_each(char *to, const char *from, const fy_layout *layout, int64_t count,
                             size_t size) {
    int64_t to_stride = layout->strides[FY_TO][0];
    int64_t from_stride = layout->strides[FY_FROM][0];

    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride, from + i * from_stride, size);
}

/* Runs along the fastest axis. A constant size turns each memcpy into one move. */
static void copy_runs(char *to, const char *from, const fy_layout *layout, int64_t count) {
    switch (layout->run) {
    case 1: copy_each(to, from, layout, count, 1); break;
    case 2: copy_each(to, from, layout, count, 2); break;
    case 4: copy_each(to, from, layout, count, 4); break;
    case 8: copy_each(to, from, layout, count, 8); break;
    case 16: copy_each(to, from, layout, count, 16); break;
    default: copy_each(to, from, layout, count, (size_t)layout->run); break;
    }
}

void fy_layout_copy(const fy_layout *layout, char *to, const char *from, int64_t begin,
                    int64_t size, bool stream) {
    enum { LONG_RUN = 4096 };
    int64_t start = fy_tracing() ? fy_now() : 0;

    for (int64_t end = begin + size; begin < end;) {
        int64_t inside = begin % layout->run;
        int64_t at[2] = {layout->start[FY_TO] + inside, layout->start[FY_FROM] + inside};
        int64_t rest = begin / layout->run;
        int64_t left_in_row = layout->ndim ? layout->shape[0] - rest % layout->shape[0] : 0;
        for (int i = 0; i < layout->ndim; i++) {
            at[FY_TO] += rest % layout->shape[i] * layout->strides[FY_TO][i];
            at[FY_FROM] += rest % layout->shape[i] * layout->strides[FY_FROM][i];
            rest /= layout->shape[i];
        }

        int64_t runs = fy_min(left_in_row, (end - begin) / layout->run);
        if (runs && !inside && layout->run < LONG_RUN) {
            copy_runs(to + at[FY_TO], from + at[FY_FROM], layout, runs);
            begin += runs * layout->run;
            continue;
        }
        size_t part = (size_t)fy_min(layout->run - inside, end - begin);
        if (stream) fy_stream_copy(to + at[FY_TO], from + at[FY_FROM], part);
        else memcpy(to + at[FY_TO], from + at[FY_FROM], part);
        begin += (int64_t)part;
    }
    if (start) fy_trace_copied(start, size);
}
