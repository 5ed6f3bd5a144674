#include "replies.h"

#include <stdio.h>

#include "base/text.h"

/* Every row has as many cells as the header, and the last is complete. */
static bool is_table(span text) {
    size_t columns = 0, cells = 0;
    bool is_quoted = false;

    for (size_t i = 0; i < text.size; i++) {
        is_quoted ^= text.data[i] == '"';
        if (is_quoted || (text.data[i] != ',' && text.data[i] != '\n'))
            continue;

        cells++;
        if (text.data[i] == '\n') {
            if (columns && cells != columns)
                return false;
            columns = cells;
            cells = 0;
        }
    }
    return columns && !is_quoted && text.data[text.size - 1] == '\n';
}

static void check_body(const char *path, const reply *answer) {
    span body = buffer_span(&answer->body), type = span_of(answer->content_type);

    if (span_equal(type, span_of(TYPE_JSON)))
        require(json_is_valid(body));
    else if (span_starts_with(type, span_of("text/")))
        require(text_is_utf8(body));
    else
        require(strcmp(path, "/api/image") == 0 || strcmp(path, "/api/clip") == 0);

    if (span_starts_with(type, span_of("text/csv")))
        require(is_table(body));
}

int checked_answer(const api *from, const char *url, buffer *body) {
    size_t path_size = strcspn(url, "?");
    char *path = request_decode_path((span){(const uint8_t *)url, path_size});
    request asked = {.path = path};
    selection needed;

    request_add_query(&asked, url + path_size + (url[path_size] == '?'));
    api_needs_logs(&asked, &needed);
    selection_free(&needed);

    reply answer = api_answer(from, &asked);
    reply_pull(&answer, SIZE_MAX);
    check_body(path, &answer);
    buffer_append(body, answer.body.data, answer.body.size);

    int status = answer.status;
    require(status != STATUS_SERVER_ERROR);
    reply_free(&answer);
    request_free(&asked);
    free(path);
    return status;
}

api open_api(const tail_options *options) {
    static const health_options rules = {0};
    store *data = store_new();

    return (api){.data = data,
                 .verdicts = verdict_cache_new(data, &rules),
                 .judging = &rules,
                 .logdirs = &options->paths};
}

void close_api(api *opened) {
    verdict_cache_free(opened->verdicts);
    store_free(opened->data);
}

void catch_up(reader *file) {
    enum { MAX_TURNS = 1000 };
    static reader_scratch scratch;

    for (int turns = 0; reader_advance(file, &scratch) == READER_HAS_MORE; turns++)
        require(turns < MAX_TURNS);
}

void require_as_fresh(buffer *bodies, buffer *fresh) {
    bool are_same = span_equal(buffer_span(bodies), buffer_span(fresh));

    if (!are_same)
        fprintf(stderr, "got:\n%s\nfresh:\n%s\n", buffer_text(bodies), buffer_text(fresh));
    require(are_same);
    buffer_free(bodies);
    buffer_free(fresh);
}
