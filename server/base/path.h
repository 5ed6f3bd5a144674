/* Paths and run names as text. Nothing here looks at the file system. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

/* These return strings that the caller frees. */
char *path_join(const char *folder, const char *name);
char *path_parent(const char *path);

const char *path_last_name(const char *path);

#endif
