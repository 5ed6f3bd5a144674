/* The small files of /proc and /sys.
 *
 * Those who read them take a `root` to put before each path. It is "" except in tests.
 */
#ifndef OS_LINUX_KERNEL_FILES_H
#define OS_LINUX_KERNEL_FILES_H

#include "base/list.h"

/* Reads the start of a file as a C string, which is empty on failure. */
bool kernel_file_read(const char *path, char *text, size_t capacity);

/* Reads a file that starts with a whole number. */
bool kernel_file_number(const char *path, int base, long long *number);

/* The paths that match a shell pattern, in order. */
path_list kernel_files_matching(const char *root, const char *pattern);
void paths_free(path_list *paths);

#endif
