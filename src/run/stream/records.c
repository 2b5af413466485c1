/* Rows that are records of any length. */
#include "run/stream/stream.h"

#include <inttypes.h>
#include <string.h>

/* An unsigned offset past INT64_MAX comes out negative, and is refused as such. */
static int64_t offset_at(const ferry_array *offsets, int64_t index) {
    const char *place = (const char *)offsets->data + index * offsets->strides[0];
    int64_t wide = 0;
    int32_t narrow = 0;

    if (fy_type_bytes(offsets->type) == sizeof wide) {
        memcpy(&wide, place, sizeof wide);
        return wide;
    }
    memcpy(&narrow, place, sizeof narrow);
    return offsets->type == FERRY_I32 ? narrow : (int64_t)(uint32_t)narrow;
}

static void set_offset(const ferry_array *offsets, int64_t index, int64_t value) {
    if (fy_type_bytes(offsets->type) == sizeof value) ((int64_t *)offsets->data)[index] = value;
    else ((int32_t *)offsets->data)[index] = (int32_t)value;
}

ferry_status fy_records_check(fy_port *records) {
    const ferry_array *offsets = &records->offsets.array;
    int64_t length = records->operand.array.shape[0];
    int64_t longest = 0;

    if (!fy_port_is_array(records)) return FERRY_OK;
    for (int64_t i = 0, before = 0; i < offsets->shape[0]; i++) {
        int64_t offset = offset_at(offsets, i);
        if (offset < before || offset > length)
            return fy_invalid("offset %" PRId64 " is %" PRId64 "; it must lie between %" PRId64
                              " and the data's length, %" PRId64,
                              i, offset, before, length);
        if (i) longest = fy_max(longest, offset - before);
        before = offset;
    }
    records->longest = longest * records->row_bytes;
    return FERRY_OK;
}

static int64_t cut_array(const fy_stream *stream, fy_berth *berth, const ferry_array *rebased) {
    const fy_port *records = stream->records;
    const ferry_array *offsets = &records->offsets.array;
    int64_t most = fy_min(stream->options.chunk_length, stream->total - stream->fed);
    int64_t length = 0;

    berth->first = offset_at(offsets, stream->fed);
    while (length < most) {
        int64_t end = offset_at(offsets, stream->fed + length + 1) - berth->first;
        if (end > records->layout.shape[0]) break;
        berth->count = end;
        set_offset(rebased, ++length, end);
    }
    return length;
}

static ferry_status too_long(const fy_port *records, int64_t index) {
    return fy_invalid("record %" PRId64 " is longer than %" PRId64 " bytes; raise the source's "
                      "`longest_record`",
                      index, records->longest);
}

static ferry_status cut_source(const fy_stream *stream, fy_berth *berth, const ferry_array *offsets,
                               int64_t *length) {
    fy_port *records = stream->records;
    char *buffer = berth->staged.array.data;
    int64_t got = 0;
    int64_t used = 0;

    ferry_status status = fy_source_read(records, buffer, berth->staged.extent.bytes, &got);
    if (status) return status;
    while (used < got && *length < stream->options.chunk_length) {
        size_t left = (size_t)(got - used);
        size_t size =
            records->source.measure(records->source.state, buffer + used, left, records->ended);
        if (size > (size_t)records->longest) return too_long(records, stream->fed + *length);
        if (!size || size > left) break;
        if (size % (size_t)records->row_bytes)
            return fy_invalid("record %" PRId64 " has %zu bytes, which is not a whole number of %s",
                              stream->fed + *length, size,
                              fy_type_phrase(records->layout.type).text);
        used += (int64_t)size;
        berth->count = used / records->row_bytes;
        set_offset(offsets, ++*length, berth->count);
    }

    fy_source_carry(records, buffer + used, got - used);
    if (*length || !got) return FERRY_OK;
    if (!records->ended) return too_long(records, stream->fed);
    return fy_invalid("the source ended inside record %" PRId64 ", after %" PRId64 " bytes of it",
                      stream->fed, got);
}

ferry_status fy_records_cut(fy_stream *stream, fy_chunk_slot *slot, int64_t *length) {
    fy_berth *data = &slot->berths[stream->records - stream->ports];
    fy_berth *offsets = &slot->berths[stream->offsets - stream->ports];
    ferry_status status = FERRY_OK;

    *length = data->count = 0;
    set_offset(&offsets->staged.array, 0, 0);
    if (fy_port_is_array(stream->records))
        *length = cut_array(stream, data, &offsets->staged.array);
    else status = cut_source(stream, data, &offsets->staged.array, length);
    offsets->count = *length + 1;
    return fy_port_blame(stream, stream->records, status);
}
