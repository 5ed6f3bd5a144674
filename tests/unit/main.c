/* Run from the repository's root, since some tests read tests/fixtures. */
#include "support.h"

int main(void) {
    int (*const groups[])(void) = {
        number_tests,   text_tests,      map_tests,      crc32c_tests,    fast_path_tests,
        dtype_tests,    histogram_tests, columns_tests,  store_tests,     buckets_tests,
        settle_tests,   growth_tests,    reader_tests,   alerts_tests,    binner_tests,
        console_tests,  roots_tests,     training_tests, budget_tests,    repeats_tests,
        role_tests,     json_tests,      real_tests,     json_scan_tests, json_logs_tests,
        settings_tests, ending_tests,    webhook_tests,  machine_tests,   allocation_tests};
    int failed = 0;

    for (size_t i = 0; i < COUNT_OF(groups); i++)
        failed += groups[i]();
    return failed != 0;
}
