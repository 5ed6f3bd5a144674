#include "formats/tfevents/intact.h"

#include "base/crc32c_instruction.h"
#include "formats/tfevents/record.h"
#include "os/processor.h"

/* The length of the payload of the record at the front, if all of that is there. */
static inline bool take_length(span bytes, size_t *length) {
    if (bytes.size < RECORD_FRAME_BYTES || load_u64(bytes.data) > bytes.size - RECORD_FRAME_BYTES)
        return false;
    *length = (size_t)load_u64(bytes.data);
    return true;
}

/* Both return what is left. */

static span skip_by_function(span rest, crc32c_function *crc) {
    for (size_t length; take_length(rest, &length) &&
                        record_checksum_follows(crc, rest.data, RECORD_LENGTH_BYTES) &&
                        record_checksum_follows(crc, rest.data + RECORD_HEADER_BYTES, length);)
        rest = span_after(rest, RECORD_FRAME_BYTES + length);
    return rest;
}

#ifdef CRC32C_TARGET
/* A payload is filled up to whole words with zeros in front, which saves a loop over its last
 * bytes. Item n is the state that n zero bytes turn into the usual first one, all ones.
 */
static const uint32_t BEFORE_ZEROS[8] = {0xffffffff, 0xa942e6bc, 0x2804363b, 0x96db52a8,
                                         0x641f6454, 0xcbaa9b55, 0x08de2648, 0xf145ff88};

enum { WORD_BYTES = 8, UNROLLED_BYTES = 4 * WORD_BYTES, MAX_SHORT_BYTES = 256 };

/* For a payload of one byte or more. It ends at `end`. */
CRC32C_ON_HARDWARE static inline uint32_t checksum_of_short(const uint8_t *end, size_t size) {
    size_t zeros = (0 - size) % WORD_BYTES;
    crc32c_state state = CRC32C_ADD_U64(BEFORE_ZEROS[zeros], load_u64(end - size) << 8 * zeros);

    for (size_t left = size + zeros - WORD_BYTES; left > UNROLLED_BYTES; left -= WORD_BYTES)
        state = CRC32C_ADD_U64(state, load_u64(end - left));
#pragma GCC unroll 4
    for (size_t left = UNROLLED_BYTES; left; left -= WORD_BYTES) {
        if (size > left)
            state = CRC32C_ADD_U64(state, load_u64(end - left));
    }
    return ~(uint32_t)state;
}

CRC32C_ON_HARDWARE static span skip_by_instruction(span rest, crc32c_function *crc) {
    for (size_t length; take_length(rest, &length);) {
        const uint8_t *end = rest.data + RECORD_HEADER_BYTES + length;
        uint32_t of_payload = length && length <= MAX_SHORT_BYTES ? checksum_of_short(end, length)
                                                                  : crc(end - length, length);

        if (crc32c_mask(of_payload) != load_u32(end) ||
            crc32c_mask(~(uint32_t)CRC32C_ADD_U64(~0U, (uint64_t)length)) !=
                load_u32(rest.data + RECORD_LENGTH_BYTES))
            break;
        rest = span_after(rest, RECORD_FRAME_BYTES + length);
    }
    return rest;
}
#else
#define skip_by_instruction skip_by_function
#endif

span intact_records(span bytes) {
    crc32c_function *crc = processor_crc32c();
    span rest =
        processor_has_crc32c() ? skip_by_instruction(bytes, crc) : skip_by_function(bytes, crc);

    return (span){bytes.data, bytes.size - rest.size};
}
