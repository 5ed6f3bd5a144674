/* /api/runs and /api/health. A sweep has thousands of runs, so each is printed as it is built. */
#include "api/json.h"
#include "api/routes.h"

typedef void run_describer(cJSON *entry, const run_view *view, const verdict *judged);

/* Appends the array of runs, and returns whether none of them has diverged. */
static bool print_runs(buffer *out, const api *from, const selection *which, const selection *page,
                       run_describer *describe) {
    report_list reports = monitor_report(from->verdicts, which);
    size_t seen = 0, printed = 0;
    bool is_ok = true;

    buffer_putc(out, '[');
    for (size_t i = 0; i < reports.count; i++) {
        const run_view *view = &reports.items[i].view;
        const verdict *judged = reports.items[i].judged;
        is_ok = is_ok && judged->state != STATE_DIVERGED;

        if (!page || selection_on_page(page, &seen)) {
            cJSON *entry = cJSON_CreateObject();
            json_add_text(entry, "name", view->name->text);
            json_add_text(entry, "state", run_state_name(judged->state));
            json_add_bool(entry, "active", judged->is_active);
            describe(entry, view, judged);
            buffer_puts(out, printed++ ? "," : "");
            json_print(out, entry);
        }
    }
    buffer_putc(out, ']');

    reports_free(&reports);
    return is_ok;
}

static void add_hparam(cJSON *object, const hparam *each) {
    if (each->type == HPARAM_NUMBER)
        json_add_number(object, each->name, number_from_double(each->number));
    else if (each->type == HPARAM_BOOL)
        json_add_bool(object, each->name, each->number != 0);
    else
        json_add_text(object, each->name, each->text);
}

static void describe_run(cJSON *entry, const run_view *view, const verdict *judged) {
    const timeline *times = &view->times;

    (void)judged;
    json_add_optional(entry, "first_time", times->first > 0, number_from_double(times->first));
    json_add_optional(entry, "last_time", times->last > 0, number_from_double(times->last));
    json_add_optional(entry, "last_step", view->has_last_step, number_from_int(view->last_step));

    cJSON *restarts = json_add(entry, "restarts", cJSON_CreateArray());
    for (size_t i = 0; i < view->restarts.count; i++) {
        cJSON *restart = json_add(restarts, NULL, cJSON_CreateObject());
        json_add_number(restart, "step", number_from_int(view->restarts.items[i].step));
        json_add_number(restart, "time", number_from_double(view->restarts.items[i].time));
    }

    cJSON *hparams = json_add(entry, "hparams", cJSON_CreateObject());
    for (size_t i = 0; i < view->hparams.count; i++)
        add_hparam(hparams, &view->hparams.items[i]);

    cJSON *notices = json_add(entry, "notices", cJSON_CreateArray());
    for (size_t i = 0; i < view->notices.count; i++) {
        const notice *each = &view->notices.items[i];
        cJSON *item = json_add(notices, NULL, cJSON_CreateObject());
        json_add_text(item, "kind", notice_kind_name(each->kind));
        json_add_text(item, "file", each->file);
        json_add_count(item, "offset", each->offset);
        json_add_text(item, "message", each->message);
    }
}

reply route_runs(const api *from, const query *asked) {
    reply answer = {.status = STATUS_OK, .content_type = TYPE_JSON};

    buffer_puts(&answer.body, "{\"runs\":");
    print_runs(&answer.body, from, &asked->which, NULL, describe_run);
    buffer_puts(&answer.body, "}\n");
    return answer;
}

static cJSON *finding_to_json(const finding *found) {
    if (!found)
        return cJSON_CreateNull();

    cJSON *item = cJSON_CreateObject();
    json_add_text(item, "kind", finding_kind_name(found->kind));
    json_add_text(item, "severity", found->is_error ? "error" : "warning");
    json_add_text(item, "tag", found->tag ? found->tag->text : NULL);
    json_add_optional(item, "step", found->tag != NULL, number_from_int(found->step));
    json_add_figure(item, "time", found->time);
    json_add_optional(item, "value", found->has_value, found->value);
    json_add_optional(item, "previous", found->has_previous, found->previous);
    json_add_text(item, "message", found->message);
    return item;
}

static void describe_health(cJSON *entry, const run_view *view, const verdict *judged) {
    (void)view;
    json_add(entry, "first", finding_to_json(judged->first));

    cJSON *findings = json_add(entry, "findings", cJSON_CreateArray());
    for (size_t i = 0; i < judged->findings.count; i++)
        json_add(findings, NULL, finding_to_json(&judged->findings.items[i]));
}

reply route_health(const api *from, const query *asked) {
    /* `ok` speaks for every chosen run, whichever page of them is shown. */
    selection unpaged = selection_unpaged(&asked->which);
    buffer runs = {0};
    bool is_ok = print_runs(&runs, from, &unpaged, &asked->which, describe_health);

    reply answer = {.status = asked->fail && !is_ok ? STATUS_UNAVAILABLE : STATUS_OK,
                    .content_type = TYPE_JSON};
    buffer_printf(&answer.body, "{\"ok\":%s,\"runs\":%s}\n", is_ok ? "true" : "false",
                  buffer_text(&runs));
    buffer_free(&runs);
    return answer;
}
