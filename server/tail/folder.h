/* One folder under a root: what it holds of interest, and the jobs that read its event files. */
#ifndef TAIL_FOLDER_H
#define TAIL_FOLDER_H

#include "tail/pool.h"
#include "tail/stamp.h"
#include "tail/watch.h"

/* What following a file takes. All borrowed. */
typedef struct {
    const tail_options *options;
    store *data;
    pool *workers;
    watcher *changes;
    uint64_t *fingerprint; /* if set, files are only added to this, with no store or pool */
} follow_tools;

/* A path that is read for as long as a regular file is there. A zeroed one is not followed yet. */
typedef struct {
    job *task;
    stamp seen;
} followed_file;

/* Starts, wakes or drops the file's job, by what is at the path now. */
void followed_file_check(followed_file *file, const follow_tools *tools, const char *path,
                         const char *run_name);
void followed_file_drop(followed_file *file, const follow_tools *tools);

/* A subfolder or an event file. A dangling link may turn out to be either. */
typedef struct {
    char *name;
    bool may_be_folder, may_be_file, is_link;
    followed_file file;
} folder_entry;

typedef LIST(folder_entry) entry_list;

typedef struct {
    char *path;
    char *run_name; /* clean text */
    stamp seen;
    entry_list entries; /* by name */
    bool is_stale;      /* its entries must be listed again */
    bool is_unsettled;  /* it may have changed with no change to its stamp: list it at each poll */
    int error;          /* of the last listing */
    int watch;
    uint64_t visited_in; /* the last walk that reached it */
} folder;

folder *folder_new(const char *path, const char *run_name);
void folder_free(folder *place, const follow_tools *tools);

/* Reads the entries again, and drops the jobs of files that have gone. */
void folder_list(folder *place, const follow_tools *tools);

void folder_check_files(folder *place, const follow_tools *tools, bool only_links);

/* Wakes the job that the event is about, or else says whether the folder must be listed again. */
bool folder_handle(folder *place, const follow_tools *tools, const watch_event *heard);

#endif
