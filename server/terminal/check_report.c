#include "terminal/check_report.h"

#include <inttypes.h>

#include "base/clock.h"
#include "terminal/story_lines.h"

/* Each of these counts the trials of one concern. */
enum {
    MAX_FULL_STORIES = 3, /* after these, a trial gets one line of its story */
    MAX_TRIALS = 10,
    MAX_BYSTANDERS = 2, /* so that they do not scroll what is worse off the screen */
    MAX_NAMED = 5,      /* of the rest, for each kind */
};

typedef struct {
    screen *out;
    bool has_ignored, has_one_trial;
    double now;
    bool owes_blank_line; /* after a story */
    bool has_told_of_role;
} reporter;

/* The trials that are not shown, and have one kind of finding. */
typedef struct {
    const char *names[MAX_NAMED];
    size_t count;
} untold;

static void put_date(buffer *out, double time) {
    time_t whole = (time_t)time;
    struct tm local;
    char text[32];

    if (localtime_r(&whole, &local) && strftime(text, sizeof text, "%Y-%m-%d %H:%M", &local))
        buffer_puts(out, text);
}

static int rank_as_training(const run_view *view) {
    return 4 * view->has_last_step + 2 * view->has_many_steps + !split_is_held_out(view->split);
}

/* The run whose step is the trial's: the newest of those that train. */
static const report *training_run(const ranked *subject) {
    const report *best = subject->runs;

    for (size_t i = 1; i < subject->run_count; i++) {
        const report *each = &subject->runs[i];
        int order = COMPARE(rank_as_training(&each->view), rank_as_training(&best->view));
        if (order > 0 || (!order && each->view.times.last > best->view.times.last))
            best = each;
    }
    return best;
}

static void put_ending(buffer *out, const outcome *ending, double now) {
    buffer_printf(out, ", %s", outcome_kind_name(ending->kind));
    if (time_is_known(ending->time) && ending->time <= now) {
        buffer_putc(out, ' ');
        clock_put_duration(out, now - ending->time);
        buffer_puts(out, " ago");
    }
}

/* If nothing was found in the only trial, silence is the one sign of trouble, so it gets its date.
 */
static void put_activity(buffer *out, const reporter *by, const ranked *subject) {
    double newest = 0, now = by->now;

    for (size_t i = 0; i < subject->run_count; i++)
        newest = fmax(newest, health_newest_time(&subject->runs[i].view.times, now));

    if (subject->is_active) {
        buffer_puts(out, ", active");
    } else if (subject->ending) {
        put_ending(out, subject->ending, now);
    } else if (newest > now) {
        buffer_puts(out, ", dated in the future");
    } else if (newest > 0 && subject->worst == CONCERN_NONE && by->has_one_trial) {
        buffer_puts(out, ", quiet since ");
        put_date(out, newest);
        buffer_puts(out, " (");
        clock_put_duration(out, now - newest);
        buffer_puts(out, " ago)");
    } else if (newest > 0) {
        buffer_puts(out, ", quiet for ");
        clock_put_duration(out, now - newest);
    }
}

static void put_progress(buffer *out, const ranked *subject) {
    const report *run = training_run(subject);
    const progress *moving = &run->judged->moving;
    if (!run->view.has_last_step)
        return;

    /* "diverged, quiet for 2 h, at step 75" would read as the step of the divergence. */
    bool is_plain = subject->is_active || subject->worst == CONCERN_NONE;
    buffer_printf(out, ", %s step %" PRId64, is_plain ? "at" : "last", run->view.last_step);
    if (moving->total_steps >= (double)run->view.last_step)
        buffer_printf(out, " of %.0f", moving->total_steps);
    if (moving->eta_seconds >= 1) {
        buffer_puts(out, ", about ");
        clock_put_duration(out, moving->eta_seconds);
        buffer_puts(out, " left");
    }
}

/* No rule sees everything, and none looks at superseded points, so no trial is called healthy. */
static void put_verdict(const reporter *by, const ranked *subject) {
    style look = ranking_style(subject);
    size_t notes = 0;

    for (size_t i = 0; i < subject->run_count; i++)
        notes += subject->runs[i].judged->notes.count;

    if (subject->worst == CONCERN_DIVERGED)
        screen_put(by->out, look, run_state_name(STATE_DIVERGED));
    else if (subject->worst == CONCERN_CRASHED)
        screen_put(by->out, look, finding_kind_name(FINDING_CRASHED));
    else if (subject->worst == CONCERN_WARNING)
        screen_put(by->out, look, run_state_name(STATE_WARNING));
    else if (notes)
        screen_printf(by->out, look, "%zu note%s", notes, notes == 1 ? "" : "s");
    else if (!training_run(subject)->view.has_last_step)
        screen_put(by->out, PLAIN, "no values logged");
    else
        screen_printf(by->out, look, "no fault found%s",
                      by->has_ignored ? " outside the ignored tags" : "");
}

