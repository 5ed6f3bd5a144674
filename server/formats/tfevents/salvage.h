/* Finds where reading can go on after damage, and notices when damage has healed.
 *
 * A network file system, or a download in parts, shows zeros that later become data. So the
 * damage that was passed over is looked at again for a while after each change of the file.
 * The cost of all this stays linear in the file's size.
 */
#ifndef FORMATS_TFEVENTS_SALVAGE_H
#define FORMATS_TFEVENTS_SALVAGE_H

#include "base/archive.h"
#include "formats/tfevents/record.h"

/* Damage that was passed over. */
typedef struct {
    uint64_t start, search_start, end;
    const char *cause;
} passed_damage;

/* A zeroed one knows of no damage. */
typedef struct {
    uint64_t searched;     /* no header starts between the record being read and this offset */
    uint64_t wasted_bytes; /* verified in vain, in records that were then given up */
    LIST(passed_damage) passed;
    bool is_check_put_off;
    double checked_s, next_check_s, doubt_until_s; /* monotonic */
} salvage;

/* `bad` is what record_read made of the damaged or incomplete record at `offset`, and `*cause` gets
 * the likely reason. Returns RECORD_OK if reading should give that up and go on at `searched`.
 * After RECORD_INCOMPLETE, `searched` says whether the file's end or `limit` was reached.
 */
record_status salvage_skip(salvage *state, record_reader *records, uint64_t offset,
                           const record *bad, uint64_t limit, const char **cause);

/* Says that the file has changed, and its damage perhaps with it. */
void salvage_doubt(salvage *state);

/* Whether another check is owed. */
bool salvage_has_doubts(const salvage *state);

/* If a check is due: returns whether damage that was passed over now reads differently, and has
 * the bytes after `offset` searched afresh.
 */
bool salvage_finds_change(salvage *state, record_reader *records, uint64_t offset);

/* Once it is loaded, a check is due. It fails if that could not cover all the damage. */
void salvage_archive(salvage *state, archive *kept);

void salvage_free(salvage *state);

#endif
