/* Text for a terminal: its size, its colours, and users' names made safe and made to fit. */
#ifndef TERMINAL_SCREEN_H
#define TERMINAL_SCREEN_H

#include "base/buffer.h"

typedef enum { PLAIN, BOLD, FAINT, RED, YELLOW, GREEN } style;

/* With fewer columns, as on a phone, lining things up costs more room than it is worth. */
enum { SCREEN_NARROW_BELOW = 64 };

typedef struct {
    buffer text; /* gathered, so that a whole screenful appears at once */
    bool is_terminal, has_colour;
    bool wraps;           /* only where the width is known: a pipe's lines stay whole for grep */
    size_t columns, rows; /* 80 and no limit, unless it is a terminal */
} screen;

/* Measures standard output. Colour needs a terminal, and no NO_COLOR. */
screen screen_open(void);

/* Writes what was gathered to standard output, and frees it. */
void screen_close(screen *out);

/* Control characters are spelled out. */
void screen_put(screen *out, style look, const char *text);
void screen_printf(screen *out, style look, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes exactly `columns`: pads on the right, or puts "…" in place of the middle. */
void screen_put_fitted(screen *out, style look, const char *text, size_t columns);

void screen_pad(screen *out, size_t columns);

/* Ends the line, without its trailing spaces. */
void screen_end_line(screen *out);

/* The same for prose, which is broken between words if it is too long. What is carried over stands
 * `indent` columns in, or fewer on a narrow screen.
 */
void screen_end_paragraph(screen *out, size_t indent);

/* How many columns screen_put gives the text. */
size_t screen_width(const char *text);

#endif
