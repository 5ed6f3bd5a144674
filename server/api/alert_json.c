#include "api/alert_json.h"

#include "api/json.h"

char *alert_to_json(const alert *raised) {
    cJSON *tree = cJSON_CreateObject();
    buffer text = {0};

    json_add_text(tree, "kind", alert_kind_name(raised->kind));
    json_add_text(tree, "run", raised->run);
    json_add_text(tree, "tag", raised->tag);
    json_add_optional(tree, "step", raised->has_step, number_from_int(raised->step));
    json_add_text(tree, "message", raised->message);
    json_print(&text, tree);
    return buffer_take(&text);
}
