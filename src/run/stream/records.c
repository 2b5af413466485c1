/* Rows that are records of any length. */
#include "memory/offsets.h"
#include "run/stream/stream.h"

#include <inttypes.h>
#include <string.h>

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
        int64_t offset = fy_offset_at(offsets, i);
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

static int64_t cut_array(const fy_stream *stream, fy_berth *berth, const ferry_array *rebased,
                         int64_t most) {
    const fy_port *records = stream->records;
    const ferry_array *offsets = &records->offsets.array;
    int64_t length = 0;

    berth->first = fy_offset_at(offsets, stream->fed);
    while (length < fy_min(most, stream->total - stream->fed)) {
        int64_t end = fy_offset_at(offsets, stream->fed + length + 1) - berth->first;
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

/* The size of the record `at` bytes into the carry, or 0 unless all of it is there. */
static ferry_status measure(const fy_port *records, int64_t at, int64_t index, int64_t *size) {
    const ferry_source *source = &records->source;
    size_t left = (size_t)(records->carried - at);
    size_t length = 0;

    *size = 0;
    if (!left) return FERRY_OK;
    ferry_status status =
        source->measure(source->state, records->carry + at, left, records->ended, &length);
    if (status) {
        fy_callback_outcome(status, "its `measure` function");
        fy_prefix_message("record %" PRId64, index);
        return status;
    }
    if ((length ? length : left) > (size_t)records->longest) return too_long(records, index);
    if (length % (size_t)records->row_bytes)
        return fy_invalid("record %" PRId64 " has %zu bytes, which is not a whole number of %s",
                          index, length, fy_type_phrase(records->layout.type).text);
    if (length <= left) *size = (int64_t)length;
    if (*size || !records->ended) return FERRY_OK;
    return fy_invalid("the source ended inside record %" PRId64 ", after %zu bytes of it", index,
                      left);
}

static ferry_status read_more(fy_stream *stream, fy_port *records, int64_t room) {
    records->carried -= records->cursor;
    if (records->cursor)
        memmove(records->carry, records->carry + records->cursor, (size_t)records->carried);
    records->cursor = 0;

    ferry_status status = fy_source_read(stream, records, records->carry, room, &records->carried);
    if (!status) fy_clear_message();
    return status;
}

/* The source is read only when no whole record is at hand, so a slow one holds back few. */
static ferry_status cut_source(fy_stream *stream, fy_berth *berth, const ferry_array *offsets,
                               int64_t most, int64_t *length) {
    fy_port *records = stream->records;
    int64_t room = berth->staged.extent.bytes;
    ferry_status status = FERRY_OK;
    int64_t used = 0;

    fy_clear_message();
    while (!status && *length < most) {
        int64_t size = 0;
        status = measure(records, records->cursor + used, stream->fed + *length, &size);
        used += size;
        if (size) set_offset(offsets, ++*length, used / records->row_bytes);
        else if (status || records->ended || records->carried - records->cursor == room) break;
        else status = read_more(stream, records, room);
    }
    memcpy(berth->staged.array.data, records->carry + records->cursor, (size_t)used);
    records->cursor += used;
    berth->count = used / records->row_bytes;
    return status;
}

ferry_status fy_records_cut(fy_stream *stream, fy_chunk_slot *slot, int64_t *length) {
    fy_berth *data = &slot->berths[stream->records - stream->ports];
    const ferry_array *offsets = &slot->berths[stream->offsets - stream->ports].staged.array;

    *length = data->count = 0;
    set_offset(offsets, 0, 0);
    if (!fy_port_is_array(stream->records))
        return cut_source(stream, data, offsets, slot->most, length);
    *length = cut_array(stream, data, offsets, slot->most);
    return FERRY_OK;
}
