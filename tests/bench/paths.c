/* Counts which way the records of some event files take through the reader.
 *
 *   paths NAME FILE...
 *
 * It prints a row of a Markdown table.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "tail/reader.h"

int main(int count, char **arguments) {
    static const tail_options options = {.is_silent = true};
    if (count < 3) {
        fputs("usage: paths NAME FILE...\n", stderr);
        return 2;
    }

    workbench *bench = must_zalloc(1, sizeof *bench);
    store *data = store_new();
    for (int i = 2; i < count; i++) {
        reader *file = reader_new(data, &options, arguments[i], "run", 0);
        while (reader_advance(file, bench) == READER_HAS_MORE)
            continue;
        reader_free(file);
    }

    const uint64_t taken[] = {bench->usual.record_count, bench->decoder.fast_count,
                              bench->decoder.general_count};
    uint64_t all = taken[0] + taken[1] + taken[2];
    printf("| %s | %" PRIu64 " |", arguments[1], all);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        printf(" %.2f%% |", all ? 100 * (double)taken[i] / (double)all : 0);
    putchar('\n');

    workbench_free(bench);
    free(bench);
    store_free(data);
    return 0;
}
