#include "cli/service.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/signals.h"
#include "http/token.h"

/* Returns false, with the reason logged. */
static bool prepare_gate(service *running, const options *chosen) {
    const listener *socket = &running->socket;
    bool needs_token =
        chosen->token_file || (socket->reach == REACH_NETWORK && !chosen->needs_no_token);

    if (needs_token)
        running->token = chosen->token_file ? token_read(chosen->token_file) : token_generate();
    running->prefix = gate_clean_prefix(chosen->path_prefix);
    running->rules = (gate){
        .checks_host = socket->reach == REACH_LOOPBACK || chosen->allowed_hosts.count,
        .own_host = socket->host,
        .allowed_hosts = &chosen->allowed_hosts,
        .token = running->token,
        .prefix = running->prefix,
    };
    return !needs_token || running->token;
}

static void explain_reach(const service *running) {
    char name[_POSIX_HOST_NAME_MAX + 1] = "";

    if (running->socket.is_everywhere && gethostname(name, sizeof name - 1) == 0)
        log_message("listening on every address; from another machine, put this one's name (%s) "
                    "or address in the URL",
                    name);
    if (running->socket.reach == REACH_NETWORK && !running->token)
        log_message("with --no-auth, anyone who can reach port %d can read the logs",
                    running->socket.port);
}

/* A token that the user chose is not printed, since this line often ends up in a log. */
static void print_url(const service *running, const options *chosen) {
    buffer url = {0};

    text_append_printable(&url, running->socket.origin);
    text_append_url_escaped(&url, running->prefix);
    buffer_putc(&url, '/');
    if (running->token && !chosen->token_file)
        buffer_printf(&url, "?token=%s", running->token);

    if (signals_wait_writable(STDOUT_FILENO)) {
        printf("tailboard: serving %s\n", buffer_text(&url));
        fflush(stdout);
    }
    buffer_free(&url);
}

bool service_start(service *running, const options *chosen) {
    *running = (service){0};
    logs_open(&running->followed, chosen);
    running->followed.answers.title = chosen->title;
    if (!listener_open(&running->socket, &chosen->listening) || !prepare_gate(running, chosen))
        return false;

    running->http = server_start(&running->followed.answers, &running->rules, running->socket.fd);
    if (!running->http || !logs_follow_with_alerts(&running->followed, chosen, false))
        return false;

    explain_reach(running);
    print_url(running, chosen);
    return true;
}

void service_stop(service *running) {
    store_close(running->followed.answers.data);
    server_stop(running->http);
    listener_free(&running->socket);
    logs_close(&running->followed, false);
    free(running->token);
    free(running->prefix);
}
