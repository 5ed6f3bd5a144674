/* /api/status, /api/tags and /api/openapi.json. */
#include "api/assets.h"
#include "api/routes.h"
#include "base/gzip.h"
#include "base/text.h"
#include "base/version.h"
#include "sample/role.h"

reply route_status(const api *from, const query *asked) {
    store_status status = store_read_status(from->data);
    budget_usage usage = store_read_usage(from->data);
    reply answer;
    json to = reply_open_object(&answer);

    (void)asked;
    json_add_text(&to, "version", TAILBOARD_VERSION);
    json_add_bool(&to, "loading", status.loading);
    json_add_count(&to, "runs", status.runs);
    json_add_count(&to, "series", status.series);
    json_add_count(&to, "points", status.points);
    json_add_count(&to, "bytes_read", status.bytes_read);
    json_add_count(&to, "bytes_total", status.bytes_total);
    json_add_count(&to, "spilled_bytes", usage.spilled_bytes);
    json_add_text(&to, "spill_error", usage.error ? strerror(usage.error) : NULL);
    /* JavaScript keeps 53 bits of a number. */
    json_add_count(&to, "revision",
                   from->is_loaded_once ? from->fingerprint >> 11 : status.revision);
    json_add_bool(&to, "live", !from->is_loaded_once);

    json_open_array(&to, "logdirs");
    for (size_t i = 0; i < from->logdirs->count; i++) {
        char *path = text_clean(span_of(from->logdirs->items[i]));
        json_add_text(&to, NULL, path);
        free(path);
    }
    json_close_array(&to);
    return reply_close_object(&answer);
}

static void add_tag(json *to, const api *from, const tag_view *each) {
    tag_meaning meaning = role_of(&from->judging->roles, each->tag->text, each->kind);
    bool is_metric = meaning.role == ROLE_LOSS || meaning.role == ROLE_SCORE;

    json_open_object(to, NULL);
    json_add_text(to, "tag", each->tag->text);
    json_add_text(to, "kind", kind_name(each->kind));
    json_add_count(to, "runs", each->runs);
    json_add_text(to, "role", role_name(meaning.role));
    json_add_text(to, "split", split_name(meaning.split));
    json_add_text(to, "better", direction_name(meaning.better));
    json_add_text(to, "scope", is_metric ? loss_part_name(meaning.part) : NULL);
    json_add_bool(to, "rl_or_gan", meaning.is_game);
    json_add_count(to, "points", each->points);
    json_add_step(to, "last_step", each->last_step);
    json_close_object(to);
}

reply route_tags(const api *from, const query *asked) {
    tag_listing found = view_some_tags(from->data, &asked->which, asked->tags);
    reply answer;
    json to = reply_open_object(&answer);

    json_open_array(&to, "tags");
    for (size_t i = 0; i < found.tags.count; i++)
        add_tag(&to, from, &found.tags.items[i]);
    json_close_array(&to);
    if (asked->tags.top)
        json_add_count(&to, "left_out", found.left_out);
    if (asked->has_since) {
        json_add_count(&to, "cursor", found.cursor);
        json_add_bool(&to, "changes_only", found.is_of_changes);
    }
    tag_views_free(&found.tags);
    return reply_close_object(&answer);
}

reply route_openapi(const api *from, const query *asked) {
    reply answer = reply_new(TYPE_JSON, NULL);

    (void)from;
    (void)asked;
    gzip_unpack(asset_find("openapi.json")->gzipped, &answer.body);
    return answer;
}
