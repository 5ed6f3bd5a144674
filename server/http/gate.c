#include "http/gate.h"

#include <ctype.h>
#include <fnmatch.h>
#include <strings.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "http/listener.h"
#include "http/token.h"

static const char COOKIE_NAME[] = "tailboard-token", BEARER[] = "Bearer ";

/* What the URL's `token` parameter showed. */
typedef enum { SHOWED_NONE, SHOWED_WRONG, SHOWED_RIGHT } showing;

char *gate_clean_prefix(const char *given) {
    char *decoded = request_decode_path(span_of(given ? given : "")), *rest = decoded;
    buffer prefix = {0};

    for (const char *name; (name = text_take_part(&rest, "/"));) {
        if (*name)
            buffer_printf(&prefix, "/%s", name);
    }
    free(decoded);
    return buffer_take(&prefix);
}

/* What follows the colon of "name:port" or "[::1]:port", or NULL. */
static const char *port_in(const char *host) {
    const char *colon = strrchr(host, ':');
    bool has_port = colon && (colon == strchr(host, ':') || colon[-1] == ']');

    return has_port && !colon[1 + strspn(colon + 1, "0123456789")] ? colon + 1 : NULL;
}

/* In lower case, without its port, its brackets and a final dot. The caller frees it. */
static char *name_in(const char *host) {
    const char *port = port_in(host);
    span name = {(const uint8_t *)host, port ? (size_t)(port - 1 - host) : strlen(host)};

    if (name.size > 1 && name.data[0] == '[' && name.data[name.size - 1] == ']')
        name = (span){name.data + 1, name.size - 2};
    else if (name.size && name.data[name.size - 1] == '.')
        name.size--;

    char *bare = text_clean(name);
    for (char *at = bare; *at; at++)
        *at = (char)tolower((uint8_t)*at);
    return bare;
}

/* The name must come from name_in. */
static bool name_matches(const char *pattern, const char *name) {
    char *bare = name_in(pattern);
    bool matches = fnmatch(bare, name, 0) == 0;

    free(bare);
    return matches;
}

static bool is_allowed_name(const gate *rules, const char *name) {
    if (listener_is_loopback(name) || name_matches("localhost", name) ||
        name_matches("*.localhost", name) ||
        (rules->own_host && name_matches(rules->own_host, name)))
        return true;

    for (size_t i = 0; i < rules->allowed_hosts->count; i++) {
        if (name_matches(rules->allowed_hosts->items[i], name))
            return true;
    }
    return false;
}

/* A web site can point its own name at 127.0.0.1, and a browser then lets it read the replies. Only
 * the Host header shows that. A request with none is not from a browser.
 */
static response *refuse_foreign_host(const gate *rules, const char *host) {
    if (!rules->checks_host || !host)
        return NULL;

    char *name = name_in(host);
    response *refusal = NULL;
    if (!is_allowed_name(rules, name))
        refusal = response_from_reply(reply_error(
            STATUS_FORBIDDEN,
            "the host \"%s\" is not allowed; if it is yours, start tailboard with --allow-host %s",
            name, name));
    free(name);
    return refusal;
}

/* In a URL a plus reads as a space, and people paste base64 tokens there as they are. */
static bool is_token_in_url(const char *token, char *value) {
    bool matches = token_matches(token, span_of(value));

    for (char *space = value; (space = strchr(space, ' '));)
        *space = '+';
    return token_matches(token, span_of(value)) || matches;
}

static showing take_token_parameter(const char *token, request *target) {
    char *value = request_take_parameter(target, "token");
    if (!value)
        return SHOWED_NONE;

    bool is_right = is_token_in_url(token, value);
    free(value);
    return is_right ? SHOWED_RIGHT : SHOWED_WRONG;
}

static bool is_token_in_header(const char *token, const char *authorization) {
    if (!authorization || strncasecmp(authorization, BEARER, strlen(BEARER)) != 0)
        return false;

    const char *value = authorization + strlen(BEARER);
    return token_matches(token, span_of(value + strspn(value, " ")));
}

