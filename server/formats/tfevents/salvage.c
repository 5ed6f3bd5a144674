#include "formats/tfevents/salvage.h"

#include "base/clock.h"

enum {
    /* Beyond these, healing counts as an edit in place, which may go unnoticed. */
    MAX_PASSED = 1024,
    MAX_PASSED_BYTES = 64 << 20,

    /* A torn record has good ones inside the length that it claims, so that is searched. But a file
     * could be nothing but such headers, each claiming the rest. Once this much was verified in
     * vain, a record that fails is skipped whole.
     */
    WASTE_PER_BYTE = 8,
    WASTE_ALLOWANCE_BYTES = 64 << 20,

    /* A check of up to this much happens at once, and a larger one at this pace. */
    CHEAP_CHECK_BYTES = 256 << 10,
    CHECK_BYTES_PER_S = 10 << 20,
};

/* NFS may go on showing what it had cached for this long. */
static const double DOUBT_S = 60;

record_status salvage_skip(salvage *state, record_reader *records, uint64_t offset,
                           const record *bad, uint64_t limit, const char **cause) {
    bool was_verified = bad->end && bad->end <= records->file_size;
    bool is_wasteful = state->wasted_bytes > WASTE_ALLOWANCE_BYTES + WASTE_PER_BYTE * bad->end;
    passed_damage made = {.start = offset,
                          .search_start = was_verified && is_wasteful ? bad->end : offset + 1,
                          .cause = record_diagnose(records, offset)};

    *cause = made.cause;
    if (state->searched < made.search_start)
        state->searched = made.search_start;
    record_status status = record_find_header(records, &state->searched, limit);
    if (status != RECORD_OK)
        return status;

    made.end = state->searched;
    state->wasted_bytes += was_verified ? bad->end - offset : 0;
    if (state->passed.count < MAX_PASSED)
        *list_add(&state->passed) = made;
    return RECORD_OK;
}

void salvage_doubt(salvage *state) {
    state->doubt_until_s = clock_monotonic_s() + DOUBT_S;
}

bool salvage_has_doubts(const salvage *state) {
    return state->is_check_put_off ||
           (state->passed.count && state->checked_s < state->doubt_until_s);
}

/* Whether a fresh start would now do otherwise there. */
static bool has_changed(const passed_damage *old, record_reader *records, uint64_t *cost_bytes) {
    uint64_t header = old->search_start;
    uint64_t limit = old->end - header < MAX_PASSED_BYTES ? old->end : header + MAX_PASSED_BYTES;
    record first;
    bool is_good = record_read(records, old->start, &first) == RECORD_OK;

    *cost_bytes += records->read_ahead + (limit - header);
    if (first.end && first.end <= records->file_size)
        *cost_bytes += first.end - old->start;
    return is_good || record_diagnose(records, old->start) != old->cause ||
           (record_find_header(records, &header, limit) == RECORD_OK && header < old->end);
}

bool salvage_finds_change(salvage *state, record_reader *records, uint64_t offset) {
    double now_s = clock_monotonic_s();
    bool is_owed = (state->passed.count || state->searched > offset) &&
                   state->checked_s < state->doubt_until_s;

    state->is_check_put_off = is_owed && now_s < state->next_check_s;
    if (!is_owed || state->is_check_put_off)
        return false;

    uint64_t cost_bytes = state->searched > offset ? state->searched - offset : 0;
    for (size_t i = 0; i < state->passed.count; i++) {
        if (has_changed(&state->passed.items[i], records, &cost_bytes))
            return true;
    }

    state->searched = 0;
    state->checked_s = now_s;
    if (cost_bytes > CHEAP_CHECK_BYTES)
        state->next_check_s = now_s + (double)cost_bytes / CHECK_BYTES_PER_S;
    return false;
}

void salvage_archive(salvage *state, archive *kept) {
    archive_require(kept, state->passed.count < MAX_PASSED);
    archive_value(kept, &state->wasted_bytes);
    archive_list_count(kept, &state->passed);
    for (size_t i = 0; i < state->passed.count; i++) {
        passed_damage *each = &state->passed.items[i];
        archive_value(kept, &each->start);
        archive_value(kept, &each->search_start);
        archive_value(kept, &each->end);
        archive_choice(kept, &each->cause, RECORD_CAUSES);
        archive_require(kept, each->end - each->search_start <= MAX_PASSED_BYTES);
    }
    if (archive_is_loading(kept))
        salvage_doubt(state);
}

void salvage_free(salvage *state) {
    list_free(&state->passed);
    *state = (salvage){0};
}
