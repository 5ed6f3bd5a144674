/* The input is a byte that picks a syntax of text logs, one that picks a layout, and the text. The
 * rows, doubts and settings must be the same however the text is cut into pieces.
 */
#include <stdlib.h>

#include "base/hash.h"
#include "formats/text/syntax.h"
#include "support.h"

enum { MAX_PIECE_BYTES = 100, DECIMAL_MARKS = DECIMAL_COMMA + 1 };

static void note_text(buffer *notes, const char *text) {
    buffer_append(notes, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void note_row(void *notes, const row *made) {
    require(made->fields.count);
    for (size_t i = 0; i < made->fields.count; i++) {
        const field *each = &made->fields.items[i];
        require(each->of->name_size <= MAX_COLUMN_NAME_BYTES);
        buffer_append(notes, each->of->name, each->of->name_size + 1);
        buffer_append(notes, &each->value, sizeof each->value);
    }
    buffer_append(notes, &made->time, sizeof made->time);
    buffer_append(notes, &made->line, sizeof made->line);
    note_text(notes, made->held_out);
}

static void note_doubt(void *notes, uint64_t line, const char *cause) {
    require(line && *cause);
    buffer_append(notes, &line, sizeof line);
    note_text(notes, cause);
}

static void note_setting(void *notes, hparam setting) {
    note_text(notes, setting.name);
    note_text(notes, setting.text);
    buffer_append(notes, &setting.number, sizeof setting.number);
    free(setting.name);
    free(setting.text);
}

/* Gives it a copy that is then freed, so that reading past the text or keeping it is caught. */
static size_t read_copy(void *state, const layout *shape, rows *into, span text) {
    uint8_t *copy = memcpy(must_alloc(text.size), text.data, text.size);
    size_t used = syntax_of_kind(shape->syntax)->read(state, shape, into, (span){copy, text.size});

    require(used <= text.size);
    free(copy);
    return used;
}

/* The pieces have random sizes from `least` to `most` bytes. */
static buffer read_and_note(const layout *shape, span text, size_t least, size_t most) {
    const syntax *reader = syntax_of_kind(shape->syntax);
    buffer notes = {0};
    rows into = {.taker = {&notes, note_row, note_doubt, note_setting}, .path = "metrics/loss"};
    void *state = must_zalloc(1, reader->state_size + 1);
    uint64_t chance = hash_bytes(0, text);

    for (size_t used = 0, end = 0; end < text.size;) {
        chance = hash_bytes(chance, span_of("next"));
        end += least + (size_t)(chance % (most - least + 1));
        end = end < text.size ? end : text.size;
        used += read_copy(state, shape, &into, (span){text.data + used, end - used});
    }
    if (reader->peek)
        reader->peek(state, &into);

    if (reader->free_state)
        reader->free_state(state);
    free(state);
    rows_free(&into);
    return notes;
}

static layout take_layout(span *rest) {
    static const uint8_t DELIMITERS[] = {',', '\t', ';', ' ', '|'};
    syntax_kind kind = (syntax_kind)(take_word(rest, 1) % SYNTAX_COUNT);
    size_t choice = (size_t)take_word(rest, 1);

    return (layout){.syntax = kind,
                    .delimiter = DELIMITERS[choice % COUNT_OF(DELIMITERS)],
                    .decimals = (decimal_mark)(choice / COUNT_OF(DELIMITERS) % DECIMAL_MARKS)};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const size_t LARGEST_PIECES[] = {1, MAX_PIECE_BYTES};
    span text = {data, size};
    layout shape = take_layout(&text);
    buffer at_once = read_and_note(&shape, text, text.size, text.size);

    for (size_t i = 0; i < COUNT_OF(LARGEST_PIECES); i++) {
        buffer in_pieces = read_and_note(&shape, text, 1, LARGEST_PIECES[i]);
        require(span_equal(buffer_span(&at_once), buffer_span(&in_pieces)));
        buffer_free(&in_pieces);
    }
    buffer_free(&at_once);
    return 0;
}
