/* Merely reads the files below a folder, on every processor. No loader can be quicker.
 *
 *   read DIR
 */
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/list.h"
#include "base/memory.h"
#include "base/thread.h"
#include "os/processor.h"

enum { PIECE_BYTES = 128 << 10, MAX_THREADS = 8, MAX_OPEN_FOLDERS = 16 };

/* nftw passes no context. */
static LIST(char *) paths;
static atomic_size_t next_path;

static int add_path(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)place;
    if (type == FTW_F)
        *list_add(&paths) = must_strdup(path);
    return 0;
}

static void *read_files(void *unused) {
    char *piece = must_alloc(PIECE_BYTES);

    for (size_t i; (i = atomic_fetch_add(&next_path, 1)) < paths.count;) {
        int fd = open(paths.items[i], O_RDONLY);
        while (read(fd, piece, PIECE_BYTES) > 0)
            continue;
        close(fd);
    }
    free(piece);
    return unused;
}

int main(int count, char **arguments) {
    pthread_t threads[MAX_THREADS];
    int started = 0;

    if (count != 2 || nftw(arguments[1], add_path, MAX_OPEN_FOLDERS, 0) != 0) {
        fputs("usage: read DIR\n", stderr);
        return 2;
    }
    while (started < MAX_THREADS && started < processor_count() &&
           thread_start(&threads[started], read_files, NULL))
        started++;
    while (started)
        pthread_join(threads[--started], NULL);
    puts("done");
    return 0;
}
