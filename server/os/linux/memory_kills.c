#include "os/memory_kills.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "os/linux/kernel_files.h"
#include "os/usage.h"

#define COUNT_LABEL "\noom_kill "
#define VICTIM_LABEL "Killed process "
#define FIRST_PID_NAMESPACE "pid:[4026531836]"
#define MAX_OTHERS 500 /* a cgroup with more is as good as the whole machine */
#define LOG_RECORD_BYTES 8192

/* In one check. The report of one kill has a line for each process. */
#define MAX_LOG_RECORDS 20000

struct memory_kills {
    int log_fd;                    /* or -1 */
    char *count_path, *procs_path; /* NULL without a cgroup that counts */
    long long count;
    pid_list members, others; /* the job's and the rest of the cgroup's, at the last check */
};

typedef struct {
    long long of_job, of_others;
} victims;

static bool contains(const pid_list *pids, pid_t pid) {
    size_t index;

    return list_search(pids, &pid, pids_compare, &index);
}

static long long count_missing(const pid_list *before, const pid_list *now) {
    long long missing = 0;

    for (size_t i = 0; i < before->count; i++)
        missing += !contains(now, before->items[i]);
    return missing;
}

static bool is_in_folder(const char *folder, const char *name) {
    char *path = path_join(folder, name);
    bool is_there = access(path, F_OK) == 0;

    free(path);
    return is_there;
}

/* Inside a container, the log's numbers are not those of our processes. */
static int open_log(const char *root) {
    char *link = must_format("%s/proc/self/ns/pid", root);
    char *path = must_format("%s/dev/kmsg", root);
    char target[32] = "";

    bool is_nested =
        readlink(link, target, sizeof target - 1) > 0 && strcmp(target, FIRST_PID_NAMESPACE) != 0;
    int fd = is_nested ? -1 : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0)
        lseek(fd, 0, SEEK_END);
    free(link);
    free(path);
    return fd;
}

static victims read_log(const memory_kills *kills, pid_t ended) {
    char record[LOG_RECORD_BYTES];
    victims named = {0};

    for (int i = 0; kills->log_fd >= 0 && i < MAX_LOG_RECORDS; i++) {
        ssize_t size = read(kills->log_fd, record, sizeof record - 1);
        if (size < 0 && errno == EPIPE)
            continue; /* some records were overwritten */
        if (size <= 0)
            break;

        record[size] = '\0';
        for (char *at = record; (at = strstr(at, VICTIM_LABEL));) {
            pid_t victim = (pid_t)strtol(at + strlen(VICTIM_LABEL), &at, 10);
            bool is_ours = victim && (victim == ended || contains(&kills->members, victim));
            named.of_job += is_ours;
            named.of_others += !is_ours;
        }
    }
    return named;
}

/* A container may have its own cgroup mounted in place of the whole tree. Only the top of a tree of
 * version 1 has a release_agent, and its count is the machine's.
 */
static void choose_cgroup(memory_kills *kills, const char *mount, const char *name,
                          const char *count_file) {
    char *own = must_format("%s%s", mount, name);
    const char *folder = access(own, F_OK) == 0 ? own : mount;

    if (is_in_folder(folder, count_file) && !is_in_folder(folder, "release_agent")) {
        kills->count_path = path_join(folder, count_file);
        kills->procs_path = path_join(folder, "cgroup.procs");
    }
    free(own);
}

/* Each line is "NUMBER:CONTROLLERS:NAME". That of version 2 names no controllers. */
static void find_cgroup(memory_kills *kills, const char *root) {
    char *path = must_format("%s/proc/self/cgroup", root);
    char text[8192], *rest = text;

    kernel_file_read(path, text, sizeof text);
    for (char *line; !kills->count_path && (line = text_take_part(&rest, "\n"));) {
        text_take_part(&line, ":");
        const char *controllers = text_take_part(&line, ":");
        if (!line || (*controllers && !strstr(controllers, "memory")))
            continue;

        char *mount = must_format("%s/sys/fs/cgroup/%s", root, controllers);
        choose_cgroup(kills, mount, line, *controllers ? "memory.oom_control" : "memory.events");
        free(mount);
    }
    free(path);
}

/* Returns by how much the count has risen. */
static long long update_count(memory_kills *kills) {
    long long before = kills->count;
    char text[512];

    kernel_file_read(kills->count_path, text, sizeof text);
    const char *label = strstr(text, COUNT_LABEL);
    if (label)
        kills->count = strtoll(label + strlen(COUNT_LABEL), NULL, 10);
    return kills->count - before;
}

/* Returns how many of the cgroup's other processes have gone. */
static long long update_others(memory_kills *kills, const pid_list *members, pid_t ended) {
    FILE *file = fopen(kills->procs_path, "re");
    pid_list others = {0};
    long long gone = 0;

    for (char line[32]; file && fgets(line, sizeof line, file);) {
        pid_t pid = (pid_t)strtol(line, NULL, 10);
        if (!contains(members, pid))
            *list_add(&others) = pid;
    }
    if (file)
        fclose(file);
    list_sort(&others, pids_compare);

    for (size_t i = 0; i < kills->others.count; i++) {
        pid_t pid = kills->others.items[i];
        gone += pid != ended && !contains(&others, pid) && !contains(members, pid);
    }
    list_free(&kills->others);
    kills->others = others;
    return gone;
}

static bool cgroup_shows_kill(memory_kills *kills, const pid_list *members, pid_t ended,
                              long long named_others) {
    if (!kills->count_path || kills->others.count > MAX_OTHERS)
        return false;

    long long rise = update_count(kills);
    long long others_gone = update_others(kills, members, ended);
    bool has_lost_member = ended || count_missing(&kills->members, members);
    return has_lost_member && rise > others_gone && rise > named_others;
}

memory_kills *memory_kills_open(const char *root) {
    memory_kills *kills = must_zalloc(1, sizeof *kills);

    kills->log_fd = open_log(root);
    find_cgroup(kills, root);
    if (kills->count_path)
        update_count(kills);
    return kills;
}

bool memory_kills_check(memory_kills *kills, const pid_list *members, pid_t ended) {
    victims named = read_log(kills, ended);
    bool is_counted = cgroup_shows_kill(kills, members, ended, named.of_others);

    kills->members.count = 0;
    for (size_t i = 0; i < members->count; i++)
        *list_add(&kills->members) = members->items[i];
    return named.of_job || is_counted;
}

void memory_kills_close(memory_kills *kills) {
    if (!kills)
        return;
    if (kills->log_fd >= 0)
        close(kills->log_fd);
    free(kills->count_path);
    free(kills->procs_path);
    list_free(&kills->members);
    list_free(&kills->others);
    free(kills);
}
