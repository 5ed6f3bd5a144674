#include "terminal/story_lines.h"

#include <inttypes.h>
#include <stdio.h>

#include "terminal/story.h"

enum { MAX_COMPANY_COLUMNS = 32 };

typedef struct {
    screen *out;
    const ranked *subject;
    story told;
    int step_columns;    /* 0 on a narrow screen, where nothing is lined up */
    LIST(evidence) said; /* borrowed, so that no clause comes twice */
} teller;

static void widen_steps(teller *by, int64_t step) {
    int columns = snprintf(NULL, 0, "%" PRId64, step);

    if (columns > by->step_columns && by->out->columns >= SCREEN_NARROW_BELOW)
        by->step_columns = columns;
}

static void align_steps(teller *by, const finding_group_list *groups) {
    for (size_t i = 0; i < groups->count; i++) {
        const finding *lead = groups->items[i].named[0];
        widen_steps(by, lead->step);
        for (size_t j = 0; j < lead->before.count; j++)
            widen_steps(by, lead->before.items[j].step);
    }
}

static void put_step(const teller *by, int64_t step) {
    screen_printf(by->out, PLAIN, "  step %*" PRId64 "  ", by->step_columns, step);
}

/* Where a line's text begins, after its step. */
static size_t text_column(const teller *by) {
    return by->step_columns ? strlen("  step   ") + (size_t)by->step_columns : CARRY_INDENT;
}

static const run_view *run_of(const teller *by, const finding *found) {
    return &by->subject->runs[found->run_index].view;
}

/* A run that is only a part of the trial is named too, as in "epoch_loss (validation)". */
static void put_tag(const teller *by, const label *run, const label *tag) {
    const char *whole = by->subject->runs[0].view.trial->text, *part = run->text;
    size_t size = strlen(whole);

    screen_put(by->out, PLAIN, tag->text);
    if (strcmp(part, whole) != 0)
        screen_printf(by->out, PLAIN, " (%s)",
                      strncmp(part, whole, size) == 0 && part[size] == '/' ? part + size + 1
                                                                           : part);
}

/* A note that is the evidence for another has its tag put before its message there. */
static bool was_said(const teller *by, const evidence *clause) {
    size_t size = strlen(clause->message);

    for (size_t i = 0; i < by->said.count; i++) {
        const evidence *earlier = &by->said.items[i];
        size_t own_size = strlen(earlier->message);
        if (earlier->step == clause->step && own_size <= size &&
            strcmp(earlier->message, clause->message + size - own_size) == 0)
            return true;
    }
    return false;
}

static void put_evidence(teller *by, const evidence *clause) {
    if (was_said(by, clause))
        return;

    put_step(by, clause->step);
    screen_put(by->out, PLAIN, clause->message);
    if (clause->tag) {
        screen_put(by->out, PLAIN, " [");
        put_tag(by, clause->run, clause->tag);
        screen_put(by->out, PLAIN, "]");
    }
    screen_end_paragraph(by->out, text_column(by));
    *list_add(&by->said) = *clause;
}

/* "; also a and b", or "; also a and 498 more": as many names as are quick to read. */
static void put_company(const teller *by, const finding_group *group) {
    size_t others = group->count - 1, named = 0, columns = 0;

    while (named < others && named + 1 < GROUP_NAMED) {
        const finding *next = group->named[named + 1];
        columns += screen_width(next->tag->text);
        if (named && columns > MAX_COMPANY_COLUMNS)
            break;
        named++;
    }

    for (size_t i = 1; i <= named; i++) {
        const finding *other = group->named[i];
        screen_put(by->out, PLAIN, i == 1 ? "; also " : i == others ? " and " : ", ");
        if (other->run_index == group->named[0]->run_index)
            screen_put(by->out, PLAIN, other->tag->text);
        else
            put_tag(by, run_of(by, other)->name, other->tag);
    }
    if (named < others)
        screen_printf(by->out, PLAIN, " and %zu more", others - named);
}

static void put_message(const teller *by, const finding *found) {
    const char *kind = finding_kind_name(found->kind), *message = found->message;
    const finding *first = by->told.first;

    /* What went bad together with the first error is part of it, even if it then recovered. */
    bool is_brief =
        first && found->kind == FINDING_NONFINITE && !found->is_error && found->step == first->step;
    size_t size = is_brief ? found->brief_size : strlen(message), kind_size = strlen(kind);

    /* The line has named the kind already. */
    bool repeats_kind =
        strncmp(message, kind, kind_size) == 0 && strncmp(message + kind_size, ": ", 2) == 0;
    size_t start = repeats_kind ? kind_size + 2 : 0;
    screen_printf(by->out, PLAIN, "%.*s", (int)(size - start), message + start);
}

