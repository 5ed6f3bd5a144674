#include "export/replies.h"

#include <cjson/cJSON.h>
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
    const char *route = kind_traits_of(about->kind)->route + strlen("/");
    char *url = steps == ALL_STEPS ? must_strdup(route)
                                   : must_format("%s?%s=%" PRIu64, route,
                                                 steps > LAST_STEP ? "steps" : "last", steps);
    reply answer = replies_ask(from, url, about);

    free(url);
    return answer;
}

static void pull_whole(reply *answer) {
    reply_pull(answer, SIZE_MAX);
    answer->body.may_fail = true;
    if (answer->status == STATUS_SERVER_ERROR)
        buffer_fail(&answer->body);
}

void replies_add(json *to, const char *key, reply answer) {
    pull_whole(&answer);
    buffer_append_buffer(json_begin_value(to, key), &answer.body);
    reply_free(&answer);
}

void replies_visit_files(const api *from, reply *list, void (*visit)(void *context, reply *file),
                         void *context) {
    pull_whole(list);

    cJSON *tree = cJSON_ParseWithLength(list->body.data, list->body.size);
    const cJSON *entry = cJSON_GetArrayItem(cJSON_GetObjectItem(tree, "series"), 0);
    const cJSON *files = cJSON_GetArrayItem(entry, cJSON_GetArraySize(entry) - 1);
    bool is_whole = tree != NULL;

    for (const cJSON *item = files ? files->child : NULL; item && is_whole; item = item->next) {
        const char *url = cJSON_GetStringValue(cJSON_GetObjectItem(item, "url"));
        if (!url)
            continue;

        reply file = replies_ask(from, url, NULL);
        visit(context, &file);
        is_whole = file.status != STATUS_SERVER_ERROR && !file.body.has_failed;
        reply_free(&file);
    }
    cJSON_Delete(tree);
    if (!is_whole)
        buffer_fail(&list->body);
}
