/* Turns the rows of a text log into points.
 *
 * Where steps go back for good, a new attempt at the training has begun. One row cannot tell that,
 * so rows are held back until the next one does.
 */
#ifndef FORMATS_TEXT_PLACER_H
#define FORMATS_TEXT_PLACER_H

#include "formats/text/layout.h"
#include "formats/text/rows.h"
#include "formats/text/stepper.h"
#include "load/sink.h"

typedef struct {
    row copy; /* owns its fields */
    int64_t step;
    bool is_lead, has_own_step;
} placed_row;

typedef struct {
    layout shape;
    rows read; /* where the syntax puts its rows */

    /* Borrowed for a turn. */
    sink *into;
    batch *points;

    stepper steps;
    uint64_t attempt; /* from 1 */
    double time;      /* the last that a row had */
    bool has_lead;
    int64_t lead_step; /* of the last lead row that became points */
    LIST(placed_row) held;
    size_t held_fields;
} placer;

/* It must not move afterwards. The path is borrowed. */
void placer_start(placer *made, layout shape, const char *path);
void placer_free(placer *unwanted);

/* To load, it must have been started. */
void placer_archive(placer *state, archive *kept);

/* For a file that has ended: gives up waiting for the next row. */
void placer_flush(placer *state);

#endif
