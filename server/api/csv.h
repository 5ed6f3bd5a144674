/* Users' names as CSV cells. */
#ifndef API_CSV_H
#define API_CSV_H

#include "base/buffer.h"

/* Appends clean text as one cell, quoted if need be, that no spreadsheet takes for a formula. */
void csv_put_name(buffer *out, const char *name);

#endif
