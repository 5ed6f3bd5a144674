#include "api/reply.h"

reply reply_new(const char *content_type, stream *rest) {
    return (reply){
        .status = STATUS_OK, .content_type = content_type, .body = FALLIBLE_BUFFER, .rest = rest};
}

json reply_open_object(reply *answer) {
    *answer = reply_new(TYPE_JSON, NULL);

    json to = json_into(&answer->body);
    json_open_object(&to, NULL);
    return to;
}

reply reply_close_object(reply *answer) {
    buffer_puts(&answer->body, "}\n");
    return *answer;
}

reply reply_error(int status, const char *format, ...) {
    buffer message = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);

    /* An error is small, and has no other reply to fall back on, so it must not fail. */
    reply answer = {.status = status, .content_type = TYPE_JSON};
    json to = json_into(&answer.body);
    json_open_object(&to, NULL);
    json_add_text(&to, "error", buffer_text(&message));
    buffer_free(&message);
    return reply_close_object(&answer);
}

reply reply_no_memory(void) {
    return reply_error(STATUS_SERVER_ERROR, REPLY_NO_MEMORY);
}

static void end_stream(reply *answer) {
    if (!answer->rest)
        return;

    answer->fault = answer->rest->fault;
    answer->rest->free(answer->rest);
    answer->rest = NULL;
}

bool reply_pull(reply *answer, size_t size) {
    while (answer->rest && answer->body.size < size && !answer->body.has_failed) {
        if (!answer->rest->next(answer->rest, &answer->body))
            end_stream(answer);
        else if (answer->rest->is_live)
            break;
    }
    if (answer->body.has_failed)
        end_stream(answer);
    return !answer->body.has_failed;
}

void reply_free(reply *answer) {
    end_stream(answer);
    buffer_free(&answer->body);
}
