/* Reading files as they grow and when they are damaged, judged by what the API then says. */
#include <errno.h>
#include <glob.h>
#include <unistd.h>

#include "api/api.h"
#include "faults.h"
#include "formats/tfevents/record.h"
#include "formats/tfevents/tfevents.h"
#include "os/processor.h"
#include "support.h"
#include "tail/reader.h"

enum { MAX_FILES = 2 };

static const tail_options EVERYTHING = {.is_silent = true};
static const health_options USUAL = {0};

typedef struct {
    store *data;
    verdict_cache *verdicts;
    reader *files[MAX_FILES];
    reader_scratch *scratch;
} loaded;

static void catch_up(loaded *logs) {
    for (size_t i = 0; i < MAX_FILES && logs->files[i]; i++) {
        while (reader_advance(logs->files[i], logs->scratch) == READER_HAS_MORE)
            continue;
    }
}

static loaded load(char *const *paths, size_t count) {
    loaded logs = {.data = store_new(), .scratch = must_zalloc(1, sizeof *logs.scratch)};

    for (size_t i = 0; i < count; i++)
        logs.files[i] = reader_new(logs.data, &EVERYTHING, &tfevents_format, paths[i], "run", 0);
    logs.verdicts = verdict_cache_new(logs.data, &USUAL);
    catch_up(&logs);
    store_finish_loading(logs.data);
    return logs;
}

static void unload(loaded *logs) {
    for (size_t i = 0; i < MAX_FILES; i++)
        reader_free(logs->files[i]);
    reader_scratch_free(logs->scratch);
    free(logs->scratch);
    verdict_cache_free(logs->verdicts);
    store_free(logs->data);
}

static char *answers(const loaded *logs) {
    static const char *const routes[] = {"/api/runs",    "/api/health",     "/api/series",
                                         "/api/scalars", "/api/histograms", "/api/texts",
                                         "/api/images",  "/api/nonfinite",  "/api/layers"};
    api from = {.data = logs->data, .verdicts = logs->verdicts, .judging = &USUAL};
    buffer all = {0};

    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        reply answer = api_answer(&from, &(request){.path = routes[i]});
        reply_pull(&answer, SIZE_MAX);
        assert_int_equal(answer.status, STATUS_OK);
        buffer_append(&all, answer.body.data, answer.body.size);
        reply_free(&answer);
    }
    return buffer_take(&all);
}

static void expect_same_as_cold(const loaded *live, char *const *paths, size_t count) {
    loaded cold = load(paths, count);
    char *expected = answers(&cold), *got = answers(live);

    assert_string_equal(got, expected);
    assert_int_equal(store_read_status(live->data).points, store_read_status(cold.data).points);
    free(expected);
    free(got);
    unload(&cold);
}

/* Copies a fixture's files a random piece at a time, in no order, with `flips` bytes of each
 * damaged.
 */
static void feed_in_pieces(const char *folder, const char *fixture_name, int flips, dice *from) {
    char *pattern = must_format("tests/fixtures/%s/*tfevents*", fixture_name),
         *paths[MAX_FILES] = {NULL};
    buffer whole[MAX_FILES] = {{0}};
    size_t fed[MAX_FILES] = {0}, left = 0;
    glob_t found;

    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    size_t count = found.gl_pathc < MAX_FILES ? found.gl_pathc : MAX_FILES;
    for (size_t i = 0; i < count; i++) {
        whole[i] = read_file(found.gl_pathv[i]);
        for (int flip = 0; flip < flips; flip++)
            whole[i].data[roll_below(from, whole[i].size)] ^= 0x10;
        paths[i] = must_format("%s/%zu.tfevents", folder, i);
        write_file(paths[i], "wb", span_of(""));
        left += whole[i].size;
    }

    loaded live = load(paths, count);
    while (left) {
        size_t i = roll_below(from, count), rest = whole[i].size - fed[i];
        size_t piece = 1 + roll_below(from, (size_t)4 << roll_below(from, 12));
        piece = piece < rest ? piece : rest;
        write_file(paths[i], "ab", (span){(uint8_t *)whole[i].data + fed[i], piece});
        fed[i] += piece;
        left -= piece;
        catch_up(&live);
        if (!left || !roll_below(from, 100))
            expect_same_as_cold(&live, paths, count);
    }
    assert_true(store_read_status(live.data).points > 0);

    unload(&live);
    for (size_t i = 0; i < count; i++) {
        buffer_free(&whole[i]);
        free(paths[i]);
    }
    globfree(&found);
    free(pattern);
}

static const char *const FIXTURES[] = {
    "torch-diverges",       "torch-resume-purge",     "tf1-restart", "two-writers", "tensorboardx",
    "keras-diverges/train", "tf2-raw-tensors/written"};

static void files_fed_in_pieces_equal_the_same_files_read_cold(void **state) {
    dice from = {16};

    for (size_t i = 0; i < COUNT_OF(FIXTURES); i++)
        feed_in_pieces(*state, FIXTURES[i], 0, &from);
}

