/* From /proc.
 *
 * It is asked every few seconds, on machines that may have thousands of other processes. A process
 * outside the family never joins it, so each of those is read only once. Where few numbers have
 * been given out since the last calls, those are tried, and /proc is not even listed.
 */
#include "os/usage.h"

#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "os/linux/kernel_files.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_MINOR_FAULTS = 10,
    STAT_USER_TICKS = 14,
    STAT_SYSTEM_TICKS = 15,
    STAT_CHILDREN_USER_TICKS = 16,
    STAT_CHILDREN_SYSTEM_TICKS = 17,
    STAT_EXIT_SIGNAL = 38, /* -1 for a thread */
    STAT_FIELD_COUNT
};

/* Trying a number costs about as much as listing this many. */
enum { ENTRIES_PER_TRY = 2 };

/* The numbers may have gone all the way round unseen, so /proc is listed now and then anyway. */
enum { MAX_CALLS_UNLISTED = 30 };

#define FLAG_FORKED_WITHOUT_EXEC 0x40

/* A number that is used again gets a new inode in /proc. */
typedef struct {
    pid_t pid;
    ino_t inode;
} identity;

typedef struct {
    identity id;
    pid_t parent;
    bool is_fork, is_member;
    double own_ticks, children_ticks, faults;
    double anonymous_pages, file_pages; /* the latter with shared memory */
} process;

typedef LIST(identity) identity_list;
typedef LIST(process) process_list;

struct usage_meter {
    const char *root;
    process_family family;
    identity_list outsiders; /* by number, as of the last listing */
    pid_list others;         /* the rest of what the last call saw */

    /* The newest number at the last call, and at the one before. A process shows in /proc only a
     * moment after it gets its number, so each is tried twice.
     */
    pid_t newest, newest_before;
    int calls_unlisted;
};

static int compare_identities(const void *left, const void *right) {
    return COMPARE(((const identity *)left)->pid, ((const identity *)right)->pid);
}

static int compare_parents(const void *left, const void *right) {
    return COMPARE(((const process *)left)->parent, ((const process *)right)->parent);
}

static void read_file_of(const usage_meter *meter, pid_t pid, const char *name, char *text,
                         size_t capacity) {
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/proc/%d/%s", meter->root, (int)pid, name);
    kernel_file_read(path, text, capacity);
}

/* The name, in brackets, may hold any character. A letter for the state follows it. */
static bool read_stat(const usage_meter *meter, process *one) {
    long long fields[STAT_FIELD_COUNT];
    char line[1024];

    read_file_of(meter, one->id.pid, "stat", line, sizeof line);
    char *next = strrchr(line, ')');
    if (!next || strlen(next) < sizeof ") S")
        return false;

    next += strlen(") S");
    for (int i = STAT_PARENT; i < STAT_FIELD_COUNT; i++)
        fields[i] = strtoll(next, &next, 10);

    one->parent = (pid_t)fields[STAT_PARENT];
    one->is_fork = fields[STAT_FLAGS] & FLAG_FORKED_WITHOUT_EXEC;
    one->faults = (double)fields[STAT_MINOR_FAULTS];
    one->own_ticks = (double)(fields[STAT_USER_TICKS] + fields[STAT_SYSTEM_TICKS]);
    one->children_ticks =
        (double)(fields[STAT_CHILDREN_USER_TICKS] + fields[STAT_CHILDREN_SYSTEM_TICKS]);
    return fields[STAT_EXIT_SIGNAL] != -1;
}

/* statm starts with the pages that are mapped, resident, and resident but not anonymous. */
static void read_pages(const usage_meter *meter, process *one) {
    long long pages[3];
    char line[128], *next = line;

    read_file_of(meter, one->id.pid, "statm", line, sizeof line);
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        pages[i] = strtoll(next, &next, 10);
    one->anonymous_pages = (double)(pages[1] - pages[2]);
    one->file_pages = (double)pages[2];
}

static bool is_known_outsider(const usage_meter *meter, identity id) {
    size_t index;

    return list_search(&meter->outsiders, &id, compare_identities, &index) &&
           meter->outsiders.items[index].inode == id.inode;
}

/* Reads the processes that may be members, and forgets the outsiders that have gone. */
static process_list list_candidates(usage_meter *meter) {
    char *path = must_format("%s/proc", meter->root);
    DIR *proc = opendir(path);
    identity_list outsiders = {0};
    process_list candidates = {0};

    for (const struct dirent *each; proc && (each = readdir(proc));) {
        process one = {.id = {(pid_t)strtol(each->d_name, NULL, 10), each->d_ino}};
        if (is_known_outsider(meter, one.id))
            *list_add(&outsiders) = one.id;
        else if (one.id.pid > 0 && read_stat(meter, &one))
            *list_add(&candidates) = one;
    }
    if (proc)
        closedir(proc);
    free(path);

    list_free(&meter->outsiders);
    meter->outsiders = outsiders;
    return candidates;
}

static void try_number(const usage_meter *meter, pid_t pid, process_list *candidates) {
    process one = {.id.pid = pid};

    if (read_stat(meter, &one))
        *list_add(candidates) = one;
}

static process_list try_candidates(const usage_meter *meter, pid_t newest) {
    process_list candidates = {0};

    for (size_t i = 0; i < meter->others.count; i++) {
        pid_t pid = meter->others.items[i];
        if (pid <= meter->newest_before || pid > newest)
            try_number(meter, pid, &candidates);
    }
    for (pid_t pid = newest; pid > meter->newest_before; pid--)
        try_number(meter, pid, &candidates);
    return candidates;
}

