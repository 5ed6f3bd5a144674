/* Fails each allocation in turn, alone and with all that follow. What comes of it must be whole, or
 * say that it is not.
 */
#include <unistd.h>

#include "base/gzip.h"
#include "export/snapshot.h"
#include "faults.h"
#include "formats/tfevents/tfevents.h"
#include "formats/tfevents/writer.h"
#include "http/response.h"
#include "support.h"
#include "tail/reader.h"

enum { SCALAR_STEPS = 2500, OTHER_STEPS = 3, LONG_TEXT_BYTES = 70000, READ_BYTES = 4096 };

static const tail_options QUIETLY = {.is_silent = true};
static const health_options USUAL = {0};

typedef struct {
    void *folder;
    char *path;
    reader *file;
    api from;
} served;

/* Returns false if it reported a failure. Otherwise `result` has what it made. */
typedef bool attempt(const served *logs, const void *what, buffer *result);

static void add_other_kinds(writer *out, const char *long_text) {
    const float values[] = {1, 2, NAN, 4};
    binner bins;

    binner_start(&bins);
    binner_add_floats(&bins, values, COUNT_OF(values));
    writer_add_histogram(out, "weights", &bins);
    writer_add_text(out, "notes", long_text);
    writer_add_image(out, "sample", &(picture){span_of("\x89PNG\r\n\x1a\n and so on"), 1, 1, 3});
}

static char *write_log(const char *folder) {
    writer *out = writer_open(folder);
    char *long_text = must_format("%*s", LONG_TEXT_BYTES, "end");
    hparam rate = {.name = "rate", .type = HPARAM_NUMBER, .number = 0.5};

    writer_add_hparams(out, &(hparam_list){&rate, 1, 1});
    for (int step = 0; step < SCALAR_STEPS; step++) {
        writer_set_moment(out, step, 1.7e9 + step / 7.0);
        writer_add_scalar(out, "loss", number_from_double(step ? 1.0 / step : NAN));
        if (step < OTHER_STEPS)
            add_other_kinds(out, long_text);
    }

    char *path = must_strdup(writer_path(out));
    assert_true(writer_flush(out) && writer_close(out));
    free(long_text);
    return path;
}

static void load(served *logs) {
    store *data = store_new();
    reader_scratch scratch = {0};

    logs->from = (api){.data = data,
                       .verdicts = verdict_cache_new(data, &USUAL),
                       .judging = &USUAL,
                       .logdirs = &QUIETLY.paths,
                       .title = "a title"};
    logs->file = reader_new(data, &QUIETLY, &tfevents_format, logs->path, "r", 0);
    while (reader_advance(logs->file, &scratch) == READER_HAS_MORE)
        continue;
    store_finish_loading(data);
    reader_scratch_free(&scratch);
}

static void unload(served *logs) {
    reader_free(logs->file);
    verdict_cache_free(logs->from.verdicts);
    store_free(logs->from.data);
}

static int set_up(void **state) {
    served *logs = *state = must_zalloc(1, sizeof *logs);

    assert_int_equal(make_scratch_folder(&logs->folder), 0);
    logs->path = write_log(logs->folder);
    load(logs);
    return 0;
}

static int tear_down(void **state) {
    served *logs = *state;
    int result = remove_scratch_folder(&logs->folder);

    unload(logs);
    free(logs->path);
    free(logs);
    return result;
}

static void expect_whole_or_failure(const served *logs, attempt *try, const void *what) {
    const fault_plan none = {.wall_time = 1.8e9};
    buffer whole = {0};
    size_t failures = 0;

    faults = none;
    assert_true(try(logs, what, &whole));
    for (uint64_t round = 0, any_failed = true; any_failed; round++) {
        buffer result = {0};

        faults.allocations_left = round / 2 + 1;
        faults.keeps_failing = round % 2;
        bool is_made = try(logs, what, &result);
        any_failed = faults.has_failed;
        faults = none;

        if (is_made && !span_equal(buffer_span(&result), buffer_span(&whole)))
            fail_msg("round %d gave %zu bytes, not %zu", (int)round, result.size, whole.size);
        failures += !is_made;
        buffer_free(&result);
    }
    assert_true(failures > 0);
    faults = (fault_plan){0};
    buffer_free(&whole);
}

/* Returns what it was. */
static fault_plan suspend_faults(void) {
    fault_plan planned = faults;

    faults = (fault_plan){.wall_time = planned.wall_time};
    return planned;
}

typedef struct {
    const char *path, *query, *accept_encoding;
} url;

