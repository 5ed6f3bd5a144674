/* The input is three bytes of choices, and a file's text. A reader that follows the file as it is
 * appended to, in pieces that end anywhere, must end with the answers of one that starts at the
 * end.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/text/text.h"
#include "replies.h"
#include "tail/reader.h"

/* A log's layout is decided by its first 4 KB, so a file must be able to outgrow those. */
enum { LONG_FILE_BYTES = 6000, MAX_PIECES = 8, LONG_AGO_S = 1700000000 };

enum { IS_WIDE = 1, IS_LONG = 2, IS_OF_MLFLOW = 4, PAUSES = 8 };

static const char *const ROUTES[] = {"/api/runs", "/api/health", "/api/scalars?format=csv",
                                     "/api/scalars?superseded=true"};

typedef struct {
    uint64_t choices;
    buffer text;
    char *path;
} script;

static void append_text(script *made, span text) {
    for (size_t i = 0; i < text.size; i++) {
        buffer_putc(&made->text, (char)text.data[i]);
        if (made->choices & IS_WIDE)
            buffer_putc(&made->text, (char)(text.data[i] < 0x80 ? 0 : text.data[i]));
    }
}

static void make_text(script *made, span text) {
    span second_half = span_after(text, text.size / 2);

    if (made->choices & IS_WIDE)
        buffer_append(&made->text, "\xff\xfe", 2);
    append_text(made, text);
    while (made->choices & IS_LONG && text.size && made->text.size < LONG_FILE_BYTES)
        append_text(made, second_half);
}

static void grow_file(const script *made, size_t to, bool goes_quiet) {
    const struct timespec long_ago[] = {{LONG_AGO_S, 0}, {LONG_AGO_S, 0}};
    int fd = open(made->path, O_WRONLY | O_CREAT, 0600);
    size_t size = (size_t)lseek(fd, 0, SEEK_END);

    require(fd >= 0);
    if (size < to)
        require(write(fd, made->text.data + size, to - size) > 0);
    if (goes_quiet)
        require(futimens(fd, long_ago) == 0);
    close(fd);
}

/* Appends every route's body. */
static void load_and_ask(const script *made, size_t piece_size, buffer *bodies) {
    const tail_options options = {.is_silent = true, .quiet_after_s = 600};
    api from = open_api(&options);
    reader *file = reader_new(from.data, &options, &text_format, made->path, "r", 0);

    unlink(made->path);
    store_finish_loading(from.data);
    for (size_t size = piece_size; size < made->text.size; size += piece_size) {
        grow_file(made, size, made->choices & PAUSES && size == 2 * piece_size);
        catch_up(file);
    }
    grow_file(made, made->text.size, true);
    catch_up(file);

    for (size_t i = 0; i < COUNT_OF(ROUTES); i++)
        require(checked_answer(&from, ROUTES[i], bodies) == STATUS_OK);
    reader_free(file);
    close_api(&from);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    span rest = {data, size};
    script made = {.choices = take_word(&rest, 1)};
    size_t extra_size = (size_t)take_word(&rest, 2);
    char *metrics = must_format("%s/metrics", scratch_folder());
    buffer fresh = {0}, followed = {0};

    mkdir(metrics, 0700);
    made.path = must_format("%s/loss", made.choices & IS_OF_MLFLOW ? metrics : scratch_folder());
    make_text(&made, rest);
    load_and_ask(&made, SIZE_MAX, &fresh);
    load_and_ask(&made, 1 + made.text.size / MAX_PIECES + extra_size, &followed);
    require_as_fresh(&followed, &fresh);

    buffer_free(&made.text);
    free(made.path);
    free(metrics);
    return 0;
}
