#include "base/log.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/thread.h"

enum { QUEUE_BYTES = 1 << 20, NOTICE_BYTES = 100 };

/* The first keeps a message ahead of what its thread does next, unless the reader is behind. */
static const double WRITE_WAIT_S = 0.1, DRAIN_WAIT_S = 1;

/* A process has one standard error, so this is global. The lock is taken last, and is never held
 * during a write.
 */
static struct {
    pthread_cond_t changed;
    bool is_started;
    bool is_stalled; /* a wait for it has run out, and it has not been empty since */
    size_t start, end, dropped;
    char bytes[QUEUE_BYTES];
} queue;

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

static void write_all(const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(STDERR_FILENO, bytes, size);
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (written < 0 && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        } else if (written == 0 || errno != EINTR) {
            return;
        }
    }
}

/* Expects the lock to be held. */
static void rewind_queue(void) {
    queue.start = queue.end = 0;
    queue.is_stalled = false;
    if (queue.dropped)
        queue.end = (size_t)snprintf(queue.bytes, NOTICE_BYTES,
                                     "tailboard: %zu messages were dropped while standard error "
                                     "was not read\n",
                                     queue.dropped);
    queue.dropped = 0;
    pthread_cond_broadcast(&queue.changed);
}

/* A line at a time, so that a hook's output does not land in the middle of one. */
static void *run_queue(void *unused) {
    pthread_mutex_lock(&queue_lock);
    for (;;) {
        if (!queue.end) {
            pthread_cond_wait(&queue.changed, &queue_lock);
            continue;
        }

        const char *line = queue.bytes + queue.start;
        const char *line_end = memchr(line, '\n', queue.end - queue.start);
        size_t size = line_end ? (size_t)(line_end - line) + 1 : queue.end - queue.start;
        pthread_mutex_unlock(&queue_lock);
        write_all(line, size);
        pthread_mutex_lock(&queue_lock);

        queue.start += size;
        if (queue.start == queue.end)
            rewind_queue();
    }
    return unused;
}

/* The thread is never joined, since it may be stuck in a write when the process ends. */
bool log_start_queue(void) {
    pthread_t thread;

    clock_cond_init(&queue.changed);
    if (!thread_start(&thread, run_queue, NULL))
        return false;

    pthread_detach(thread);
    pthread_mutex_lock(&queue_lock);
    queue.is_started = true;
    pthread_mutex_unlock(&queue_lock);
    return true;
}

/* Expects the lock to be held. */
static void wait_until_empty(double timeout_s) {
    double deadline_s = clock_monotonic_s() + timeout_s;

    while (queue.end && clock_wait_until(&queue.changed, &queue_lock, deadline_s))
        continue;
    queue.is_stalled = queue.end > 0;
}

/* Returns false if there is no queue. */
static bool enqueue(const char *text) {
    size_t size = strnlen(text, QUEUE_BYTES);

    pthread_mutex_lock(&queue_lock);
    bool is_started = queue.is_started;
    if (is_started && size > QUEUE_BYTES - queue.end) {
        queue.dropped++;
    } else if (is_started) {
        memcpy(queue.bytes + queue.end, text, size);
        queue.end += size;
        pthread_cond_broadcast(&queue.changed);
        if (!queue.is_stalled)
            wait_until_empty(WRITE_WAIT_S);
    }
    pthread_mutex_unlock(&queue_lock);
    return is_started;
}

void log_write(const char *text) {
    if (!enqueue(text))
        fputs(text, stderr);
}

bool log_is_stalled(void) {
    pthread_mutex_lock(&queue_lock);
    int patience_ms = queue.is_stalled ? 0 : (int)(WRITE_WAIT_S * 1000);
    pthread_mutex_unlock(&queue_lock);

    return poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, patience_ms) == 0;
}

void log_drain(void) {
    pthread_mutex_lock(&queue_lock);
    wait_until_empty(DRAIN_WAIT_S);
    pthread_mutex_unlock(&queue_lock);
}

void log_message(const char *format, ...) {
    buffer message = {0}, line = {0};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);

    buffer_puts(&line, "tailboard: ");
    text_append_printable(&line, buffer_text(&message));
    buffer_putc(&line, '\n');
    log_write(buffer_text(&line));
    buffer_free(&message);
    buffer_free(&line);
}
