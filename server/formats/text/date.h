/* Dates as logs write them. */
#ifndef FORMATS_TEXT_DATE_H
#define FORMATS_TEXT_DATE_H

#include "base/bytes.h"

/* Reads the date and time that the text starts with, as Unix seconds. The year comes first, as in
 * `2026-04-15 11:19:02,016` and `2026/04/15T11:19:02Z`. With no zone it is this machine's. Returns
 * how many bytes that took, or 0.
 */
size_t date_scan(span text, double *time);

/* For a text that is all date. It also takes the forms that spreadsheets save. */
bool date_read(span text, double *time);

/* As 03/04/2026 is. */
bool date_is_ambiguous(span text);

/* Differs between time zones. */
uint64_t date_hash_zone(void);

#endif
