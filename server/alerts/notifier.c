#include "alerts/notifier.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "alerts/hook.h"
#include "alerts/webhook.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/version.h"
#include "os/program.h"

/* There is one more try than there are pauses. */
static const double PAUSES_S[] = {1, 3, 9};

/* Whatever is queued, and whatever the service does, exiting takes no longer than this. */
static const double FINISH_S = 30;

static const double CHECK_INTERVAL_S = 0.01, EXIT_WAIT_S = 1;

/* curl prints only the reply's status. It follows no redirect, and expands no brackets. */
static const char SETTINGS[] = "silent\n"
                               "globoff\n"
                               "output = \"/dev/null\"\n"
                               "write-out = \"%{http_code}\"\n"
                               "header = \"Expect:\"\n"
                               "user-agent = \"tailboard/" TAILBOARD_VERSION "\"\n";

enum { CURL_TIMED_OUT = 28, HTTP_TIMEOUT = 408, HTTP_TOO_MANY = 429, HTTP_SERVER_ERROR = 500 };

/* By curl's exit codes. Any other failure may pass. */
static const struct {
    const char *reason;
    int exit_code;
    bool is_lasting;
} CURL_FAILURES[] = {
    {"this curl does not support the URL's protocol", 1, true},
    {"curl cannot read the URL", 3, true},
    {"the proxy's name was not found", 5, false},
    {"the host's name was not found", 6, false},
    {"could not connect", 7, false},
    {"timed out", CURL_TIMED_OUT, false},
    {"the TLS handshake failed", 35, false},
    {"the server did not reply", 52, false},
    {"the connection broke", 56, false},
    {"the server's certificate is not trusted", 60, true},
    {"curl cannot read its trusted certificates", 77, true},
};

struct notifier {
    webhook target;
    char *curl_path;
    double timeout_s;
    hook *queue;

    atomic_bool is_finishing;
    double finish_by_s; /* set before that */
    size_t unsent;      /* for lack of time to finish */
};

typedef struct {
    bool is_sent, is_lasting;
    char reason[128];
} attempt;

static attempt judge_reply(long status) {
    attempt tried = {.is_sent = status / 100 == 2,
                     .is_lasting = status < HTTP_SERVER_ERROR && status != HTTP_TIMEOUT &&
                                   status != HTTP_TOO_MANY};

    snprintf(tried.reason, sizeof tried.reason, "the server replied with status %ld", status);
    return tried;
}

static attempt judge_exit(int exit_code) {
    attempt tried = {0};

    snprintf(tried.reason, sizeof tried.reason, "curl exited with status %d", exit_code);
    for (size_t i = 0; i < COUNT_OF(CURL_FAILURES); i++) {
        if (CURL_FAILURES[i].exit_code != exit_code)
            continue;
        snprintf(tried.reason, sizeof tried.reason, "%s", CURL_FAILURES[i].reason);
        tried.is_lasting = CURL_FAILURES[i].is_lasting;
    }
    return tried;
}

static double time_left_s(const notifier *self) {
    return atomic_load(&self->is_finishing) ? self->finish_by_s - clock_monotonic_s() : INFINITY;
}

/* Reads what curl prints into a zeroed text. Returns false if curl took too long to end. */
static bool await_output(const notifier *self, hook *runner, int fd, char *text, size_t capacity) {
    double deadline_s = clock_monotonic_s() + self->timeout_s;
    size_t size = 0;

    for (ssize_t got; (got = read(fd, text + size, capacity - 1 - size)) != 0;) {
        if (got > 0)
            size += (size_t)got;
        else if (clock_monotonic_s() >= deadline_s || time_left_s(self) <= 0 ||
                 !hook_pause(runner, CHECK_INTERVAL_S))
            return false;
    }
    return true;
}

/* -q, which must come first, keeps curl from reading the user's .curlrc. */
static attempt try_to_post(const notifier *self, hook *runner, const char *config) {
    const char *arguments[] = {self->curl_path, "-q", "--config", "-", NULL};
    char printed[16] = "";
    program curl;

    if (!program_start(&curl, arguments, config)) {
        attempt tried = {0};
        snprintf(tried.reason, sizeof tried.reason, "curl could not start: %s", strerror(errno));
        return tried;
    }

    bool has_ended = await_output(self, runner, curl.output_fd, printed, sizeof printed);
    int exit_code = program_end(&curl, has_ended ? EXIT_WAIT_S : 0);
    long status = strtol(printed, NULL, 10);
    return status ? judge_reply(status) : judge_exit(has_ended ? exit_code : CURL_TIMED_OUT);
}

static void post(hook *runner, void *context, const char *request) {
    notifier *self = context;
    if (time_left_s(self) <= 0) {
        self->unsent++;
        return;
    }

    char *config = must_format("%s%s", SETTINGS, request);
    attempt last = try_to_post(self, runner, config);
    size_t tries = 1;

    for (; !last.is_sent && !last.is_lasting && tries <= COUNT_OF(PAUSES_S); tries++) {
        double pause_s = PAUSES_S[tries - 1];
        if (pause_s >= time_left_s(self) || !hook_pause(runner, pause_s))
            break;
        last = try_to_post(self, runner, config);
    }
    if (!last.is_sent && hook_pause(runner, 0))
        log_message("--notify failed after %zu %s: %s", tries, tries == 1 ? "try" : "tries",
                    last.reason);
    free(config);
}

const char *notifier_find_fault(const char *url) {
    webhook target;
    if (!webhook_parse(url, &target))
        return "--notify, or TAILBOARD_NOTIFY, needs a URL that starts with http:// or https:// "
               "and has no spaces";

    char *curl_path = program_find("curl");
    bool has_curl = curl_path != NULL;
    free(curl_path);
    return has_curl ? NULL : "--notify, or TAILBOARD_NOTIFY, needs curl, which is not on the PATH";
}

notifier *notifier_start(const char *url, double timeout_s) {
    notifier *self = must_zalloc(1, sizeof *self);

    self->timeout_s = timeout_s;
    self->curl_path = program_find("curl");
    if (self->curl_path && webhook_parse(url, &self->target))
        self->queue = hook_start_action("--notify", post, self);
    else
        log_message("--notify needs curl and an http or https URL");

    if (self->queue)
        return self;
    notifier_stop(self, false);
    return NULL;
}

void notifier_submit(notifier *self, const alert *raised, const char *message, const char *line) {
    webhook_post told = {alert_kind_name(raised), message, line,
                         raised->kind == ALERT_DIVERGED || raised->kind == ALERT_CRASHED};
    char *request = webhook_request(&self->target, &told);

    hook_submit(self->queue, raised, request);
    free(request);
}

void notifier_stop(notifier *self, bool finish) {
    if (!self)
        return;

    self->finish_by_s = clock_monotonic_s() + FINISH_S;
    atomic_store(&self->is_finishing, true);
    hook_stop(self->queue, finish);
    if (self->unsent)
        log_message("--notify ran out of time, with %zu more to post", self->unsent);
    free(self->curl_path);
    free(self);
}
