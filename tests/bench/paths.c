/* Counts which way the records below some folders take through the reader.
 *
 *   paths DIR...
 */
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/path.h"
#include "formats/table.h"
#include "formats/tfevents/tfevents.h"
#include "formats/tfevents/turn.h"
#include "tail/reader.h"

enum { MAX_OPEN_FOLDERS = 16 };

static reader_scratch scratch; /* nftw passes no context */

static int read_file(const char *path, const struct stat *status, int type, struct FTW *place) {
    static const tail_options options = {.is_silent = true};
    if (type != FTW_F || format_of_file(path + place->base) != &tfevents_format)
        return 0;

    store *data = store_new();
    reader *file =
        reader_new(data, &options, &tfevents_format, path, "run", (uint64_t)status->st_size);
    while (reader_advance(file, &scratch) == READER_HAS_MORE)
        continue;
    reader_free(file);
    store_free(data);
    return 0;
}

static void print_row(const char *name) {
    const tfevents_scratch *used = format_scratch_for(&scratch.of_format, &tfevents_format);
    const uint64_t taken[] = {used->usual.record_count, used->decoder.fast_count,
                              used->decoder.general_count};
    uint64_t all = taken[0] + taken[1] + taken[2];

    printf("| `%s` | %" PRIu64 " |", name, all);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        printf(" %.1f%% |", all ? 100 * (double)taken[i] / (double)all : 0);
    putchar('\n');
}

int main(int count, char **arguments) {
    puts("\n## Paths\n\n| logs | records | by stencil | by the fast decoder | by protobuf-c |\n"
         "| --- | --- | --- | --- | --- |");
    for (int i = 1; i < count; i++) {
        if (nftw(arguments[i], read_file, MAX_OPEN_FOLDERS, 0) != 0) {
            perror(arguments[i]);
            return 2;
        }
        print_row(path_last_name(arguments[i]));
        reader_scratch_free(&scratch);
    }
    return 0;
}
