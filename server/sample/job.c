#include "sample/job.h"

#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"
#include "base/path.h"

bool job_is_record(const char *path) {
    const char *name = path_last_name(path);

    return strstr(name, JOB_RECORD_SUFFIX) && fnmatch("*tfevents*" JOB_RECORD_SUFFIX, name, 0) == 0;
}

bool job_is_console(const char *path) {
    const char *name = path_last_name(path);

    return strcmp(name, CONSOLE_FILE_NAME) == 0 ||
           fnmatch("tailboard-console.[0-9]*.log", name, 0) == 0;
}

/* A record's name ends in .PID.N and the suffix. */
char *job_own_console_name(const char *record_path) {
    char *name = must_strdup(path_last_name(record_path)), *pid = name;

    for (int parts = 0; parts < 3 && strrchr(name, '.'); parts++) {
        pid = strrchr(name, '.');
        *pid++ = '\0';
    }

    char *console = must_format("tailboard-console.%s.log", pid);
    free(name);
    return console;
}

static int compare_name_to_run(const void *name, const void *item) {
    return strcmp(name, ((const job_run *)item)->name);
}

static int compare_runs(const void *left, const void *right) {
    return compare_name_to_run(((const job_run *)left)->name, right);
}

void job_ending_sort(job_ending *ending) {
    list_sort(&ending->runs, compare_runs);
}

const job_run *job_ending_find(const job_ending *ending, const char *name) {
    size_t index;
    bool is_there = list_search(&ending->runs, name, compare_name_to_run, &index);

    return is_there ? &ending->runs.items[index] : NULL;
}

job_ending job_ending_copy(const job_ending *from) {
    job_ending copy = {.outcome = outcome_copy(&from->outcome),
                       .wrote_nothing = from->wrote_nothing,
                       .last = from->last ? must_strdup(from->last) : NULL};

    for (size_t i = 0; i < from->runs.count; i++) {
        const job_run *each = &from->runs.items[i];
        *list_add(&copy.runs) = (job_run){must_strdup(each->name), each->bytes};
    }
    return copy;
}

void job_ending_free(job_ending *ending) {
    for (size_t i = 0; i < ending->runs.count; i++)
        free(ending->runs.items[i].name);
    list_free(&ending->runs);
    free(ending->last);
    outcome_free(&ending->outcome);
    *ending = (job_ending){0};
}