/* It ends /proc/loadavg. Returns 0 if it is unknown. */
static pid_t read_newest_number(const usage_meter *meter) {
    char *path = must_format("%s/proc/loadavg", meter->root);
    char line[128];

    kernel_file_read(path, line, sizeof line);
    free(path);
    const char *last = strrchr(line, ' ');
    return last ? (pid_t)strtol(last, NULL, 10) : 0;
}

static process_list read_candidates(usage_meter *meter) {
    pid_t newest = read_newest_number(meter);
    bool has_risen = meter->newest_before > 0 && meter->newest_before <= meter->newest &&
                     meter->newest <= newest;
    bool may_try =
        has_risen && meter->calls_unlisted < MAX_CALLS_UNLISTED &&
        (size_t)(newest - meter->newest_before) < meter->outsiders.count / ENTRIES_PER_TRY;
    process_list candidates = may_try ? try_candidates(meter, newest) : list_candidates(meter);

    meter->calls_unlisted = may_try ? meter->calls_unlisted + 1 : 0;
    meter->newest_before = meter->newest;
    meter->newest = newest;
    list_sort(&candidates, compare_parents);
    return candidates;
}

/* A fork, such as a data loader's worker, shares its parent's pages until it writes to them, and
 * each such write is a fault. The exact figure, in smaps_rollup, takes milliseconds for each
 * gigabyte, and holds up the process's own changes to its mappings meanwhile.
 */
static double unshared_pages(const process *one, const process *parent) {
    if (!one->is_fork || !parent->is_member)
        return one->anonymous_pages;
    double beyond_parent = one->anonymous_pages - parent->anonymous_pages;
    return fmin(one->anonymous_pages, fmax(one->faults, beyond_parent));
}

typedef struct {
    LIST(const process *) members;
    double ticks, anonymous_pages, file_pages;
} totals;

static void add_children(const usage_meter *meter, process_list *candidates, const process *parent,
                         totals *sum) {
    const pid_t *skipped = meter->family.skipped;
    process key = {.parent = parent->id.pid};
    size_t index;

    list_search(candidates, &key, compare_parents, &index);
    for (; index < candidates->count && candidates->items[index].parent == key.parent; index++) {
        process *child = &candidates->items[index];
        if (child->is_member || child->id.pid == skipped[0] || child->id.pid == skipped[1])
            continue;

        child->is_member = true;
        read_pages(meter, child);
        *list_add(&sum->members) = child;
        sum->ticks += child->own_ticks + child->children_ticks;
        sum->anonymous_pages += unshared_pages(child, parent);
        sum->file_pages = fmax(sum->file_pages, child->file_pages);
    }
}

/* A process whose parent ended during the listing may be a member still, so it is read again. */
static void remember_outsiders(usage_meter *meter, const process_list *candidates) {
    identity_list listed = {0};
    size_t index;

    for (size_t i = 0; i < meter->outsiders.count; i++)
        *list_add(&listed) = meter->outsiders.items[i];
    for (size_t i = 0; i < candidates->count; i++)
        *list_add(&listed) = candidates->items[i].id;
    list_sort(&listed, compare_identities);

    for (size_t i = 0; i < candidates->count; i++) {
        const process *one = &candidates->items[i];
        identity parent = {.pid = one->parent};
        if (!one->is_member &&
            (!one->parent || list_search(&listed, &parent, compare_identities, &index)))
            *list_add(&meter->outsiders) = one->id;
    }
    list_sort(&meter->outsiders, compare_identities);
    list_free(&listed);
}

static void remember_others(usage_meter *meter, const process_list *candidates) {
    meter->others.count = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        if (!is_known_outsider(meter, candidates->items[i].id))
            *list_add(&meter->others) = candidates->items[i].id.pid;
    }
}

usage_meter *usage_meter_open(const char *root, process_family family) {
    usage_meter *meter = must_zalloc(1, sizeof *meter);

    meter->root = root;
    meter->family = family;
    return meter;
}

/* A process's time moves to its parent's count when it is waited for. So the sum over the living,
 * the zombies and the root's children misses none that came and went between two calls.
 */
usage usage_measure(usage_meter *meter) {
    process root = {.id.pid = meter->family.root};
    usage used = {0};

    read_stat(meter, &root);
    process_list candidates = read_candidates(meter);
    totals sum = {.ticks = root.children_ticks};

    add_children(meter, &candidates, &root, &sum);
    for (size_t i = 0; i < sum.members.count; i++) {
        *list_add(&used.members) = sum.members.items[i]->id.pid;
        add_children(meter, &candidates, sum.members.items[i], &sum);
    }
    list_sort(&used.members, pids_compare);
    used.cpu_s = sum.ticks / (double)sysconf(_SC_CLK_TCK);
    used.memory_bytes = (sum.anonymous_pages + sum.file_pages) * (double)sysconf(_SC_PAGESIZE);

    if (!meter->calls_unlisted)
        remember_outsiders(meter, &candidates);
    remember_others(meter, &candidates);
    list_free(&sum.members);
    list_free(&candidates);
    return used;
}

void usage_meter_close(usage_meter *meter) {
    if (!meter)
        return;
    list_free(&meter->outsiders);
    list_free(&meter->others);
    free(meter);
}
