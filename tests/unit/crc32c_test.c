#include "base/crc32c.h"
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

int crc32c_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_the_published_check_values),
        cmocka_unit_test(the_hardware_agrees_with_the_tables_at_any_length_and_alignment),
    };
    return cmocka_run_group_tests_name("crc32c", tests, NULL, NULL);
}
