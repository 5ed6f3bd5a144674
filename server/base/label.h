/* An immutable string with a reference count, for names that outlive what they name: a reply may
 * still be streaming a run after the run was deleted. Safe to share between threads.
 */
#ifndef BASE_LABEL_H
#define BASE_LABEL_H

#include <stdatomic.h>

typedef struct {
    atomic_uint references;
    char text[];
} label;

label *label_new(const char *text);

/* Both accept NULL. */
label *label_retain(label *name);
void label_release(label *name);

#endif
