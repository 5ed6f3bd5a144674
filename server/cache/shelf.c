#include "cache/shelf.h"

#include <pthread.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "os/files.h"
#include "os/processor.h"

/* Less than this is read at once, and so needs no descriptor. */
enum { MIN_SHELVED_BYTES = 256 << 10 };

typedef struct {
    shelf base;
    atomic_size_t references; /* one for each chunk */
    cache *kept;
    uint64_t key;
    int fd; /* stays open, as another process may remove or replace the entry */

    /* How to read the log again. */
    const format *written_in;
    store *data;
    char *path, *run_name;
    uint64_t taken;

    pthread_mutex_t lock;     /* guards the next; is taken before the store's, and under no other */
    placed_chunk_list reread; /* by place */
} entry_shelf;

void placed_chunks_release(placed_chunk_list *chunks) {
    for (size_t i = 0; i < chunks->count; i++)
        chunk_release(chunks->items[i].points);
    list_free(chunks);
}

static int compare_places(const void *left, const void *right) {
    return COMPARE(((const placed_chunk *)left)->place, ((const placed_chunk *)right)->place);
}

static void read_log(const entry_shelf *self, sink *into) {
    struct stat status;
    batch points = {.allowance = store_batch_allowance(self->data)};
    turn given = {.fd = file_open_regular(self->path, &status), .into = into, .points = &points};
    if (given.fd < 0)
        return;

    void *state = must_zalloc(1, self->written_in->state_size);
    format_scratch scratch = {0};
    turn_result result;
    given.file_size = (uint64_t)status.st_size;
    do {
        result = self->written_in->read_turn(state, format_scratch_for(&scratch, self->written_in),
                                             &given);
        store_commit(self->data, into->target, &points, &into->facts);
    } while (result.has_more && result.taken < self->taken);

    format_scratch_free(&scratch);
    format_free_state(self->written_in, state);
    batch_free(&points);
    close(given.fd);
}

static void reread(entry_shelf *self) {
    sink into = sink_start((sink_origin){self->data, self->path, self->run_name, true});

    cache_remove_entry(self->kept, self->key, self->fd);
    read_log(self, &into);
    self->reread = sink_list_chunks(&into);
    for (size_t i = 0; i < self->reread.count; i++)
        chunk_retain(self->reread.items[i].points);
    list_sort(&self->reread, compare_places);
    store_remove(self->data, into.target);
    sink_free(&into);
}

/* The log may have grown, and the chunk in that place with it. */
static bool read_again(entry_shelf *self, const chunk *wanted, buffer *out) {
    size_t index, start = out->size;

    pthread_mutex_lock(&self->lock);
    if (!self->reread.count)
        reread(self);
    pthread_mutex_unlock(&self->lock);
    if (!list_search(&self->reread, &(placed_chunk){.place = wanted->on_shelf.place},
                     compare_places, &index) ||
        chunk_count(self->reread.items[index].points) < chunk_count(wanted))
        return false;

    const placed_chunk *found = &self->reread.items[index];
    chunk_code_first(found->points, chunk_count(wanted), found->has_payloads, out);
    return processor_crc32c()(out->data + start, out->size - start) == wanted->on_shelf.checksum;
}

static void read_chunk(shelf *base, const chunk *wanted, buffer *out) {
    entry_shelf *self = (entry_shelf *)base;

    if (entry_read_chunk(self->fd, wanted->on_shelf.offset, chunk_describe(wanted), out) ||
        read_again(self, wanted, out))
        return;

    /* The points are nowhere to be had, and going on would give wrong answers. */
    log_message("%s has been replaced, and the cache's copy of what it held is damaged; that copy "
                "is now removed, so start again",
                self->path);
    _exit(2);
}

static void release(shelf *base) {
    entry_shelf *self = (entry_shelf *)base;
    if (atomic_fetch_sub(&self->references, 1) > 1)
        return;

    placed_chunks_release(&self->reread);
    pthread_mutex_destroy(&self->lock);
    close(self->fd);
    cache_return_descriptor(self->kept);
    free(self->path);
    free(self->run_name);
    free(self);
}

static shelf *shelf_new(entry *opened, const entry_subject *log, const format *written_in,
                        sink_origin origin) {
    entry_shelf *made = must_alloc(sizeof *made);

    *made = (entry_shelf){.base = {read_chunk, release},
                          .kept = log->kept,
                          .key = log->key,
                          .fd = opened->fd,
                          .written_in = written_in,
                          .data = origin.data,
                          .path = must_strdup(origin.path),
                          .run_name = must_strdup(origin.run_name),
                          .taken = opened->header.taken};
    atomic_init(&made->references, (size_t)opened->header.chunk_count);
    pthread_mutex_init(&made->lock, NULL);
    opened->fd = -1;
    return &made->base;
}

static bool copy_chunks(const entry *opened, const entry_subject *log, budget *memory,
                        placed_chunk_list *chunks) {
    buffer bytes = {0};

    for (const entry_row *row = opened->rows;
         chunks->count < opened->header.chunk_count &&
         entry_read_chunk(opened->fd, row->offset, row->coding, &bytes);
         row++, bytes.size = 0)
        *list_add(chunks) =
            (placed_chunk){.points = chunk_from_bytes(&row->figures, row->coding,
                                                      buffer_span(&bytes).data, memory)};
    buffer_free(&bytes);
    if (chunks->count == opened->header.chunk_count)
        return true;

    /* Or the next save would take its chunks for sound. */
    cache_remove_entry(log->kept, log->key, opened->fd);
    return false;
}

bool shelf_make_chunks(entry *opened, const entry_subject *log, const format *written_in,
                       const sink *into, placed_chunk_list *chunks) {
    const entry_row *rows = opened->rows, *end = rows + opened->header.chunk_count;
    uint64_t size = 0;

    for (const entry_row *row = rows; row < end; row++)
        size += row->coding.size;
    if (size < (cache_is_eager(log->kept) ? 1 : MIN_SHELVED_BYTES) ||
        !cache_take_descriptor(log->kept))
        return copy_chunks(opened, log, source_budget(into->target), chunks);

    shelf *on = shelf_new(opened, log, written_in, into->origin);
    for (const entry_row *row = rows; row < end; row++)
        *list_add(chunks) = (placed_chunk){
            .points = chunk_from_shelf(&row->figures, row->coding, on, row->offset, row->place)};
    return true;
}
