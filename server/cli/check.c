/* `tailboard check`: the verdict as a report and as an exit status. */
#include <fnmatch.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/logs.h"
#include "terminal/check_report.h"

static const double FOLLOW_TICK_S = 0.05;

static report_list report_all(logs *opened) {
    selection all = selection_all();
    return verdict_cache_report(opened->answers.verdicts, &all);
}

static bool matches_a_tag(const char *glob, const series_view_list *views) {
    for (size_t i = 0; i < views->count; i++) {
        if (fnmatch(glob, views->items[i].tag->text, 0) == 0)
            return true;
    }
    return false;
}

static void warn_of_idle_roles(logs *opened, const role_overrides *roles) {
    if (!roles->count)
        return;

    selection all = selection_all();
    series_view_list views = view_series(opened->answers.data, &all);
    for (size_t i = 0; i < roles->count; i++) {
        if (!matches_a_tag(roles->items[i].glob, &views))
            log_message("--role: no tag matches \"%s\"", roles->items[i].glob);
    }
    series_views_free(&views);
}

/* Returns false if they could not all be printed. */
static bool print_verdicts(logs *opened, const options *chosen, report_list *reports) {
    warn_of_idle_roles(opened, &chosen->health.roles);
    if (chosen->as_json)
        return logs_print_route(opened, &(request){.path = "/api/health"}) == STATUS_OK;

    screen out = screen_open();
    check_report_draw(&out, reports, opened->dot_run, chosen->health.ignored.count > 0);
    screen_close(&out);
    return true;
}

static bool is_fresh(const report_list *reports, double max_age_s) {
    double now = clock_wall_s(), newest = 0;

    for (size_t i = 0; i < reports->count; i++) {
        double time = health_newest_time(&reports->items[i].view.times, now);
        newest = time <= now + CLOCK_TOLERANCE_S ? fmax(newest, time) : newest;
    }
    if (now - newest <= max_age_s)
        return true;

    buffer limit = {0};
    clock_put_duration(&limit, max_age_s);
    log_message("nothing was written in the last %s, which --max-age asks for",
                buffer_text(&limit));
    buffer_free(&limit);
    return false;
}

static int exit_status(logs *opened, const options *chosen, const report_list *reports,
                       bool is_all_there) {
    run_state worst = STATE_OK;
    kind_set found = 0;

    for (size_t i = 0; i < reports->count; i++) {
        const report *run = &reports->items[i];
        worst = run->judged->state > worst ? run->judged->state : worst;
        found |= kinds_of_verdict(run->judged);
    }

    if (logs_report_no_events(opened))
        return EXIT_USAGE;
    if (found & (chosen->fail_on | KINDS_FAILURE) || (chosen->is_strict && worst == STATE_WARNING))
        return EXIT_FOUND;
    if (chosen->max_age_s > 0 && !is_fresh(reports, chosen->max_age_s))
        return EXIT_FOUND;
    return is_all_there ? EXIT_SUCCESS : EXIT_USAGE;
}

static int check_once(logs *opened, const options *chosen) {
    opened->reading.is_silent = true; /* the report tells of damage */
    if (!logs_load_once(opened, true))
        return EXIT_USAGE;

    bool is_all_there = logs_report_absences(opened, "");
    report_list reports = report_all(opened);
    int status = EXIT_USAGE;
    if (reports.count) {
        bool is_printed = print_verdicts(opened, chosen, &reports);
        status = exit_status(opened, chosen, &reports, is_all_there && is_printed);
    }
    reports_free(&reports);
    return status;
}

static int follow(logs *opened, const options *chosen) {
    if (!logs_follow_with_alerts(opened, chosen, true) || !logs_wait_loaded(opened))
        return EXIT_USAGE;

    logs_report_absences(opened, WAITING);
    while (!atomic_load(&opened->has_failed) && !alerter_saw_it_all_go_quiet(opened->alerting))
        clock_sleep(FOLLOW_TICK_S);
    int status = atomic_load(&opened->has_failed) ? EXIT_FOUND : EXIT_QUIET;

    report_list reports = report_all(opened);
    print_verdicts(opened, chosen, &reports);
    reports_free(&reports);
    return status;
}

int command_check(const options *chosen) {
    logs opened;

    logs_open(&opened, chosen);
    int status = chosen->follows ? follow(&opened, chosen) : check_once(&opened, chosen);
    logs_close(&opened, true);
    return status;
}