/* Other servers' cookies come too, so any one of them may be ours. */
static bool is_token_in_cookies(const char *token, const char *cookies) {
    bool is_found = false;

    while (cookies && *cookies && !is_found) {
        cookies += strspn(cookies, "; ");
        size_t size = strcspn(cookies, ";"), name_size = strcspn(cookies, ";=");
        if (name_size < size && strncmp(cookies, COOKIE_NAME, strlen(COOKIE_NAME)) == 0) {
            char *value = request_decode_path(
                (span){(const uint8_t *)cookies + name_size + 1, size - name_size - 1});
            is_found = token_matches(token, span_of(value));
            free(value);
        }
        cookies += size;
    }
    return is_found;
}

/* Browsers share cookies among a host's ports, so the name has the port as the browser sees it.
 * With no Path, the cookie holds for the page's folder, wherever a proxy has put that.
 */
static void set_cookie(response *out, const char *token, const http_request *asked) {
    const char *port = asked->host ? port_in(asked->host) : NULL;
    bool is_secure = asked->forwarded_proto && strcasecmp(asked->forwarded_proto, "https") == 0;
    buffer cookie = {0};

    buffer_printf(&cookie, "%s%s%.5s=", COOKIE_NAME, port ? "-" : "", port ? port : "");
    text_append_url_escaped(&cookie, token);
    buffer_printf(&cookie, "; HttpOnly; SameSite=Lax%s", is_secure ? "; Secure" : "");
    response_add_header(out, "Set-Cookie", buffer_text(&cookie));
    buffer_free(&cookie);
}

static response *demand_token(response *out) {
    out->answer.status = STATUS_UNAUTHORIZED;
    response_add_header(out, "WWW-Authenticate", "Bearer realm=\"tailboard\"");
    return out;
}

static response *answer_stranger(const http_request *asked, showing shown) {
    static const api nothing = {0}; /* not even the title */

    if (!response_is_for_page(asked))
        return demand_token(response_from_reply(
            reply_error(STATUS_UNAUTHORIZED,
                        "the token is missing or wrong; send \"Authorization: Bearer TOKEN\", with "
                        "the one in --token-file, or else in the URL that tailboard printed")));

    /* A wrong token gets the page all the same, which then asks for the right one. */
    response *page = response_new(&nothing, asked);
    return shown == SHOWED_WRONG ? demand_token(page) : page;
}

static response *answer_below_prefix(const gate *rules, const api *from, http_request *asked) {
    const char *token = rules->token;
    showing shown = token ? take_token_parameter(token, &asked->target) : SHOWED_NONE;

    if (token && shown != SHOWED_RIGHT && !is_token_in_header(token, asked->authorization) &&
        !is_token_in_cookies(token, asked->cookie))
        return answer_stranger(asked, shown);

    response *out = response_new(from, asked);
    if (shown == SHOWED_RIGHT)
        set_cookie(out, token, asked);
    return out;
}

/* The page's URLs are relative, so its own must end in a slash. */
static response *send_to_folder(const gate *rules, const request *target) {
    buffer location = {0};

    /* Relative, so that it holds behind a proxy too. */
    buffer_puts(&location, "./");
    text_append_url_escaped(&location, path_last_name(rules->prefix));
    buffer_putc(&location, '/');
    for (size_t i = 0; i < target->parameters.count; i++) {
        buffer_putc(&location, i ? '&' : '?');
        text_append_url_escaped(&location, target->parameters.items[i].name);
        buffer_putc(&location, '=');
        text_append_url_escaped(&location, target->parameters.items[i].value);
    }

    response *out = response_redirect(buffer_text(&location));
    buffer_free(&location);
    return out;
}

response *gate_answer(const gate *rules, const api *from, http_request *asked) {
    response *refusal = refuse_foreign_host(rules, asked->host);
    if (refusal)
        return refusal;

    const char *path = asked->target.path;
    size_t prefix_size = strlen(rules->prefix);
    if (prefix_size && strcmp(path, rules->prefix) == 0)
        return send_to_folder(rules, &asked->target);
    if (strncmp(path, rules->prefix, prefix_size) != 0 || path[prefix_size] != '/')
        return response_from_reply(
            reply_error(STATUS_NOT_FOUND, "everything here is below %s/", rules->prefix));

    asked->target.path += prefix_size;
    return answer_below_prefix(rules, from, asked);
}
