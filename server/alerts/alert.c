#include "alerts/alert.h"

#include "base/json.h"

const char *alert_kind_name(alert_kind kind) {
    static const char *const names[] = {"diverged", "quiet", "recovered"};
    return names[kind];
}

char *alert_to_json(const alert *raised) {
    buffer text = {0};
    json to = json_into(&text);

    json_open_object(&to, NULL);
    json_add_text(&to, "kind", alert_kind_name(raised->kind));
    json_add_text(&to, "run", raised->run);
    json_add_text(&to, "tag", raised->tag);
    json_add_optional(&to, "step", raised->has_step, number_from_int(raised->step));
    json_add_text(&to, "message", raised->message);
    json_close_object(&to);
    return buffer_take(&text);
}
