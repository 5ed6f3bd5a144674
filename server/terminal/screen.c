#include "terminal/screen.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/terminal.h"

enum { DEFAULT_COLUMNS = 80, MIN_PROSE_COLUMNS = 36, NARROW_INDENT = 4 };

screen screen_open(void) {
    const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
    screen out = {
        .is_terminal = isatty(STDOUT_FILENO), .columns = DEFAULT_COLUMNS, .rows = SIZE_MAX};

    out.has_colour =
        out.is_terminal && !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0);
    if (out.is_terminal && terminal_size(STDOUT_FILENO, &out.columns, &out.rows)) {
        out.rows = out.rows ? out.rows : SIZE_MAX;
        out.wraps = true;
    }
    return out;
}

void screen_close(screen *out) {
    fputs(buffer_text(&out->text), stdout);
    fflush(stdout);
    buffer_free(&out->text);
}

void screen_put(screen *out, style look, const char *text) {
    static const char *const codes[] = {"", "1", "2", "1;31", "33", "32"};
    bool is_styled = out->has_colour && look != PLAIN;

    if (is_styled)
        buffer_printf(&out->text, "\x1b[%sm", codes[look]);
    text_append_printable(&out->text, text);
    if (is_styled)
        buffer_puts(&out->text, "\x1b[0m");
}

void screen_printf(screen *out, style look, const char *format, ...) {
    buffer text = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    screen_put(out, look, buffer_text(&text));
    buffer_free(&text);
}

/* Moves past one character of printable text, and returns the columns that it takes. */
static size_t step_over(const char **text) {
    mbstate_t state = {0};
    wchar_t character;
    size_t size = mbrtowc(&character, *text, MB_CUR_MAX, &state);
    int columns = size <= MB_CUR_MAX ? wcwidth(character) : 1;

    do
        ++*text;
    while ((**text & 0xc0) == 0x80);
    return columns < 0 ? 1 : (size_t)columns;
}

static size_t printable_width(const char *text) {
    size_t columns = 0;

    while (*text)
        columns += step_over(&text);
    return columns;
}

size_t screen_width(const char *text) {
    buffer shown = {0};

    text_append_printable(&shown, text);
    size_t columns = printable_width(buffer_text(&shown));
    buffer_free(&shown);
    return columns;
}

/* Names in a sweep differ at their ends more than at their starts, so the end keeps more. */
static void put_elided(screen *out, style look, const char *text, size_t width, size_t columns) {
    size_t head_room = (columns - 1) / 3, head = 0, passed = 0;
    const char *head_end = text, *tail = text;

    while (*tail && width - passed > columns - 1 - head) {
        passed += step_over(&tail);
        if (passed <= head_room) {
            head = passed;
            head_end = tail;
        }
    }
    screen_printf(out, look, "%.*s…%s", (int)(head_end - text), text, tail);
    screen_pad(out, columns - 1 - head - (width - passed));
}

void screen_put_fitted(screen *out, style look, const char *text, size_t columns) {
    buffer shown = {0};

    text_append_printable(&shown, text);
    size_t width = printable_width(buffer_text(&shown));
    if (width <= columns) {
        screen_put(out, look, shown.data);
        screen_pad(out, columns - width);
    } else if (columns) {
        put_elided(out, look, shown.data, width, columns);
    }
    buffer_free(&shown);
}

void screen_pad(screen *out, size_t columns) {
    buffer_printf(&out->text, "%*s", (int)columns, "");
}

void screen_end_line(screen *out) {
    while (out->text.size && out->text.data[out->text.size - 1] == ' ')
        out->text.size--;
    buffer_putc(&out->text, '\n');
}

/* Where to end a line that has `room` columns: after a clause if that fills half of them, else
 * after a word, else where the room ends. An arrow, and the first word in a bracket, stay with what
 * follows them.
 */
static const char *find_break(const char *text, size_t room) {
    const char *at = text + strspn(text, " "), *word_end = NULL, *clause_end = NULL;
    size_t used = (size_t)(at - text);
    bool opens_bracket = false;

    for (char previous = ' '; *at;) {
        const char *here = at;
        if (*at == '\x1b') {
            at += strcspn(at, "m") + 1;
            continue;
        }

        if (*at == ' ' && !strchr(" -", previous) && !opens_bracket) {
            word_end = at;
            clause_end = strchr(",;:.", previous) && used >= room / 2 ? at : clause_end;
        }
        opens_bracket = *at == '(' ? previous == ' ' : opens_bracket && !strchr(" )", *at);
        previous = *at;
        used += step_over(&at);
        if (used > room && here > text)
            return clause_end ? clause_end : word_end ? word_end : here;
    }
    return at;
}

void screen_end_paragraph(screen *out, size_t indent) {
    if (!out->wraps || out->columns <= NARROW_INDENT) {
        screen_end_line(out);
        return;
    }

    const char *all = buffer_text(&out->text), *last_end = strrchr(all, '\n');
    out->text.size = last_end ? (size_t)(last_end - all) + 1 : 0;
    char *line = must_strdup(all + out->text.size);
    const char *rest = line;

    if (indent > NARROW_INDENT && indent + MIN_PROSE_COLUMNS > out->columns)
        indent = NARROW_INDENT;
    do {
        size_t margin = rest == line ? 0 : indent;
        const char *end = find_break(rest, out->columns - margin);
        screen_pad(out, margin);
        buffer_append(&out->text, rest, (size_t)(end - rest));
        screen_end_line(out);
        rest = end + strspn(end, " ");
    } while (*rest);
    free(line);
}
