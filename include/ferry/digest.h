/* Digests of many messages at once, for checksums and deduplication. */
#ifndef FERRY_DIGEST_H
#define FERRY_DIGEST_H

#include <ferry/op.h>

FERRY_BEGIN_

typedef enum ferry_digest_kind {
    FERRY_MD5 = 1,
    FERRY_SHA1 = 2,
    FERRY_SHA256 = 3,
    FERRY_SHA512 = 4
} ferry_digest_kind;

typedef struct ferry_digest_options {
    uint32_t struct_size;
    uint32_t reserved;
} ferry_digest_options;

/* The bytes of one digest; 0 for what is no kind. */
size_t ferry_digest_size(ferry_digest_kind kind);

/* Message i is bytes[offsets[i]] to bytes[offsets[i + 1] - 1]. `bytes` is u8 or i8, `offsets` has
 * 32- or 64-bit integers, and both have one axis. `out` is u8[messages, ferry_digest_size(kind)].
 *
 * The offsets are checked first, so the call waits for them wherever they are. One message is
 * serial work, so a device needs many to be fast. */
ferry_status ferry_digest(ferry_queue *queue, ferry_array out, ferry_digest_kind kind,
                          ferry_array bytes, ferry_array offsets,
                          const ferry_digest_options *options);

/* The same for messages of one length: the bytes of each row of an array with two axes, of any
 * type. */
ferry_status ferry_digest_rows(ferry_queue *queue, ferry_array out, ferry_digest_kind kind,
                               ferry_array rows, const ferry_digest_options *options);

FERRY_END_

#endif