static void damaged_files_fed_in_pieces_equal_the_same_files_read_cold(void **state) {
    dice from = {17};

    for (size_t i = 0; i < COUNT_OF(FIXTURES); i++)
        feed_in_pieces(*state, FIXTURES[i], i % 2 ? 3 : 25, &from);
}

enum { RECORDS = 5 };

/* Records of equal size, whose values are `first` and up. */
static buffer few_records(float first) {
    buffer bytes = {0};

    for (int step = 0; step < RECORDS; step++)
        put_scalar_record(&bytes, "loss", step, 100 + step, first + (float)step);
    return bytes;
}

static void expect_in_answers(const loaded *logs, const char *part, bool is_there) {
    char *all = answers(logs);

    if ((strstr(all, part) != NULL) != is_there)
        fail_msg("%s is %s %s", part, is_there ? "missing from" : "in", all);
    free(all);
}

static void a_file_cut_at_any_byte_gives_its_whole_records_and_no_damage(void **state) {
    char *path = must_format("%s/tfevents", (char *)*state);
    buffer bytes = few_records(0);

    for (size_t size = 0; size <= bytes.size; size++) {
        write_file(path, "wb", (span){(uint8_t *)bytes.data, size});
        loaded logs = load(&path, 1);
        assert_int_equal(store_read_status(logs.data).points, size / (bytes.size / RECORDS));
        expect_in_answers(&logs, "\"notices\":[]", true);
        unload(&logs);
    }
    buffer_free(&bytes);
    free(path);
}

static void damage_to_any_byte_costs_only_its_record(void **state) {
    char *path = must_format("%s/tfevents", (char *)*state);
    buffer bytes = few_records(0);
    size_t record_size = bytes.size / RECORDS;

    for (size_t at = 0; at < bytes.size; at++) {
        bytes.data[at] ^= 0x41;
        write_file(path, "wb", buffer_span(&bytes));
        bytes.data[at] ^= 0x41;

        loaded logs = load(&path, 1);
        char *where = must_format("offset %zu: %zu bytes could not be read", at - at % record_size,
                                  record_size);
        assert_int_equal(store_read_status(logs.data).points, RECORDS - 1);
        expect_in_answers(&logs, where, true);
        free(where);
        unload(&logs);
    }
    buffer_free(&bytes);
    free(path);
}

static void zeros_at_the_end_are_damage_only_until_they_become_data(void **state) {
    char *path = must_format("%s/tfevents", (char *)*state);
    buffer bytes = few_records(0);

    write_file(path, "wb", (span){(uint8_t *)bytes.data, bytes.size / RECORDS});
    assert_int_equal(truncate(path, (off_t)bytes.size), 0);
    loaded logs = load(&path, 1);
    expect_in_answers(&logs, "zeros in place of data", true);
    assert_int_equal(reader_advance(logs.files[0], logs.scratch), READER_STUCK);

    write_file(path, "r+b", buffer_span(&bytes));
    catch_up(&logs);
    expect_in_answers(&logs, "\"value\":[0,1,2,3,4]", true);
    expect_in_answers(&logs, "damaged", false);
    unload(&logs);
    buffer_free(&bytes);
    free(path);
}

static void a_file_rewritten_with_the_same_size_and_inode_is_read_again(void **state) {
    char *path = must_format("%s/tfevents", (char *)*state);
    buffer old = few_records(0), fresh = few_records(10);

    write_file(path, "wb", buffer_span(&old));
    loaded logs = load(&path, 1);
    write_file(path, "r+b", buffer_span(&fresh));
    catch_up(&logs);
    expect_in_answers(&logs, "\"value\":[10,11,12,13,14]", true);
    expect_same_as_cold(&logs, &path, 1);

    unload(&logs);
    buffer_free(&old);
    buffer_free(&fresh);
    free(path);
}

static void a_replacement_that_cannot_be_read_yet_leaves_the_old_points(void **state) {
    enum { NEW_RECORDS = 10000, FIRST_BAD_BYTE = 200000 };
    const fault_plan troubles[] = {{.read_error = EIO, .read_error_from = FIRST_BAD_BYTE},
                                   {.open_error = EMFILE},
                                   {.read_error = EIO}};
    char *path = must_format("%s/tfevents", (char *)*state);
    buffer old = few_records(0), fresh = {0};

    for (int step = 0; step < NEW_RECORDS; step++)
        put_scalar_record(&fresh, "loss", step, 200 + step, 7);
    write_file(path, "wb", buffer_span(&old));
    loaded logs = load(&path, 1);
    write_file(path, "wb", buffer_span(&fresh));

    for (size_t i = 0; i < COUNT_OF(troubles); i++) {
        faults = troubles[i];
        assert_int_equal(reader_advance(logs.files[0], logs.scratch), READER_STUCK);
        faults = (fault_plan){0};
        expect_in_answers(&logs, "\"value\":[0,1,2,3,4]", true);
        expect_in_answers(&logs, strerror(troubles[i].read_error | troubles[i].open_error), true);
    }
    catch_up(&logs);
    assert_int_equal(store_read_status(logs.data).points, NEW_RECORDS);
    expect_same_as_cold(&logs, &path, 1);

    unload(&logs);
    buffer_free(&old);
    buffer_free(&fresh);
    free(path);
}

