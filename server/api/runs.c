/* /api/runs and /api/health. */
#include "api/routes.h"

typedef void run_describer(json *to, const report *each);

static void add_outcome(json *to, const outcome *ending) {
    if (!ending->kind) {
        json_add_null(to, "outcome");
        return;
    }

    json_open_object(to, "outcome");
    json_add_text(to, "kind", outcome_kind_name(ending->kind));
    json_add_optional(to, "exit_code", ending->has_exit_code, number_from_int(ending->exit_code));
    json_add_optional(to, "signal", ending->signal != 0, number_from_int(ending->signal));
    json_add_text(to, "message", ending->message);
    json_add_optional(to, "time", time_is_known(ending->time), number_from_double(ending->time));
    json_close_object(to);
}

/* Lists the runs that are on the page, or all if that is NULL. */
static void add_runs(json *to, const report_list *reports, const selection *page,
                     run_describer *describe) {
    size_t seen = 0;

    json_open_array(to, "runs");
    for (size_t i = 0; i < reports->count; i++) {
        const report *each = &reports->items[i];
        if (page && !selection_on_page(page, &seen))
            continue;

        json_open_object(to, NULL);
        json_add_text(to, "name", each->view.name->text);
        json_add_text(to, "trial", each->view.trial->text);
        json_add_text(to, "state", run_state_name(each->judged->state));
        json_add_bool(to, "active", each->judged->is_active);
        add_outcome(to, &each->view.outcome);
        json_add_bool(to, "lacks_loss", each->judged->lacks_loss);
        describe(to, each);
        json_close_object(to);
    }
    json_close_array(to);
}

static void add_hparam(json *to, const hparam *each) {
    if (each->type == HPARAM_NUMBER)
        json_add_number(to, each->name, number_from_double(each->number));
    else if (each->type == HPARAM_BOOL)
        json_add_bool(to, each->name, each->number != 0);
    else
        json_add_text(to, each->name, each->text);
}

static void add_restart(json *to, const moment *restart) {
    json_open_object(to, NULL);
    json_add_step(to, "step", restart->step);
    json_add_number(to, "time", number_from_double(restart->time));
    json_close_object(to);
}

static void add_notice(json *to, const notice *each) {
    json_open_object(to, NULL);
    json_add_text(to, "kind", notice_kind_name(each->kind));
    json_add_text(to, "file", each->file);
    json_add_count(to, "offset", each->offset);
    json_add_text(to, "message", each->message);
    json_close_object(to);
}

static void add_progress(json *to, const progress *moving) {
    json_open_object(to, "progress");
    json_add_optional(
        to, "total_steps", !isnan(moving->total_steps),
        number_from_int(isnan(moving->total_steps) ? 0 : (int64_t)moving->total_steps));
    json_add_figure(to, "steps_per_second", moving->steps_per_second);
    json_add_figure(to, "eta_seconds", moving->eta_seconds);
    json_close_object(to);
}

static void describe_run(json *to, const report *each) {
    const run_view *view = &each->view;
    const timeline *times = &view->times;

    json_add_bool(to, "has_job", view->has_job);
    json_add_bool(to, "machine_only", view->is_only_record);
    json_add_optional(to, "first_time", times->first > 0, number_from_double(times->first));
    json_add_optional(to, "last_time", times->last > 0, number_from_double(times->last));
    json_add_optional(to, "last_step", view->has_last_step, number_from_int(view->last_step));
    add_progress(to, &each->judged->moving);

    json_open_array(to, "restarts");
    for (size_t i = 0; i < view->restarts.count; i++)
        add_restart(to, &view->restarts.items[i]);
    json_close_array(to);

    json_open_object(to, "hparams");
    for (size_t i = 0; i < view->hparams.count; i++)
        add_hparam(to, &view->hparams.items[i]);
    json_close_object(to);

    json_open_array(to, "notices");
    for (size_t i = 0; i < view->notices.count; i++)
        add_notice(to, &view->notices.items[i]);
    json_close_array(to);
}

reply route_runs(const api *from, const query *asked) {
    selection which = asked->which;
    which.with_hparams = true;
    report_list reports = verdict_cache_report(from->verdicts, &which);
    reply answer;
    json to = reply_open_object(&answer);

    add_runs(&to, &reports, NULL, describe_run);
    reports_free(&reports);
    return reply_close_object(&answer);
}

static void add_evidence(json *to, const evidence_list *before) {
    json_open_array(to, "evidence");
    for (size_t i = 0; i < before->count; i++) {
        const evidence *each = &before->items[i];
        json_open_object(to, NULL);
        json_add_text(to, "run", each->run->text);
        json_add_text(to, "tag", each->tag ? each->tag->text : NULL);
        json_add_step(to, "step", each->step);
        json_add_text(to, "message", each->message);
        json_close_object(to);
    }
    json_close_array(to);
}

static void add_finding(json *to, const char *key, const finding *found) {
    if (!found) {
        json_add_null(to, key);
        return;
    }

    json_open_object(to, key);
    json_add_text(to, "kind", finding_kind_name(found->kind));
    if (!finding_kind_is_note(found->kind)) {
        json_add_text(to, "severity", found->is_error ? "error" : "warning");
        json_add_optional(to, "value", found->has_value, found->value);
        json_add_optional(to, "previous", found->has_previous, found->previous);
    }
    json_add_text(to, "tag", found->tag ? found->tag->text : NULL);
    json_add_optional(to, "step", found->tag != NULL, number_from_int(found->step));
    json_add_figure(to, "time", found->time);
    json_add_text(to, "message", found->message);
    add_evidence(to, &found->before);
    json_add_text(to, "advice", found->advice);
    json_close_object(to);
}

static void add_findings(json *to, const char *key, const finding_list *findings) {
    json_open_array(to, key);
    for (size_t i = 0; i < findings->count; i++)
        add_finding(to, NULL, &findings->items[i]);
    json_close_array(to);
}

static void add_resumed_past(json *to, const resumed_past *found) {
    if (!found->tag) {
        json_add_null(to, "resumed_past");
        return;
    }

    json_open_object(to, "resumed_past");
    json_add_text(to, "tag", found->tag->text);
    json_add_step(to, "step", found->step);
    json_add_optional(to, "restart_step", found->has_restart, number_from_int(found->restart_step));
    json_close_object(to);
}

static void describe_health(json *to, const report *each) {
    add_finding(to, "first", each->judged->first);
    add_findings(to, "findings", &each->judged->findings);
    add_findings(to, "notes", &each->judged->notes);
    add_resumed_past(to, &each->judged->resumed);
}

reply route_health(const api *from, const query *asked) {
    /* `ok` speaks for every chosen run, whichever page of them is shown. */
    selection unpaged = selection_unpaged(&asked->which);
    report_list reports = verdict_cache_report(from->verdicts, &unpaged);
    bool is_ok = true;
    reply answer;
    json to = reply_open_object(&answer);

    for (size_t i = 0; i < reports.count; i++)
        is_ok = is_ok && !verdict_is_failure(reports.items[i].judged);
    answer.status = asked->fail && !is_ok ? STATUS_UNAVAILABLE : STATUS_OK;
    json_add_bool(&to, "ok", is_ok);
    add_runs(&to, &reports, &asked->which, describe_health);
    reports_free(&reports);
    return reply_close_object(&answer);
}
