/* Text for a terminal: its size, its colours, and users' names made safe and made to fit. */
#ifndef TERMINAL_SCREEN_H
#define TERMINAL_SCREEN_H

#include "base/buffer.h"

typedef enum { PLAIN, BOLD, FAINT, RED, YELLOW, GREEN } style;

typedef struct {
    buffer text; /* gathered, so that a whole screenful appears at once */
    bool is_terminal, has_colour;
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

/* How many columns screen_put gives the text. */
size_t screen_width(const char *text);

#endif
