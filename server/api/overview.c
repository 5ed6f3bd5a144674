/* /api/status, /api/tags and /api/openapi.json. */
#include "api/assets.h"
#include "api/json.h"
#include "api/routes.h"
#include "base/text.h"
#include "base/version.h"

reply route_status(const api *from, const query *asked) {
    store_status status = store_read_status(from->data);
    budget_usage usage = store_read_usage(from->data);
    cJSON *tree = cJSON_CreateObject();

    (void)asked;
    json_add_text(tree, "version", TAILBOARD_VERSION);
    json_add_bool(tree, "loading", status.loading);
    json_add_count(tree, "runs", status.runs);
    json_add_count(tree, "series", status.series);
    json_add_count(tree, "points", status.points);
    json_add_count(tree, "bytes_read", status.bytes_read);
    json_add_count(tree, "bytes_total", status.bytes_total);
    json_add_count(tree, "spilled_bytes", usage.spilled_bytes);
    json_add_text(tree, "spill_error", usage.error ? strerror(usage.error) : NULL);
    /* JavaScript keeps 53 bits of a number. */
    json_add_count(tree, "revision", from->is_snapshot ? from->fingerprint >> 11 : status.revision);
    json_add_bool(tree, "live", !from->is_snapshot);

    cJSON *logdirs = json_add(tree, "logdirs", cJSON_CreateArray());
    for (size_t i = 0; i < from->logdirs->count; i++) {
        char *path = text_clean(span_of(from->logdirs->items[i]));
        json_add_text(logdirs, NULL, path);
        free(path);
    }
    return reply_json(STATUS_OK, tree);
}

reply route_tags(const api *from, const query *asked) {
    tag_view_list tags = view_tags(from->data, &asked->which);
    cJSON *tree = cJSON_CreateObject(), *entries = json_add(tree, "tags", cJSON_CreateArray());

    for (size_t i = 0; i < tags.count; i++) {
        cJSON *entry = json_add(entries, NULL, cJSON_CreateObject());
        json_add_text(entry, "tag", tags.items[i].tag->text);
        json_add_text(entry, "kind", sample_kind_name(tags.items[i].kind));
        json_add_count(entry, "runs", tags.items[i].runs);
    }
    tag_views_free(&tags);
    return reply_json(STATUS_OK, tree);
}

reply route_openapi(const api *from, const query *asked) {
    reply answer = {.status = STATUS_OK, .content_type = TYPE_JSON};

    (void)from;
    (void)asked;
    asset_unpack(asset_find("openapi.json"), &answer.body);
    return answer;
}
