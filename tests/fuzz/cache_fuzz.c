/* The input is a byte of choices, a few moves, and a log. Each move changes the log or harms the
 * cache, and after each a start with the cache must give the answers of one without.
 */
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "formats/text/text.h"
#include "formats/tfevents/record.h"
#include "formats/tfevents/tfevents.h"
#include "os/files.h"
#include "replies.h"
#include "tail/reader.h"

enum { MOVE_COUNT = 6, MOVE_BYTES = 3, LONG_AGO_S = 1700000000 };

enum { IS_TEXT = 1, IS_OF_MLFLOW = 2 };

enum { APPEND, APPEND_MORE, APPEND_MANY, CUT_LOG, GO_QUIET, FLIP, CUT_ENTRY, ZERO, KINDS_OF_MOVE };

static const char *const ROUTES[] = {
    "/api/runs",       "/api/health", "/api/series",    "/api/scalars?superseded=true",
    "/api/histograms", "/api/texts",  "/api/nonfinite",
};

typedef struct {
    uint64_t choices;
    span log, unwritten;
    char *path, *cache_folder;
    uint64_t step;
} script;

/* Appends every route's body. */
static void load_and_ask(const script *made, bool uses_cache, buffer *bodies) {
    const cache_options caching = {
        .is_off = !uses_cache, .folder = made->cache_folder, .is_eager = true};
    const tail_options options = {.is_once = true,
                                  .is_silent = true,
                                  .quiet_after_s = 600,
                                  .kept = cache_new(&caching, NULL)};
    api from = open_api(&options);
    reader *file =
        reader_new(from.data, &options, made->choices & IS_TEXT ? &text_format : &tfevents_format,
                   made->path, "r", 0);

    catch_up(file);
    store_finish_loading(from.data);
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++)
        require(checked_answer(&from, ROUTES[i], bodies) == STATUS_OK);

    reader_free(file);
    close_api(&from);
    cache_free(options.kept);
}

static void compare_starts(const script *made) {
    buffer cached = {0}, fresh = {0};

    load_and_ask(made, true, &cached);
    load_and_ask(made, false, &fresh);
    require_as_fresh(&cached, &fresh);
}

/* Scalars that fill groups and chunks, or the second half of a text again and again. */
static void make_many(script *made, uint64_t count, buffer *out) {
    uint8_t event[] = "\x09time....\x10ss\x2a\x0d\x0a\x0b\x0a\x04loss\x15real";
    enum { TIME_AT = 1, STEP_AT = 10, VALUE_AT = sizeof event - 1 - sizeof(float) };

    for (uint64_t i = 0; made->choices & IS_TEXT && i < count % 16; i++)
        buffer_append(out, made->log.data + made->log.size / 2,
                      made->log.size - made->log.size / 2);
    for (uint64_t i = 0; !(made->choices & IS_TEXT) && i < count % 1500; i++, made->step++) {
        double time = LONG_AGO_S + (double)made->step;
        float value = 1 / (float)(made->step % 700);
        memcpy(event + TIME_AT, &time, sizeof time);
        memcpy(event + VALUE_AT, &value, sizeof value);
        event[STEP_AT] = (uint8_t)(made->step | 0x80);
        event[STEP_AT + 1] = (uint8_t)(made->step >> 7 & 0x7f);
        record_append(out, (span){event, sizeof event - 1});
    }
}

static void change_log(script *made, int move, uint64_t amount) {
    const struct timespec long_ago[] = {{LONG_AGO_S, 0}, {LONG_AGO_S, 0}};
    int fd = open(made->path, O_WRONLY | O_CREAT, 0600);
    uint64_t size = (uint64_t)lseek(fd, 0, SEEK_END);
    buffer added = {0};

    require(fd >= 0);
    if (move == APPEND || move == APPEND_MORE) {
        span piece = take_bytes(&made->unwritten, (size_t)amount % (made->log.size + 1));
        buffer_append(&added, piece.data, piece.size);
    }
    if (move == APPEND_MANY)
        make_many(made, amount, &added);
    require(descriptor_write_at(fd, buffer_span(&added), size) == 0);
    if (move == CUT_LOG)
        file_cut(fd, size - amount % (size + 1));
    if (move == GO_QUIET)
        require(futimens(fd, long_ago) == 0);
    buffer_free(&added);
    close(fd);
}

static void harm_entry(const char *path, int move, uint64_t amount) {
    static const uint8_t zeros[64];
    int fd = open(path, O_RDWR);
    uint64_t offset = amount % ((uint64_t)lseek(fd, 0, SEEK_END) + 1);
    uint8_t byte = 0;

    require(fd >= 0);
    if (move == CUT_ENTRY)
        file_cut(fd, offset);
    if (move == ZERO)
        descriptor_write_at(fd, (span){zeros, sizeof zeros}, offset);
    if (move == FLIP && descriptor_read_at(fd, &byte, 1, offset)) {
        byte ^= (uint8_t)(1 << amount % 7);
        descriptor_write_at(fd, (span){&byte, 1}, offset);
    }
    close(fd);
}

static glob_t list_entries(const script *made) {
    char *pattern = must_format("%s/*", made->cache_folder);
    glob_t found = {0};

    glob(pattern, 0, NULL, &found);
    free(pattern);
    return found;
}

static void make_move(script *made, int move, uint64_t amount) {
    glob_t entries = list_entries(made);

    if (move < FLIP)
        change_log(made, move, amount);
    for (size_t i = 0; move >= FLIP && i < entries.gl_pathc; i++)
        harm_entry(entries.gl_pathv[i], move, amount);
    globfree(&entries);
    compare_starts(made);
}

/* A sound event file must leave an entry, or all this would compare two fresh starts. */
static void require_entry(script *made) {
    unlink(made->path);
    make_move(made, APPEND_MANY, 3);

    glob_t entries = list_entries(made);
    require(entries.gl_pathc == 1);
    globfree(&entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    span rest = {data, size};
    script made = {.choices = take_word(&rest, 1)};
    span moves = take_bytes(&rest, (size_t)MOVE_COUNT * MOVE_BYTES);
    char *folder =
        must_format("%s/%s", scratch_folder(), made.choices & IS_OF_MLFLOW ? "metrics" : "run");

    mkdir(folder, 0700);
    made.log = made.unwritten = rest;
    made.path = must_format("%s/loss", folder);
    made.cache_folder = must_format("%s/cache", scratch_folder());
    unlink(made.path);
    make_move(&made, APPEND, rest.size / 3);
    while (moves.size) {
        int move = (int)(take_word(&moves, 1) % KINDS_OF_MOVE);
        make_move(&made, move, take_word(&moves, MOVE_BYTES - 1));
    }
    make_move(&made, APPEND, rest.size);
    if (!(made.choices & IS_TEXT))
        require_entry(&made);

    glob_t entries = list_entries(&made);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        unlink(entries.gl_pathv[i]);
    globfree(&entries);
    free(made.cache_folder);
    free(made.path);
    free(folder);
    return 0;
}
