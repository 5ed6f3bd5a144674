#include "base/crc32c.h"
#include "formats/tfevents/intact.h"
#include "formats/tfevents/record.h"
#include "os/processor.h"
#include "support.h"

static void matches_the_published_check_values(void **state) {
    static const uint8_t zeros[32];

    (void)state;
    assert_int_equal(crc32c_portable()("123456789", 9), 0xe3069283);
    assert_int_equal(crc32c_portable()(zeros, sizeof zeros), 0x8a9136aa);
}

static void the_hardware_agrees_with_the_tables_at_any_length_and_alignment(void **state) {
    uint8_t bytes[4096];
    dice from = {3};

    (void)state;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)roll_bits(&from);
    for (size_t size = 0; size < sizeof bytes - 8; size++) {
        const uint8_t *start = bytes + roll_below(&from, 8);
        assert_int_equal(processor_crc32c()(start, size), crc32c_portable()(start, size));
    }
}

static void records_of_any_length_are_intact_until_a_bit_is_flipped_or_missing(void **state) {
    uint8_t contents[300];
    dice from = {4};

    (void)state;
    for (size_t length = 0; length < sizeof contents; length++) {
        buffer log = {0};
        contents[length] = (uint8_t)roll_bits(&from);
        record_append(&log, span_of("first"));

        size_t first = log.size;
        record_append(&log, (span){contents, length});
        memset(buffer_reserve(&log, RECORD_PADDING), 0xff, RECORD_PADDING);
        assert_int_equal(intact_records(buffer_span(&log)).size, log.size);

        uint8_t *bytes = (uint8_t *)log.data;
        for (size_t at = first; at < log.size; at++) {
            uint8_t bit = (uint8_t)(1 << roll_below(&from, 8));
            assert_int_equal(intact_records((span){bytes, at}).size, first);
            bytes[at] ^= bit;
            assert_int_equal(intact_records(buffer_span(&log)).size, first);
            bytes[at] ^= bit;
        }
        buffer_free(&log);
    }
}

int crc32c_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_published_check_values),
        cmocka_unit_test(the_hardware_agrees_with_the_tables_at_any_length_and_alignment),
        cmocka_unit_test(records_of_any_length_are_intact_until_a_bit_is_flipped_or_missing),
    };
    return cmocka_run_group_tests_name("crc32c", tests, NULL, NULL);
}
