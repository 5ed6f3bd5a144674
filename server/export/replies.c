#include "export/replies.h"

#include <inttypes.h>

#include "base/memory.h"

/* The name is clean text already, and cleaning it again would respell a NUL. */
static void add_name(request *asked, const char *key, const label *name) {
    *list_add(&asked->parameters) = (parameter){must_strdup(key), must_strdup(name->text)};
}

reply replies_ask(const api *from, const char *url, const series_view *about) {
    size_t path_size = strcspn(url, "?");
    char *path = must_format("/%.*s", (int)path_size, url);
    request asked = {.path = path};

    request_add_query(&asked, url + path_size + (url[path_size] == '?'));
    if (about) {
        add_name(&asked, "run", about->run);
        add_name(&asked, "tag", about->tag);
    }

    reply answer = api_answer(from, &asked);
    request_free(&asked);
    free(path);
    return answer;
}

reply replies_ask_gallery(const api *from, const series_view *about, uint64_t steps) {
    const char *route = about->kind == KIND_TEXT    ? "texts"
                        : about->kind == KIND_IMAGE ? "images"
                                                    : "histograms";
    char *url =
        steps ? must_format("api/%s?steps=%" PRIu64, route, steps) : must_format("api/%s", route);
    reply answer = replies_ask(from, url, about);

    free(url);
    return answer;
}

void replies_put(buffer *out, const char *key, reply answer) {
    reply_pull(&answer, SIZE_MAX);
    buffer_printf(out, ",\"%s\":", key);
    buffer_append(out, answer.body.data, answer.body.size);
    reply_free(&answer);
}

void replies_visit_images(const api *from, const reply *list,
                          void (*visit)(void *context, const reply *image), void *context) {
    cJSON *tree = cJSON_ParseWithLength(list->body.data, list->body.size);
    const cJSON *entry = cJSON_GetArrayItem(cJSON_GetObjectItem(tree, "series"), 0);
    const cJSON *images = cJSON_GetObjectItem(entry, "images");

    for (const cJSON *item = images ? images->child : NULL; item; item = item->next) {
        const char *url = cJSON_GetStringValue(cJSON_GetObjectItem(item, "url"));
        reply image = replies_ask(from, url ? url : "api/image", NULL);

        visit(context, &image);
        reply_free(&image);
    }
    cJSON_Delete(tree);
}
