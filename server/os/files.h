/* Files and folders. What returns a descriptor returns -1 on failure, and sets errno. */
#ifndef OS_FILES_H
#define OS_FILES_H

#include <dirent.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/list.h"

/* Opens a regular file for reading. Never waits on a pipe that has taken its name. */
int file_open_regular(const char *path, struct stat *status);

/* The same, unless the path's last name is a symbolic link. */
int file_open_unlinked(const char *path, struct stat *status);

/* Both open an empty file with no name, which goes away when it is closed. */
int file_open_nameless(const char *folder);
int file_open_in_memory(void);

/* Shortens a file if it can. */
void file_cut(int fd, uint64_t size);

/* Locks a file that is open for writing, against other threads too. Returns false if another has
 * the lock, or if the file system has no locks. Unlock it before it is closed.
 */
bool file_try_lock(int fd);
void file_unlock(int fd);

/* Makes a folder and those above it. Returns the first errno, which matters only if the folder then
 * cannot be used.
 */
int folders_make(const char *folder, mode_t mode);

/* Whether a folder is one of the roots or lies below one, or would once it is made. */
bool folder_is_within_any(const char *folder, const string_list *roots);

/* False for a file system that is known to lie in memory, and for a folder that is not there. */
bool folder_is_on_disk(const char *folder);

/* The type bits of the entry's mode, if its listing has them, and otherwise 0. */
mode_t folder_entry_type(const struct dirent *entry);

/* As descriptor_pipe, but where the system allows, no other thread's child can inherit the ends. */
bool pipe_open(int ends[2]);

/* Lets a writer get further ahead of its reader, if the system allows. */
void pipe_enlarge(int fd);

#endif
