#include "base/map.h"
#include "support.h"

enum { KEYS = 300 };

static void agrees_with_an_array_through_puts_and_removals(void **state) {
    uint32_t keys[KEYS];
    bool is_present[KEYS] = {false};
    size_t count = 0, listed = 0, position = 0;
    map table = {0};
    dice from = {2};

    (void)state;
    for (uint32_t i = 0; i < KEYS; i++)
        keys[i] = i;

    for (int round = 0; round < 50000; round++) {
        size_t i = roll_below(&from, KEYS);
        span key = {(const uint8_t *)&keys[i], sizeof keys[i]};
        assert_ptr_equal(map_get(&table, key), is_present[i] ? &keys[i] : NULL);

        count -= is_present[i];
        is_present[i] = roll_below(&from, 2);
        count += is_present[i];
        if (is_present[i])
            map_put(&table, key, &keys[i]);
        else
            map_remove(&table, key);
        assert_int_equal(table.count, count);
    }

    for (const uint32_t *key; (key = map_next(&table, &position)); listed++)
        assert_true(is_present[*key]);
    assert_int_equal(listed, count);
    map_free(&table);
}

int map_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_an_array_through_puts_and_removals),
    };
    return cmocka_run_group_tests_name("map", tests, NULL, NULL);
}
