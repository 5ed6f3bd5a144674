#include "alerts/webhook.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

#define ELLIPSIS "…"

/* Discord refuses more than 2,000 characters. Past 4,096 bytes ntfy makes an attachment. */
enum { MAX_DISCORD_BYTES = 2000, MAX_TEXT_BYTES = 4000, MAX_PATTERNS = 3 };

typedef struct {
    const char *prefix;
    const char *hosts[MAX_PATTERNS], *path; /* patterns, of which any one is enough */
} service;

static const service SERVICES[] = {
    [SHAPE_JSON] = {"json+", {NULL}, NULL},
    [SHAPE_NTFY] = {"ntfy+", {"*ntfy*"}, NULL},
    [SHAPE_SLACK] = {"slack+", {"hooks.slack.com"}, "/services/T*"},
    [SHAPE_DISCORD] = {"discord+",
                       {"discord.com", "*.discord.com", "discordapp.com"},
                       "/api/webhooks/*"},
};

/* Returns what follows the prefix, or NULL. */
static const char *skip_prefix(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool has_space_or_control(const char *text) {
    for (; *text; text++) {
        if ((unsigned char)*text <= ' ' || *text == '\x7f')
            return true;
    }
    return false;
}

/* From "user:password@Host:port", gives "host". The caller frees it. */
static char *host_of(const char *authority, size_t size) {
    char *host = must_format("%.*s", (int)size, authority);
    const char *at = strrchr(host, '@');

    if (at)
        memmove(host, at + 1, strlen(at));
    host[strcspn(host, ":")] = '\0';
    for (char *each = host; *each; each++)
        *each = (char)tolower((unsigned char)*each);
    return host;
}

static bool matches(const char *pattern, const char *text) {
    return pattern && fnmatch(pattern, text, 0) == 0;
}

static webhook_shape guess_shape(const char *host, const char *path) {
    for (size_t shape = 0; shape < COUNT_OF(SERVICES); shape++) {
        for (size_t i = 0; i < MAX_PATTERNS; i++) {
            if (matches(SERVICES[shape].hosts[i], host))
                return (webhook_shape)shape;
        }
        if (matches(SERVICES[shape].path, path))
            return (webhook_shape)shape;
    }
    return SHAPE_JSON;
}

bool webhook_parse(const char *text, webhook *parsed) {
    *parsed = (webhook){SHAPE_JSON, text};
    for (size_t shape = 0; shape < COUNT_OF(SERVICES); shape++) {
        const char *url = skip_prefix(text, SERVICES[shape].prefix);
        if (url)
            *parsed = (webhook){(webhook_shape)shape, url};
    }

    const char *secure = skip_prefix(parsed->url, "https://");
    const char *authority = secure ? secure : skip_prefix(parsed->url, "http://");
    if (!authority || has_space_or_control(authority))
        return false;

    size_t size = strcspn(authority, "/?#");
    char *host = host_of(authority, size);
    bool has_host = host[0] != '\0';
    if (parsed->url == text)
        parsed->shape = guess_shape(host, authority + size);
    free(host);
    return has_host;
}

/* Appends a character so that the service shows it, and takes it for no markup. */
static void put_escaped(buffer *out, webhook_shape shape, span character) {
    char first = (char)character.data[0];

    if (shape == SHAPE_SLACK && strchr("&<>", first)) {
        buffer_puts(out, first == '&' ? "&amp;" : first == '<' ? "&lt;" : "&gt;");
        return;
    }
    if (shape == SHAPE_DISCORD && strchr("\\*_~`|<>[]#-", first))
        buffer_putc(out, '\\');
    buffer_append(out, character.data, character.size);
}

/* The message as the service is to get it, cut between characters if it is too long. */
static char *text_for(webhook_shape shape, const char *message) {
    size_t limit = shape == SHAPE_DISCORD ? MAX_DISCORD_BYTES : MAX_TEXT_BYTES, fitting = 0;
    buffer printable = {0}, text = {0};

    text_append_printable(&printable, message);
    for (span rest = buffer_span(&printable); rest.size && text.size <= limit;) {
        uint32_t code;
        size_t size = text_decode_character(rest, &code);
        put_escaped(&text, shape, (span){rest.data, size});
        rest = span_after(rest, size);
        fitting = text.size + strlen(ELLIPSIS) <= limit ? text.size : fitting;
    }

    if (text.size > limit) {
        text.size = fitting;
        buffer_puts(&text, ELLIPSIS);
    }
    buffer_free(&printable);
    return buffer_take(&text);
}

static void add_slack_members(json *to, const char *text) {
    json_add_text(to, "text", text);
    json_add_bool(to, "mrkdwn", false);
}

static void add_discord_members(json *to, const char *text) {
    json_add_text(to, "content", text);
    json_open_object(to, "allowed_mentions");
    json_open_array(to, "parse");
    json_close_array(to);
    json_close_object(to);
}

static char *body_for(webhook_shape shape, const webhook_post *post) {
    if (shape == SHAPE_JSON)
        return must_strdup(post->json);

    char *text = text_for(shape, post->message);
    if (shape == SHAPE_NTFY)
        return text;

    buffer body = {0};
    json to = json_into(&body);
    json_open_object(&to, NULL);
    (shape == SHAPE_SLACK ? add_slack_members : add_discord_members)(&to, text);
    json_close_object(&to);
    free(text);
    return buffer_take(&body);
}

/* The value has no control characters, so it cannot end its line. */
static void put_setting(buffer *out, const char *name, const char *value) {
    buffer_printf(out, "%s = \"", name);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            buffer_putc(out, '\\');
        buffer_putc(out, *value);
    }
    buffer_puts(out, "\"\n");
}

/* A kind is one of our own words, so no header holds a user's text. */
static void put_ntfy_headers(buffer *out, const webhook_post *post) {
    char *title = must_format("Title: tailboard: %s", post->kind);

    put_setting(out, "header", "Content-Type: text/plain; charset=utf-8");
    put_setting(out, "header", title);
    if (post->is_urgent)
        put_setting(out, "header", "Priority: high");
    free(title);
}

char *webhook_request(const webhook *to, const webhook_post *post) {
    char *body = body_for(to->shape, post);
    buffer config = {0};

    put_setting(&config, "url", to->url);
    if (to->shape == SHAPE_NTFY)
        put_ntfy_headers(&config, post);
    else
        put_setting(&config, "header", "Content-Type: application/json");

    /* With `data`, a body that starts with @ would name a file to send. */
    put_setting(&config, "data-raw", body);
    free(body);
    return buffer_take(&config);
}