static bool ask(const served *logs, const void *what, buffer *body) {
    const url *wanted = what;
    http_request asked = {
        "GET", {.path = wanted->path}, .accept_encoding = wanted->accept_encoding};
    buffer sent = {0};

    request_add_query(&asked.target, wanted->query);
    response *out = response_new(&logs->from, &asked);
    for (size_t size; (size = response_read(out, buffer_reserve(&sent, READ_BYTES), READ_BYTES));)
        sent.size += size;

    bool is_whole = out->answer.status == STATUS_OK && !response_has_failed(out);
    if (out->answer.status != STATUS_OK)
        assert_string_equal(buffer_text(&sent), "{\"error\":\"" REPLY_NO_MEMORY "\"}\n");

    fault_plan planned = suspend_faults();
    if (is_whole && out->compressor)
        gzip_unpack(buffer_span(&sent), body);
    else
        buffer_append_buffer(body, &sent);
    faults = planned;

    buffer_free(&sent);
    response_free(out);
    request_free(&asked.target);
    return is_whole;
}

/* The query of the first image's URL. The caller frees it. */
static char *image_query(const served *logs) {
    buffer list = {0};

    assert_true(ask(logs, &(url){"/api/images", "", NULL}, &list));
    const char *query = strchr(buffer_text(&list), '?') + 1;
    char *copy = must_format("%.*s", (int)strcspn(query, "\""), query);
    buffer_free(&list);
    return copy;
}

static void a_reply_is_whole_or_an_error(void **state) {
    char *image = image_query(*state);
    const url urls[] = {
        {"/", "", NULL},
        {"/icon.svg", "", NULL},
        {"/api/openapi.json", "", "gzip"},
        {"/api/status", "", NULL},
        {"/api/runs", "", NULL},
        {"/api/health", "", NULL},
        {"/api/tags", "", NULL},
        {"/api/series", "", NULL},
        {"/api/nonfinite", "", NULL},
        {"/api/layers", "", NULL},
        {"/api/steps", "", NULL},
        {"/api/scalars", "", NULL},
        {"/api/scalars", "format=csv", "gzip"},
        {"/api/scalars", "buckets=50", NULL},
        {"/api/scalars", "from=1500&to=1600&neighbours=true&smooth=0.5", NULL},
        {"/api/histograms", "", NULL},
        {"/api/histograms", "bins=5", NULL},
        {"/api/texts", "", NULL},
        {"/api/texts", "", "gzip"},
        {"/api/images", "", NULL},
        {"/api/image", image, NULL},
        {"/data/runs", "", NULL},
        {"/data/plugin/scalars/tags", "", NULL},
        {"/data/plugin/scalars/scalars", "run=r&tag=loss", NULL},
        {"/data/plugin/histograms/histograms", "run=r&tag=weights", NULL},
    };

    for (size_t i = 0; i < COUNT_OF(urls); i++)
        expect_whole_or_failure(*state, ask, &urls[i]);
    free(image);
}

static void metrics_are_whole_or_an_error(void **state) {
    served logs = *(served *)*state;

    logs.from.is_loaded_once = true; /* which leaves out the process's own figures */
    expect_whole_or_failure(&logs, ask, &(url){"/metrics", "run=r", NULL});
}

static bool is_never(void) {
    return false;
}

static bool export_page(const served *logs, const void *what, buffer *page) {
    const char *path = what;
    output out;
    plan chosen;

    assert_true(output_open(&out, path, is_never));
    plan_make(&chosen, &logs->from, &out);
    snapshot_write(&out, &logs->from, &chosen);
    plan_free(&chosen);

    bool is_written = output_close(&out, true);
    assert_int_equal(access(path, F_OK) == 0, is_written);
    if (is_written)
        *page = read_file(path);
    unlink(path);
    return is_written;
}

static void an_export_is_whole_or_not_there(void **state) {
    const served *logs = *state;
    char *path = must_format("%s/page.html", (char *)logs->folder);

    expect_whole_or_failure(logs, export_page, path);
    free(path);
}

static bool load_afresh(const served *logs, const void *what, buffer *answers) {
    served fresh = {.path = logs->path};

    (void)what;
    load(&fresh);
    fault_plan planned = suspend_faults();
    assert_true(ask(&fresh, &(url){"/api/health", "", NULL}, answers));
    bool has_complained = strstr(buffer_text(answers), "memory");
    assert_true(ask(&fresh, &(url){"/api/runs", "", NULL}, answers));
    assert_true(ask(&fresh, &(url){"/api/series", "", NULL}, answers));
    unload(&fresh);
    faults = planned;
    return !has_complained;
}

static void a_load_is_whole_or_has_a_finding(void **state) {
    expect_whole_or_failure(*state, load_afresh, NULL);
}

int allocation_tests(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reply_is_whole_or_an_error),
        cmocka_unit_test(metrics_are_whole_or_an_error),
        cmocka_unit_test(an_export_is_whole_or_not_there),
        cmocka_unit_test(a_load_is_whole_or_has_a_finding),
    };
    return cmocka_run_group_tests_name("allocation", tests, set_up, tear_down);
}