static void put_headline(const reporter *by, const ranked *subject) {
    buffer rest = {0};

    screen_put(by->out, BOLD, subject->name);
    screen_put(by->out, PLAIN, ": ");
    put_verdict(by, subject);
    put_activity(&rest, by, subject);
    put_progress(&rest, subject);
    screen_put(by->out, PLAIN, buffer_text(&rest));
    screen_end_paragraph(by->out, CARRY_INDENT);
    buffer_free(&rest);
}

static void settle_blank_line(reporter *by) {
    if (by->owes_blank_line)
        screen_end_line(by->out);
    by->owes_blank_line = false;
}

static void put_lack_of_loss(reporter *by) {
    screen_put(by->out, PLAIN, "  no training loss was recognised");
    if (!by->has_told_of_role)
        screen_put(by->out, PLAIN, "; --role TAG=loss names one");
    screen_end_paragraph(by->out, CARRY_INDENT);
    by->has_told_of_role = true;
}

static void put_trial(reporter *by, const ranked *subject, bool is_full) {
    settle_blank_line(by);
    put_headline(by, subject);
    if (is_full)
        story_lines_put(by->out, subject);
    else
        story_lines_put_lead(by->out, subject);
    if (subject->runs->judged->lacks_loss && subject->worst != CONCERN_DIVERGED)
        put_lack_of_loss(by);
    by->owes_blank_line = is_full && subject->worst != CONCERN_NONE;
}

static unsigned kinds_in(const finding_list *findings, bool only_errors) {
    unsigned kinds = 0;

    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].is_error || !only_errors)
            kinds |= FINDING_BIT(findings->items[i].kind);
    }
    return kinds;
}

/* Counts the trial once for each kind that it has. Of one that diverged, only the errors count. */
static void count_kinds(untold by_kind[FINDING_KIND_COUNT], const ranked *subject) {
    bool only_errors = subject->worst == CONCERN_DIVERGED;
    unsigned kinds = 0;

    for (size_t i = 0; i < subject->run_count; i++) {
        const verdict *judged = subject->runs[i].judged;
        kinds |= kinds_in(&judged->findings, only_errors) | kinds_in(&judged->notes, only_errors);
    }
    for (finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        untold *into = &by_kind[kind];
        if (kinds & FINDING_BIT(kind) && into->count++ < MAX_NAMED)
            into->names[into->count - 1] = subject->name;
    }
}

/* Such as ": dead in a, b; overfit in c". */
static void put_untold(screen *out, const untold by_kind[FINDING_KIND_COUNT]) {
    const char *joint = ": ";

    for (finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        const untold *each = &by_kind[kind];
        if (!each->count)
            continue;

        screen_printf(out, PLAIN, "%s%s in ", joint, finding_kind_name(kind));
        for (size_t i = 0; i < each->count && i < MAX_NAMED; i++)
            screen_printf(out, PLAIN, "%s%s", i ? ", " : "", each->names[i]);
        if (each->count > MAX_NAMED)
            screen_printf(out, PLAIN, " and %zu more", each->count - MAX_NAMED);
        joint = "; ";
    }
}

static void put_concern(reporter *by, const ranking *trials, concern which, size_t most) {
    static const char *const others[] = {"with no fault found", "with notes", "with warnings",
                                         "that crashed", "that diverged"};
    untold kinds[FINDING_KIND_COUNT] = {0};
    size_t count = 0;

    for (size_t i = 0; i < trials->count; i++) {
        const ranked *each = &trials->items[i];
        if (each->worst != which)
            continue;
        if (++count <= most)
            put_trial(by, each, count <= MAX_FULL_STORIES);
        else
            count_kinds(kinds, each);
    }

    if (count > most) {
        settle_blank_line(by);
        screen_printf(by->out, FAINT, "and %zu more %s%s %s", count - most, ranking_noun(trials),
                      count - most == 1 ? "" : "s", others[which]);
        put_untold(by->out, kinds);
        screen_end_paragraph(by->out, CARRY_INDENT);
    }
    by->owes_blank_line |= count > 0;
}

void check_report_draw(screen *out, report_list *reports, const char *dot_run, bool has_ignored) {
    ranking trials = ranking_of_trials(reports, dot_run);
    reporter by = {.out = out,
                   .has_ignored = has_ignored,
                   .has_one_trial = trials.count == 1,
                   .now = clock_wall_s()};
    concern worst = CONCERN_NONE;

    for (size_t i = 0; i < trials.count; i++)
        worst = trials.items[i].worst > worst ? trials.items[i].worst : worst;

    size_t beside_trouble = out->is_terminal && worst != CONCERN_NONE ? MAX_BYSTANDERS : MAX_TRIALS;
    size_t beside_divergence = worst >= CONCERN_CRASHED ? beside_trouble : MAX_TRIALS;
    put_concern(&by, &trials, CONCERN_DIVERGED, MAX_TRIALS);
    put_concern(&by, &trials, CONCERN_CRASHED, MAX_TRIALS);
    put_concern(&by, &trials, CONCERN_WARNING, beside_divergence);
    put_concern(&by, &trials, CONCERN_NOTES, beside_divergence);
    put_concern(&by, &trials, CONCERN_NONE, beside_trouble);
    if (trials.count > 1) {
        settle_blank_line(&by);
        ranking_put_totals(out, &trials);
    }
    list_free(&trials);
}
