#include "terminal/check_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "terminal/finding_groups.h"

enum {
    MAX_FULL_REPORTS = 5, /* after these, a diverged run gets only its first line */
    MAX_RUNS_PER_STATE = 12,
    MAX_BYSTANDERS = 2, /* per state, so that they do not scroll a divergence off the screen */
    MAX_ALIGNED_TAG = 32,
    MAX_COMPANY_COLUMNS = 56,
    CARRY_INDENT = 4,
    GROUP_MARGINS = 12, /* what stands before a group's message, besides its step and its tag */
};

typedef struct {
    screen *out;
    const char *dot_run;
    bool has_ignored;
    double now;
} report_style;

static void put_date(buffer *out, double time) {
    time_t whole = (time_t)time;
    struct tm local;
    char text[32];

    if (localtime_r(&whole, &local) && strftime(text, sizeof text, "%Y-%m-%d %H:%M", &local))
        buffer_puts(out, text);
}

/* For a run with no finding, silence is the only sign of trouble, so it gets its date and step. */
static void put_activity(buffer *out, const report *run, double now) {
    double newest = health_newest_time(&run->view.times, now);
    bool is_spotless = run->judged->state == STATE_OK;

    if (run->judged->is_active) {
        buffer_puts(out, ", active");
    } else if (newest > now) {
        buffer_puts(out, ", dated in the future");
    } else if (newest > 0) {
        buffer_puts(out, is_spotless ? ", quiet since " : ", quiet for ");
        if (is_spotless) {
            put_date(out, newest);
            buffer_puts(out, " (");
        }
        clock_put_duration(out, now - newest);
        buffer_puts(out, is_spotless ? " ago)" : "");
    }
    if (run->view.has_last_step && (is_spotless || run->judged->is_active))
        buffer_printf(out, ", at step %" PRId64, run->view.last_step);
}

static void put_headline(const report_style *how, const report *run) {
    run_state state = run->judged->state;
    buffer activity = {0};

    screen_put(how->out, BOLD, ranking_name(run, how->dot_run));
    screen_put(how->out, PLAIN, ": ");
    if (state != STATE_OK)
        screen_put(how->out, ranking_style(run->judged), run_state_name(state));
    else if (!run->view.has_last_step)
        screen_put(how->out, PLAIN, "no values logged");
    else
        screen_printf(how->out, ranking_style(run->judged), "no non-finite values%s",
                      how->has_ignored ? " outside the ignored tags" : "");

    put_activity(&activity, run, how->now);
    screen_put(how->out, PLAIN, buffer_text(&activity));
    screen_end_paragraph(how->out, CARRY_INDENT);
    buffer_free(&activity);
}

/* ", with a and b", or ", with a and 498 more": as many names as are quick to read. */
static void put_company(screen *out, const finding_group *group) {
    size_t others = group->count - 1, named = 0, columns = 0;

    while (named < others && named + 1 < GROUP_NAMED) {
        columns += screen_width(group->named[named + 1]->tag->text);
        if (named && columns > MAX_COMPANY_COLUMNS)
            break;
        named++;
    }

    for (size_t i = 1; i <= named; i++) {
        const char *joint = i == 1 ? ", with " : i == others ? " and " : ", ";
        screen_printf(out, PLAIN, "%s%s", joint, group->named[i]->tag->text);
    }
    if (named < others)
        screen_printf(out, PLAIN, " and %zu more", others - named);
}

static void put_group(screen *out, const finding_group *group, const finding *first,
                      int step_columns, size_t tag_columns) {
    const finding *lead = group->named[0];
    if (!lead->tag) {
        screen_printf(out, YELLOW, "  damaged: %s", lead->message);
        screen_end_paragraph(out, CARRY_INDENT);
        return;
    }

    /* What went bad together with the first error is part of it, even if it then recovered. */
    bool is_brief = first && !lead->is_error && lead->step == first->step;
    size_t size = is_brief ? lead->brief_size : strlen(lead->message);
    size_t tag_width = screen_width(lead->tag->text);

    screen_printf(out, PLAIN, "  step %*" PRId64 "  ", step_columns, lead->step);
    screen_put(out, lead->is_error ? RED : YELLOW, lead->tag->text);
    screen_pad(out, tag_width < tag_columns ? tag_columns - tag_width : 0);
    screen_printf(out, PLAIN, "   %.*s", (int)size, lead->message);
    put_company(out, group);
    if (lead == first) {
        screen_put(out, PLAIN, "   ");
        screen_put(out, BOLD, "<- first");
    }
    screen_end_paragraph(out, GROUP_MARGINS + (size_t)step_columns + tag_columns);
}

static void put_groups(screen *out, const verdict *judged, bool only_first) {
    size_t left_out, tag_columns = 0;
    finding_group_list groups = finding_groups_choose(judged, &left_out);
    int step_columns = 0;
    bool is_aligned = !only_first && out->columns >= SCREEN_NARROW_BELOW;

    for (size_t i = 0; i < groups.count; i++) {
        const finding *lead = groups.items[i].named[0];
        size_t tag_width = lead->tag ? screen_width(lead->tag->text) : 0;
        int step_width = snprintf(NULL, 0, "%" PRId64, lead->step);
        if (tag_width > tag_columns && tag_width <= MAX_ALIGNED_TAG && is_aligned)
            tag_columns = tag_width;
        step_columns = step_width > step_columns ? step_width : step_columns;
    }

    for (size_t i = 0; i < groups.count; i++) {
        if (!only_first || groups.items[i].named[0] == judged->first || (!judged->first && !i))
            put_group(out, &groups.items[i], judged->first, step_columns, tag_columns);
    }
    if (left_out && !only_first) {
        screen_printf(out, FAINT, "  and %zu more finding%s, which --json lists", left_out,
                      left_out == 1 ? "" : "s");
        screen_end_paragraph(out, CARRY_INDENT);
    }
    list_free(&groups);
}

static void put_state(const report_style *how, const report_list *reports, run_state state) {
    static const char *const others[] = {"with no non-finite values", "with warnings",
                                         "that diverged"};
    bool is_beside_divergence =
        state != STATE_DIVERGED && reports->count && reports->items[0].judged->first;
    size_t most =
        is_beside_divergence && how->out->is_terminal ? MAX_BYSTANDERS : MAX_RUNS_PER_STATE;
    size_t count = 0;

    for (size_t i = 0; i < reports->count; i++) {
        const report *run = &reports->items[i];
        if (run->judged->state != state || ++count > most)
            continue;
        put_headline(how, run);
        put_groups(how->out, run->judged, count > MAX_FULL_REPORTS);
    }

    if (count > most) {
        count -= most;
        screen_printf(how->out, FAINT, "and %zu more run%s %s", count, count == 1 ? "" : "s",
                      others[state]);
        screen_end_paragraph(how->out, CARRY_INDENT);
    }
}

void check_report_draw(screen *out, report_list *reports, const char *dot_run, bool has_ignored) {
    report_style how = {out, dot_run, has_ignored, clock_wall_s()};

    ranking_sort(reports);
    put_state(&how, reports, STATE_DIVERGED);
    put_state(&how, reports, STATE_WARNING);
    put_state(&how, reports, STATE_OK);
    if (reports->count > 1) {
        screen_end_line(out);
        ranking_put_totals(out, reports);
    }
}
