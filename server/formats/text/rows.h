/* Where a syntax puts what it reads of one file: rows of named values.
 *
 * A row is what was logged together, with its step, epoch and time as values like any other. Which
 * column is which, where a resume began, and whether the file is a log at all are decided later.
 */
#ifndef FORMATS_TEXT_ROWS_H
#define FORMATS_TEXT_ROWS_H

#include "base/archive.h"
#include "base/bytes.h"
#include "base/list.h"
#include "base/map.h"
#include "formats/text/column.h"
#include "sample/hparam.h"

enum { MAX_COLUMNS = 100000, MAX_COLUMN_NAME_BYTES = 1024 };

typedef struct {
    column *of;
    double value;
} field;

typedef struct {
    LIST(field) fields;
    double time;          /* in Unix seconds, or 0 */
    const char *held_out; /* static: "val" or "test" if the row says that it is of such data */
    uint64_t line;
} row;

/* What takes the rows. All that its functions are given is borrowed, but for a setting's strings.
 */
typedef struct {
    void *owner;
    void (*take_row)(void *owner, const row *made);
    void (*take_doubt)(void *owner, uint64_t line, const char *cause);
    void (*take_setting)(void *owner, hparam setting);
} row_taker;

/* Set the first three fields, and zero the rest. */
typedef struct {
    row_taker taker;
    const char *path; /* borrowed */
    bool ignores_held_out;
    map columns; /* by name */
    row open;
    uint64_t lines_ended;
    uint64_t row_number; /* how many have been ended or dropped */
} rows;

void rows_free(rows *into);

/* The column of that name, less blanks at its ends. It lasts as long as the rows. It is NULL, with
 * a doubt, past a limit. All the functions below accept that.
 */
column *rows_column(rows *into, span name);

/* Adds a number to the open row. Of two for one column, the first counts. */
static inline void rows_add(rows *into, column *of, double value) {
    if (!of || of->last_row == into->row_number + 1)
        return;

    of->last_row = into->row_number + 1;
    if (into->open.fields.count < into->open.fields.capacity)
        into->open.fields.items[into->open.fields.count++] = (field){of, value};
    else
        *list_add(&into->open.fields) = (field){of, value};
}

/* Adds a value that is text. A date may be the row's time, and a word such as `val` its mode. */
void rows_add_text(rows *into, column *of, span text);

/* Ends the open row. One with no number is passed over. */
void rows_end(rows *into);

/* Forgets what the open row has so far. */
void rows_drop(rows *into);

static inline void rows_end_line(rows *into) {
    into->lines_ended++;
}

/* Says why something on the line at hand is left out. The user gets it as a notice. */
void rows_doubt(rows *into, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A hyperparameter that the log itself states. Takes over its strings. */
static inline void rows_add_setting(rows *into, hparam setting) {
    into->taker.take_setting(into->taker.owner, setting);
}

/* For the cache. The columns come first, and then whatever refers to them. */
void rows_archive(rows *into, archive *kept);
void rows_archive_row(rows *into, archive *kept, row *made);

/* Returns the column, which is looked up when loading. NULL stays NULL. */
column *rows_archive_column(rows *into, archive *kept, const column *of);

#endif
