/* Makes an entry's chunks. Their bytes stay in its file until a query wants them.
 *
 * If they then turn out not to be intact, the log is read again, and gives them instead.
 */
#ifndef CACHE_SHELF_H
#define CACHE_SHELF_H

#include "cache/entry.h"
#include "formats/format.h"

/* Adds a chunk to `chunks` for each row, which the caller releases. It may take over the entry's
 * descriptor. Returns false if the entry is of no use.
 */
bool shelf_make_chunks(entry *opened, const entry_subject *log, const format *written_in,
                       const sink *into, placed_chunk_list *chunks);

void placed_chunks_release(placed_chunk_list *chunks);

#endif
