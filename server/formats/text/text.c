#include "formats/text/text.h"

#include "base/memory.h"
#include "formats/text/date.h"
#include "formats/text/excerpt.h"
#include "formats/text/placer.h"
#include "formats/text/recognize.h"
#include "formats/text/syntax.h"

enum {
    WINDOW_BYTES = 128 << 10, /* stays in the processor's cache */
    MAX_LINE_BYTES = 4 << 20,
    TURN_BYTES = 4 << 20,
};

typedef struct {
    recognition known;
    const syntax *written_in; /* NULL until it has been recognized */
    void *syntax_state;
    placer placing;

    uint64_t offset;
    uint64_t size;       /* of the file at the last turn */
    bool is_skipping;    /* the rest of a line that is too long */
    bool has_given_up;   /* on a document */
    bool has_zeros;      /* which a network file system may yet turn into text */
    bool is_taken_ended; /* a quiet file's end was read, which holds only until the file changes */
} text_state;

/* All that a turn works with. */
typedef struct {
    text_state *file;
    excerpt *window;
    const turn *given;
    turn_result result;
} reading;

static void take_layout(text_state *file, const char *path) {
    file->written_in = syntax_of_kind(file->known.best.shape.syntax);
    file->syntax_state = must_zalloc(1, file->written_in->state_size + 1);
    placer_start(&file->placing, file->known.best.shape, path);
}

static void begin(reading *now) {
    text_state *file = now->file;
    size_t mark_size;

    now->result.error =
        excerpt_read(now->window, now->given->fd, 0, ENCODING_HEAD_BYTES, ENCODING_UTF8);
    if (now->result.error)
        return;

    encoding_of(now->window->bytes, &mark_size);
    file->offset = mark_size;
    take_layout(file, now->given->into->origin.path);
    now->given->into->facts.is_in_order = true;
    now->given->into->facts.is_held_out = file->known.best.shape.is_all_held_out;
}

/* Returns false if what has been read was read in another way than now seems right. */
static bool recognize_again(reading *now) {
    text_state *file = now->file;
    recognition found =
        recognize(now->given->fd, now->given->file_size, now->given->into->origin.path);

    now->result.error = found.error;
    if (found.error)
        return true;

    file->known = found;
    if (file->written_in)
        return found.best.is && layout_equal(&found.best.shape, &file->placing.shape);
    if (found.best.is)
        begin(now);
    return true;
}

static void move_on(reading *now, size_t size) {
    span taken = {now->window->bytes.data, size};
    landmarks *marks = &now->given->into->marks;
    size_t mark_size = size < LANDMARK_MAX_BYTES ? size : LANDMARK_MAX_BYTES;

    if (size && !marks->first.size)
        landmarks_add(marks, now->file->offset, (span){taken.data, mark_size});
    now->file->offset += size;
    if (size)
        landmarks_add(marks, now->file->offset - mark_size, span_after(taken, size - mark_size));
}

/* Returns how much of the window's text it took. */
static size_t read_window(reading *now) {
    text_state *file = now->file;
    span text = now->window->text;

    if (file->has_given_up)
        return text.size;
    if (!file->is_skipping)
        return file->written_in->read(file->syntax_state, &file->placing.shape, &file->placing.read,
                                      text);

    const uint8_t *feed = memchr(text.data, '\n', text.size);
    file->is_skipping = !feed;
    file->placing.read.lines_ended += feed != NULL;
    return feed ? (size_t)(feed + 1 - text.data) : text.size;
}

static void refuse_long_line(text_state *file) {
    file->has_given_up = file->placing.shape.syntax == SYNTAX_JSON_DOCUMENT;
    file->is_skipping = !file->has_given_up;
    rows_doubt(&file->placing.read, "%s is longer than the limit of %d MB, so %s is left out",
               file->has_given_up ? "a value" : "it", MAX_LINE_BYTES >> 20,
               file->has_given_up ? "the rest" : "it");
}

/* Returns whether it stopped only because its turn was over, or because the file has just been
 * rewritten in place. What lies at the offset is then no line's start, and the next turn starts
 * over.
 */
