/* What stands in for a job's standard output and error: a pseudo-terminal for a terminal, and
 * otherwise a pipe. If both lead to one place they share a channel, so that their order stays.
 */
#ifndef JOB_CHANNELS_H
#define JOB_CHANNELS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int ends[2]; /* the relay reads the first, and the job writes the second */
    int real_fd;
    bool is_terminal;
} channel;

typedef struct {
    channel each[2];
    size_t count; /* 0 if they could not be made: the job then writes where we would */
} channels;

channels channels_open(void);

/* In the job's process, before its program starts. */
void channels_attach(const channels *all);

/* Returns whether any is a terminal. */
bool channels_copy_size(const channels *all);

/* These close what a process does not need. */
void channels_keep_read_ends(channels *all);
void channels_keep_terminals(channels *all); /* for channels_copy_size */
void channels_close(channels *all);

#endif
