/* The input is a request's lines: its URL, and then the headers that the server reads, in the order
 * of `take_request`. It goes to a server that has a token and a path prefix, and no logs.
 */
#include "http/gate.h"
#include "support.h"

#define TOKEN "k+y"

enum { READ_BYTES = 4096 };

/* An empty line is a header that was not sent. */
static const char *take_line(char **rest) {
    const char *line = strsep(rest, "\n");
    return line && *line && !strchr(line, '\r') ? line : NULL;
}

static void take_request(http_request *asked, char *lines, char **path) {
    char *query = strsep(&lines, "\n");

    *path = request_decode_path(span_of(strsep(&query, "?")));
    *asked = (http_request){.method = "GET", .target.path = *path};
    request_add_query(&asked->target, query ? query : "");
    asked->host = take_line(&lines);
    asked->authorization = take_line(&lines);
    asked->cookie = take_line(&lines);
    asked->accept_encoding = take_line(&lines);
    asked->if_none_match = take_line(&lines);
    asked->forwarded_proto = take_line(&lines);
}

/* In any of the spellings that are taken: escaped or not, and with a space for the plus. */
static bool holds_token(const char *text) {
    char *decoded = request_decode_path(span_of(text));
    bool is_there = strstr(decoded, TOKEN) || strstr(decoded, "k y");

    free(decoded);
    return is_there;
}

static void check_response(response *out, bool may_have_data) {
    char piece[READ_BYTES];
    int status = out->answer.status;

    require(may_have_data || status == STATUS_FOUND || status >= STATUS_BAD_REQUEST);
    for (size_t i = 0; i < out->headers.count; i++)
        require(!strpbrk(out->headers.items[i].value, "\r\n"));
    while (response_read(out, piece, sizeof piece))
        continue;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *allowed = "*.example";
    const string_list hosts = {&allowed, 1, 1}, no_paths = {0};
    const gate rules = {
        .checks_host = true, .allowed_hosts = &hosts, .token = TOKEN, .prefix = "/board"};
    const health_options health = {0};
    store *empty = store_new();
    api from = {.data = empty,
                .verdicts = verdict_cache_new(empty, &health),
                .judging = &health,
                .logdirs = &no_paths,
                .is_loaded_once = true};
    char *lines = text_of((span){data, size}), *path;
    bool has_token = holds_token(lines);
    http_request asked;

    store_finish_loading(empty);
    take_request(&asked, lines, &path);
    response *out = gate_answer(&rules, &from, &asked);
    check_response(out, has_token || response_is_for_page(&asked));

    response_free(out);
    request_free(&asked.target);
    free(path);
    free(lines);
    verdict_cache_free(from.verdicts);
    store_free(empty);
    return 0;
}
