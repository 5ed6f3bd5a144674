#include "alerts/alert.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/json.h"

/* A message should fit a phone's notification. */
enum { MAX_EVIDENCE = 2 };

const char *alert_kind_name(const alert *raised) {
    static const char *const names[] = {"diverged", "quiet", "recovered", "crashed", "finished"};
    return raised->kind == ALERT_FINDING ? finding_kind_name(raised->cause->kind)
                                         : names[raised->kind];
}

static const char *tag_of(const alert *raised) {
    return raised->cause && raised->cause->tag ? raised->cause->tag->text : NULL;
}

/* Or else the step is the run's last. */
static bool has_own_step(const alert *raised) {
    return raised->cause && raised->kind != ALERT_CRASHED;
}

static bool has_step(const alert *raised) {
    return has_own_step(raised) ? raised->cause->tag != NULL : raised->run->has_last_step;
}

static int64_t step_of(const alert *raised) {
    return has_own_step(raised) ? raised->cause->step : raised->run->last_step;
}

static void put_verb(buffer *out, const alert *raised) {
    buffer_puts(out, raised->kind == ALERT_FINDING ? ": " : " ");
    buffer_puts(out, raised->kind == ALERT_QUIET ? "went quiet" : alert_kind_name(raised));
}

/* A message that begins with a value is set off from its tag. The others go on from it, as in
 * "loss rose". One that begins with its kind need not say that again.
 */
static void put_tagged_message(buffer *out, const finding *cause) {
    bool is_about_value = cause->kind == FINDING_NONFINITE || cause->kind == FINDING_EXPLODING;
    const char *kind = finding_kind_name(cause->kind), *message = cause->message;
    size_t size = strlen(kind);

    if (strncmp(message, kind, size) == 0 && strncmp(message + size, ": ", 2) == 0)
        message += size + 2;
    buffer_printf(out, ": %s%s %s", cause->tag->text, is_about_value ? "," : "", message);
}

char *alert_message(const alert *raised, const char *dot_run) {
    const char *name = raised->run->name->text;
    buffer message = {0};

    buffer_puts(&message, strcmp(name, ".") == 0 ? dot_run : name);
    put_verb(&message, raised);
    if (has_step(raised))
        buffer_printf(&message, " at step %" PRId64, step_of(raised));

    if (tag_of(raised)) {
        put_tagged_message(&message, raised->cause);
    } else if (raised->cause) {
        buffer_printf(&message, ": %s", raised->cause->message);
    } else if (raised->kind == ALERT_QUIET) {
        buffer_puts(&message, ": nothing logged for ");
        clock_put_duration(&message, raised->silence_s);
    }

    for (size_t i = 0; raised->before && i < raised->before->count && i < MAX_EVIDENCE; i++) {
        const evidence *each = &raised->before->items[i];
        buffer_printf(&message, ". At step %" PRId64 ", %s", each->step, each->message);
    }
    return buffer_take(&message);
}

char *alert_to_json(const alert *raised, const char *message) {
    buffer text = {0};
    json to = json_into(&text);

    json_open_object(&to, NULL);
    json_add_text(&to, "kind", alert_kind_name(raised));
    json_add_text(&to, "run", raised->run->name->text);
    json_add_text(&to, "trial", raised->run->trial->text);
    json_add_text(&to, "tag", tag_of(raised));
    json_add_optional(&to, "step", has_step(raised), number_from_int(step_of(raised)));
    json_add_text(&to, "message", message);
    json_close_object(&to);
    return buffer_take(&text);
}