static bool read_lines(reading *now) {
    text_state *file = now->file;
    text_encoding encoding = file->placing.shape.encoding;
    uint64_t start = file->offset;

    for (size_t size = WINDOW_BYTES; file->offset < now->given->file_size;) {
        if (file->offset - start >= sink_turn_bytes(now->given->into, TURN_BYTES))
            return true;

        uint64_t left = now->given->file_size - file->offset;
        size_t wanted = left < size ? (size_t)left : size;
        now->result.error =
            excerpt_read(now->window, now->given->fd, file->offset, wanted, encoding);
        if (!now->result.error && !landmarks_stand(&now->given->into->marks, now->given->fd))
            return true;

        size_t taken = now->result.error ? 0 : read_window(now);
        file->has_zeros |= taken && memchr(now->window->text.data, 0, taken);
        move_on(now, encoding_size_in_file(encoding, (span){now->window->text.data, taken}));

        if (taken)
            continue;
        if (now->result.error || now->window->bytes.size < size)
            break;
        if (size < MAX_LINE_BYTES)
            size *= 2;
        else
            refuse_long_line(file);
    }
    return false;
}

static bool has_loose_end(const reading *now) {
    return now->file->offset < now->given->file_size || now->file->placing.held.count;
}

/* The window holds what was left over. */
static void read_end(reading *now) {
    text_state *file = now->file;

    if (file->offset < now->given->file_size) {
        excerpt_end_line(now->window);
        if (read_window(now) < now->window->text.size)
            rows_doubt(&file->placing.read, "the file ends within it, so it is left out");
    }
    placer_flush(&file->placing);
    file->is_taken_ended = now->result.has_news = true;
}

/* What a quiet file's end gives cannot be cached. So after many lines it gets a turn of its own. */
static void read_on(reading *now) {
    uint64_t start = now->file->offset;

    now->result.has_more = read_lines(now);
    now->result.may_heal = !now->result.has_more && !now->result.error && has_loose_end(now);
    if (!now->result.may_heal || !now->given->is_quiet)
        return;

    if (now->file->offset > start && now->file->offset > WINDOW_BYTES)
        now->result.has_more = true;
    else
        read_end(now);
}

/* A file that changes without growing has been written anew, though its ends may be the same. */
static bool must_start_over(const reading *now) {
    const text_state *file = now->file;

    return file->written_in && now->given->has_changed &&
           (file->is_taken_ended || now->given->file_size == file->size);
}

static bool may_be_other_layout(const reading *now) {
    return !now->file->written_in ||
           (now->given->has_changed && now->given->file_size > now->file->known.holds_to);
}

static turn_result read_turn(void *state, void *scratch, const turn *given) {
    reading now = {state, scratch, given, {0}};
    text_state *file = state;

    if (must_start_over(&now) || (may_be_other_layout(&now) && !recognize_again(&now)))
        return (turn_result){.has_healed = true};

    file->size = given->file_size;
    file->placing.into = given->into;
    file->placing.points = given->points;
    if (file->written_in && !now.result.error && !file->is_taken_ended)
        read_on(&now);

    if (file->written_in && !file->placing.shape.has_times)
        given->into->facts.times =
            (timeline){.last = given->modified_time, .latest = given->modified_time};
    now.result.taken = now.result.examined = file->offset;
    return now.result;
}

static void archive_state(void *state, sink *into, archive *kept) {
    text_state *file = state;

    archive_value(kept, &file->known);
    if (!archive_require(kept, file->known.best.is && !file->is_taken_ended && !file->has_zeros &&
                                   file->known.best.shape.syntax < SYNTAX_COUNT))
        return;
    if (archive_is_loading(kept))
        take_layout(file, into->origin.path);

    const syntax *written_in = file->written_in;
    if (!archive_require(kept,
                         written_in && (written_in->archive_state || !written_in->state_size)))
        return;

    placer_archive(&file->placing, kept);
    if (written_in->archive_state)
        written_in->archive_state(file->syntax_state, &file->placing.read, kept);
    archive_value(kept, &file->offset);
    archive_value(kept, &file->size);
    archive_value(kept, &file->is_skipping);
}

/* Notices and MLflow's tags are made of the path as it was given, and dates may be local. */
static uint64_t hash_circumstances(const char *path) {
    return hash_bytes(date_hash_zone(), span_of(path));
}

static void free_state(void *state) {
    text_state *file = state;

    if (file->written_in && file->written_in->free_state)
        file->written_in->free_state(file->syntax_state);
    free(file->syntax_state);
    placer_free(&file->placing);
}

static void free_scratch(void *scratch) {
    excerpt_free(scratch);
}

const format text_format = {
    .state_size = sizeof(text_state),
    .scratch_size = sizeof(excerpt),
    .free_state = free_state,
    .free_scratch = free_scratch,
    .refers_to_tags = true,
    .read_turn = read_turn,
    .archive_state = archive_state,
    .hash_circumstances = hash_circumstances,
};
