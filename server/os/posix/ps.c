#include "os/posix/ps.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/text.h"
#include "os/descent.h"
#include "os/program.h"

enum { BLOCK_BYTES = 16 << 10, PATIENCE_MS = 5000 };

static const double EXIT_WAIT_S = 1;

static int compare_rows(const void *left, const void *right) {
    return COMPARE(((const ps_row *)left)->pid, ((const ps_row *)right)->pid);
}

static void read_to_end(int fd, buffer *out) {
    struct pollfd wait = {.fd = fd, .events = POLLIN};

    while (poll(&wait, 1, PATIENCE_MS) != 0) {
        ssize_t got = read(fd, buffer_reserve(out, BLOCK_BYTES), BLOCK_BYTES);
        if (got > 0)
            out->size += (size_t)got;
        else if (got == 0 || (errno != EAGAIN && errno != EINTR))
            return;
    }
}

/* [[DAYS-]HOURS:]MINUTES:SECONDS, where the seconds may have a fraction. */
static double take_duration(char **at) {
    double total = strtod(*at, at);

    while (**at == '-' || **at == ':')
        total = total * (**at == '-' ? 24 : 60) + strtod(*at + 1, at);
    return total;
}

static void add_row(ps_table *table, char *line, pid_t skipped) {
    ps_row row;

    row.pid = (pid_t)strtol(line, &line, 10);
    row.parent = (pid_t)strtol(line, &line, 10);
    row.resident_bytes = 1024 * strtod(line, &line);
    row.cpu_s = take_duration(&line);
    if (row.pid > 0 && row.pid != skipped && line[strspn(line, " ")] != 'Z')
        *list_add(table) = row;
}

ps_table ps_read(void) {
    static const char *const arguments[] = {
        "/bin/ps", "-A", "-o",    "pid=", "-o",     "ppid=", "-o",
        "rss=",    "-o", "time=", "-o",   "state=", NULL};
    ps_table table = {0};
    buffer output = {0};
    program ps;
    if (!program_start(&ps, arguments, ""))
        return table;

    read_to_end(ps.output_fd, &output);
    buffer_putc(&output, '\0');
    char *rest = output.data;
    for (char *line; (line = text_take_part(&rest, "\n"));)
        add_row(&table, line, ps.pid);
    program_end(&ps, EXIT_WAIT_S);
    buffer_free(&output);

    list_sort(&table, compare_rows);
    return table;
}

const ps_row *ps_find(const ps_table *table, pid_t pid) {
    ps_row key = {.pid = pid};
    size_t index;

    return list_search(table, &key, compare_rows, &index) ? &table->items[index] : NULL;
}

static bool is_among(const pid_list *pids, pid_t pid) {
    for (size_t i = 0; i < pids->count; i++) {
        if (pids->items[i] == pid)
            return true;
    }
    return false;
}

/* A known process whose parent is not known is the root's child, or an orphan that counts as one.
 */
pid_list ps_find_family(const ps_table *table, const process_family *family,
                        const pid_list *known) {
    descent_list all = {0};

    for (size_t i = 0; i < table->count; i++) {
        const ps_row *row = &table->items[i];
        bool is_adopted = is_among(known, row->pid) && !is_among(known, row->parent);
        *list_add(&all) = (descent){is_adopted ? family->root : row->parent, row->pid};
    }

    pid_list found = descent_find_family(&all, family);
    list_free(&all);
    return found;
}
