/* The formats that are read. */
#ifndef FORMATS_TABLE_H
#define FORMATS_TABLE_H

#include "formats/format.h"

/* The first that claims the path's last name, or NULL. Hidden files, such as rsync's temporary
 * copies, have none.
 */
const format *format_of_file(const char *path);

/* The same, for a file that is read whatever its name. Never NULL. */
const format *format_for_reading(const char *path);

#endif
