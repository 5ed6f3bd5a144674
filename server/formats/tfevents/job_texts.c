#include "formats/tfevents/job_texts.h"

#include <limits.h>

#include "base/json.h"
#include "base/json_scan.h"
#include "base/memory.h"
#include "base/text.h"

#define BEGINNING_TAG "_tailboard_/job"
#define ENDING_TAG "_tailboard_/outcome"

enum { VERSION = 1, MAX_MESSAGE_BYTES = 4096 };

static const double MAX_EXACT_COUNT = 0x1p53;

/* Writing */

static json begin_text(buffer *text) {
    json to = json_into(text);

    json_open_object(&to, NULL);
    json_add_count(&to, "version", VERSION);
    return to;
}

static void end_text(writer *out, const char *tag, json *to) {
    json_close_object(to);
    writer_add_text(out, tag, buffer_text(to->out));
    buffer_free(to->out);
}

void job_texts_write_beginning(writer *out) {
    buffer text = {0};
    json to = begin_text(&text);

    end_text(out, BEGINNING_TAG, &to);
}

static void add_runs(json *to, const job_ending *ending) {
    json_add_bool(to, "wrote_nothing", ending->wrote_nothing);
    if (ending->last)
        json_add_text(to, "last", ending->last);
    json_open_object(to, "runs");
    for (size_t i = 0; i < ending->runs.count; i++)
        json_add_count(to, ending->runs.items[i].name, ending->runs.items[i].bytes);
    json_close_object(to);
}

void job_texts_write_ending(writer *out, const job_ending *ending) {
    const outcome *how = &ending->outcome;
    buffer text = {0};
    json to = begin_text(&text);

    json_add_text(&to, "kind", outcome_kind_name(how->kind));
    if (how->has_exit_code)
        json_add_step(&to, "exit_code", how->exit_code);
    if (how->signal)
        json_add_step(&to, "signal", how->signal);
    if (how->message)
        json_add_text(&to, "message", how->message);
    if (ending->runs.count)
        add_runs(&to, ending);
    end_text(out, ENDING_TAG, &to);
}

/* Reading */

typedef struct {
    json_scanner scanner;
    span rest;
    buffer scratch;
    double version;
    job_ending found;
} reading;

static json_token next_token(reading *text) {
    return json_scan(&text->scanner, &text->rest);
}

static char *clean_string(reading *text, const json_token *token, size_t max_bytes) {
    buffer clean = {0};

    text_append_shortened(&clean, json_string(token, &text->scratch), max_bytes);
    return buffer_take(&clean);
}

static bool is_between(const json_token *token, double low, double high) {
    return token->kind == JSON_NUMBER && token->number >= low && token->number <= high;
}

static bool is_named(const json_token *key, const char *name) {
    return span_equal(key->text, span_of(name));
}

static void read_runs(reading *text) {
    for (json_token key; (key = next_token(text)).kind == JSON_KEY;) {
        json_token size = next_token(text);
        if (!is_between(&size, 0, MAX_EXACT_COUNT))
            return;
        *list_add(&text->found.runs) =
            (job_run){clean_string(text, &key, SIZE_MAX), (uint64_t)size.number};
    }
}

static void read_member(reading *text, const json_token *key, const json_token *value) {
    outcome *how = &text->found.outcome;

    if (is_named(key, "version") && value->kind == JSON_NUMBER) {
        text->version = value->number;
    } else if (is_named(key, "kind") && value->kind == JSON_STRING) {
        how->kind = outcome_kind_named(value->text);
    } else if (is_named(key, "exit_code") && is_between(value, INT_MIN, INT_MAX)) {
        how->has_exit_code = true;
        how->exit_code = (int)value->number;
    } else if (is_named(key, "signal") && is_between(value, 0, INT_MAX)) {
        how->signal = (int)value->number;
    } else if (is_named(key, "message") && value->kind == JSON_STRING && !how->message) {
        how->message = clean_string(text, value, MAX_MESSAGE_BYTES);
    } else if (is_named(key, "wrote_nothing")) {
        text->found.wrote_nothing = value->kind == JSON_TRUE;
    } else if (is_named(key, "last") && value->kind == JSON_STRING && !text->found.last) {
        text->found.last = clean_string(text, value, SIZE_MAX);
    } else if (is_named(key, "runs") && value->kind == JSON_OBJECT) {
        read_runs(text);
    }
}

/* Members that it does not know are passed over. Returns whether the object is whole. */
static bool read_object(reading *text) {
    if (next_token(text).kind != JSON_OBJECT)
        return false;

    while (text->scanner.depth) {
        json_token token = next_token(text);
        if (json_has_failed(token.kind))
            return false;
        if (token.kind == JSON_KEY && text->scanner.depth == 1) {
            json_token value = next_token(text);
            read_member(text, &token, &value);
        }
    }
    return true;
}

static void take_ending(sink *into, job_ending *found, double time) {
    found->outcome.time = time_is_known(time) ? time : 0;
    if (!into->facts.is_job_record) {
        sink_note_outcome(into, &found->outcome);
        return;
    }

    found->outcome.is_recorded = true;
    job_ending_sort(found);
    job_ending_free(&into->facts.job);
    into->facts.job = job_ending_copy(found);
}

bool job_texts_owns_tag(span tag) {
    return span_equal(tag, span_of(BEGINNING_TAG)) || span_equal(tag, span_of(ENDING_TAG));
}

bool job_texts_read(sink *into, span tag, span text, double time, uint64_t offset) {
    reading parsed = {.rest = text};
    bool is_ours = read_object(&parsed) && parsed.version >= 1;

    if (is_ours && parsed.version > VERSION)
        sink_skip_newer(into, offset);
    else if (is_ours && parsed.found.outcome.kind && span_equal(tag, span_of(ENDING_TAG)))
        take_ending(into, &parsed.found, time);

    job_ending_free(&parsed.found);
    buffer_free(&parsed.scratch);
    return is_ours;
}