/* Writes the header of a record past the limit, and returns the offset of its end. */
static off_t write_huge_header(const char *path) {
    uint64_t length = ((uint64_t)RECORD_MAX_MEGABYTES << 20) + 1;
    uint8_t header[RECORD_HEADER_BYTES];

    store_u64(header, length);
    store_u32(header + sizeof length, crc32c_mask(processor_crc32c()(header, sizeof length)));
    write_file(path, "wb", (span){header, sizeof header});
    return (off_t)(sizeof header + length + RECORD_FOOTER_BYTES);
}

/* A hole takes no disk space, and a reader need not look inside a record that it refuses. */
static void a_record_past_the_limit_is_skipped_with_a_notice(void **state) {
    char *path = must_format("%s/tfevents", (char *)*state);
    buffer bytes = few_records(0);

    assert_int_equal(truncate(path, write_huge_header(path)), 0);
    write_file(path, "ab", buffer_span(&bytes));

    loaded logs = load(&path, 1);
    expect_in_answers(&logs, "larger than the limit", true);
    expect_in_answers(&logs, "\"value\":[0,1,2,3,4]", true);
    unload(&logs);
    buffer_free(&bytes);
    free(path);
}

static void a_torn_record_past_the_limit_hides_nothing(void **state) {
    char *path = must_format("%s/tfevents", (char *)*state);
    buffer bytes = few_records(0);
    off_t claimed_end = write_huge_header(path);

    write_file(path, "ab", buffer_span(&bytes));
    assert_int_equal(truncate(path, claimed_end + RECORD_HEADER_BYTES), 0);

    loaded logs = {.data = store_new(), .scratch = must_zalloc(1, sizeof *logs.scratch)};
    logs.files[0] = reader_new(logs.data, &EVERYTHING, &tfevents_format, path, "run", 0);
    reader_advance(logs.files[0], logs.scratch); /* one turn, since zeros make up the rest */
    assert_int_equal(store_read_status(logs.data).points, RECORDS);
    unload(&logs);
    buffer_free(&bytes);
    free(path);
}

static void a_spare_core_changes_nothing(void **state) {
    enum { STEPS = 120000 };
    char *path = must_format("%s/helped.tfevents", (char *)*state);
    buffer bytes = {0};
    dice from = {12};

    for (int step = 0; step < STEPS; step++)
        put_scalar_record(&bytes, step % 50 ? "loss" : "acc", step, 1e9 + step, (float)(step % 9));

    /* Intact, and with damage at which the second thread must hand over. */
    for (size_t flips = 0; flips < 2; flips++) {
        loaded logs[2];
        write_file(path, "wb", buffer_span(&bytes));
        for (size_t i = 0; i < 2; i++) {
            logs[i] = load(NULL, 0);
            logs[i].scratch->has_spare_core = i;
            logs[i].files[0] =
                reader_new(logs[i].data, &EVERYTHING, &tfevents_format, path, "r", 0);
            catch_up(&logs[i]);
            assert_int_equal(store_read_status(logs[i].data).points, STEPS - flips);
        }

        char *alone = answers(&logs[0]), *helped = answers(&logs[1]);
        assert_true(strcmp(alone, helped) == 0);
        free(alone);
        free(helped);
        unload(&logs[0]);
        unload(&logs[1]);
        bytes.data[bytes.size / 2 + roll_below(&from, 1000)] ^= 1;
    }
    buffer_free(&bytes);
    free(path);
}

int reader_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_fed_in_pieces_equal_the_same_files_read_cold),
        cmocka_unit_test(damaged_files_fed_in_pieces_equal_the_same_files_read_cold),
        cmocka_unit_test(a_file_cut_at_any_byte_gives_its_whole_records_and_no_damage),
        cmocka_unit_test(damage_to_any_byte_costs_only_its_record),
        cmocka_unit_test(zeros_at_the_end_are_damage_only_until_they_become_data),
        cmocka_unit_test(a_file_rewritten_with_the_same_size_and_inode_is_read_again),
        cmocka_unit_test(a_replacement_that_cannot_be_read_yet_leaves_the_old_points),
        cmocka_unit_test(a_record_past_the_limit_is_skipped_with_a_notice),
        cmocka_unit_test(a_torn_record_past_the_limit_hides_nothing),
        cmocka_unit_test(a_spare_core_changes_nothing),
    };
    return cmocka_run_group_tests_name("reader", tests, make_scratch_folder, remove_scratch_folder);
}
