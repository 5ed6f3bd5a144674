#include "api/reply.h"

#include "api/json.h"

reply reply_json(int status, cJSON *tree) {
    reply answer = {.status = status, .content_type = TYPE_JSON};

    json_print(&answer.body, tree);
    buffer_putc(&answer.body, '\n');
    return answer;
}

reply reply_error(int status, const char *format, ...) {
    buffer message = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);

    cJSON *tree = cJSON_CreateObject();
    json_add_text(tree, "error", buffer_text(&message));
    buffer_free(&message);
    return reply_json(status, tree);
}

static void end_stream(reply *answer) {
    if (answer->rest)
        answer->rest->free(answer->rest);
    answer->rest = NULL;
}

void reply_pull(reply *answer, size_t size) {
    while (answer->rest && answer->body.size < size) {
        if (!answer->rest->next(answer->rest, &answer->body))
            end_stream(answer);
        else if (answer->rest->is_live)
            break;
    }
}

void reply_free(reply *answer) {
    end_stream(answer);
    buffer_free(&answer->body);
}