static void put_group(teller *by, const finding_group *group, bool marks_first) {
    const finding *lead = group->named[0];

    /* These messages begin with a value. The others go on from their tag, as in "loss rose". */
    bool is_about_value = lead->kind == FINDING_NONFINITE || lead->kind == FINDING_EXPLODING;

    if (lead->tag)
        put_step(by, lead->step);
    else
        screen_pad(by->out, 2);
    screen_put(by->out, lead->is_error || lead->kind == FINDING_CRASHED ? RED : YELLOW,
               finding_kind_name(lead->kind));
    screen_put(by->out, PLAIN, is_about_value ? " in " : ": ");
    if (lead->tag) {
        put_tag(by, run_of(by, lead)->name, lead->tag);
        screen_put(by->out, PLAIN, is_about_value ? ": " : " ");
    }

    put_message(by, lead);
    put_company(by, group);
    if (marks_first && lead == by->told.first) {
        screen_pad(by->out, 2);
        screen_put(by->out, BOLD, "<- first");
    }
    screen_end_paragraph(by->out, lead->tag ? text_column(by) : CARRY_INDENT);
    *list_add(&by->said) = (evidence){.step = lead->step, .message = lead->message};
}

static void put_advice(const teller *by, const finding *found) {
    if (!found || !found->advice)
        return;

    size_t indent = by->step_columns ? text_column(by) : 2;
    screen_pad(by->out, indent);
    screen_put(by->out, PLAIN, found->advice);
    screen_end_paragraph(by->out, indent);
}

/* The first error's evidence stands among the findings, in time order. */
static void put_findings(teller *by) {
    const finding *first = by->told.first;
    const finding_group_list *groups = &by->told.findings;
    size_t next = 0;

    for (size_t i = 0; i < groups->count; i++) {
        const finding *lead = groups->items[i].named[0];
        if (lead->kind == FINDING_CRASHED)
            continue;

        while (first && next < first->before.count &&
               (lead == first || first->before.items[next].time <= lead->time))
            put_evidence(by, &first->before.items[next++]);
        put_group(by, &groups->items[i], groups->count > 1);
    }
}

static void put_notes(teller *by) {
    const finding_group_list *notes = &by->told.notes;
    const finding *advised = NULL;

    for (size_t i = 0; i < notes->count; i++) {
        const finding *note = notes->items[i].named[0];

        /* A note with no advice follows from the one before, whose advice then ends them both. */
        if (note->advice) {
            put_advice(by, advised);
            advised = note;
        }

        /* An overfit's evidence is of what went on after its step. */
        bool leads_evidence = note->kind == NOTE_OVERFIT;
        if (leads_evidence)
            put_group(by, &notes->items[i], false);
        for (size_t j = 0; j < note->before.count; j++)
            put_evidence(by, &note->before.items[j]);
        if (!leads_evidence)
            put_group(by, &notes->items[i], false);
    }
    put_advice(by, advised);
}

/* It ends the story. Its evidence is left out if that would repeat the findings above. */
static void put_crash(teller *by) {
    const finding_group_list *groups = &by->told.findings;

    for (size_t i = 0; i < groups->count; i++) {
        const finding *crash = groups->items[i].named[0];
        if (crash->kind != FINDING_CRASHED)
            continue;

        for (size_t j = 0; groups->count == 1 && j < crash->before.count; j++)
            put_evidence(by, &crash->before.items[j]);
        put_group(by, &groups->items[i], false);
        put_advice(by, crash);
    }
}

static void put_left_out(screen *out, const size_t counts[FINDING_KIND_COUNT]) {
    bool has_any = false;

    for (finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        if (!counts[kind])
            continue;

        screen_printf(out, FAINT, "%s%s in %zu %s%s",
                      has_any ? ", " : "  not shown: ", finding_kind_name(kind), counts[kind],
                      kind == FINDING_DAMAGED ? "place" : "tag", counts[kind] == 1 ? "" : "s");
        has_any = true;
    }
    if (has_any) {
        screen_put(out, FAINT, "; check --json lists all");
        screen_end_paragraph(out, CARRY_INDENT);
    }
}

static void teller_free(teller *by) {
    story_free(&by->told);
    list_free(&by->said);
}

void story_lines_put(screen *out, const ranked *subject) {
    teller by = {.out = out, .subject = subject, .told = story_of(subject)};

    align_steps(&by, &by.told.findings);
    align_steps(&by, &by.told.notes);
    if (by.told.first) {
        put_findings(&by);
        put_advice(&by, by.told.first);
        put_notes(&by);
    } else {
        put_notes(&by);
        put_findings(&by);
    }
    put_crash(&by);
    put_left_out(out, by.told.left_out);
    teller_free(&by);
}

void story_lines_put_lead(screen *out, const ranked *subject) {
    teller by = {.out = out, .subject = subject, .told = story_of(subject)};
    const finding_group *lead = story_lead(&by.told);

    if (lead) {
        widen_steps(&by, lead->named[0]->step);
        put_group(&by, lead, false);
    }
    teller_free(&by);
}
