#include "tail/roots.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/table.h"

static void drop_last_name(buffer *folder) {
    if (folder->size > 1)
        folder->size--;
    while (folder->data[folder->size - 1] != '/')
        folder->size--;
}

static void append_names(buffer *folder, const char *path) {
    while (*path) {
        span name = {(const uint8_t *)path, strcspn(path, "/")};
        if (span_equal(name, span_of(".."))) {
            drop_last_name(folder);
        } else if (name.size && !span_equal(name, span_of("."))) {
            buffer_append(folder, name.data, name.size);
            buffer_putc(folder, '/');
        }
        path += name.size + (path[name.size] == '/');
    }
}

/* The root's folder as "/a/b/". This goes by the text alone, since the root may not exist yet, and
 * a link should keep the name that the user knows it by.
 */
static char *absolute_folder(const char *path, const char *working_folder) {
    buffer folder = {0};
    struct stat status;

    buffer_putc(&folder, '/');
    if (path[0] != '/')
        append_names(&folder, working_folder);
    append_names(&folder, path);

    bool exists = stat(path, &status) == 0;
    if (exists ? !S_ISDIR(status.st_mode) : format_of_file(path) != NULL)
        drop_last_name(&folder);
    return buffer_take(&folder);
}

char **roots_run_names(const char *const *paths, size_t count) {
    char **names = must_zalloc(count, sizeof *names);
    char room[PATH_MAX];
    const char *working_folder = getcwd(room, sizeof room);
    size_t shared = SIZE_MAX;

    for (size_t i = 0; i < count; i++) {
        names[i] = absolute_folder(paths[i], working_folder ? working_folder : "");
        size_t same = 0;
        while (same < shared && names[i][same] && names[i][same] == names[0][same])
            same++;
        while (names[i][same - 1] != '/')
            same--;
        shared = same;
    }

    for (size_t i = 0; i < count; i++) {
        char *folder = names[i];
        span below = span_of(folder + shared);
        names[i] = below.size ? text_clean((span){below.data, below.size - 1}) : must_strdup(".");
        free(folder);
    }
    return names;
}

static const char *name_at(const string_list *names, size_t index) {
    return index < names->count ? names->items[index] : NULL;
}

char **roots_run_names_under(const string_list *paths, const string_list *names) {
    string_list unnamed = {0};

    for (size_t i = 0; i < paths->count; i++) {
        if (!name_at(names, i))
            *list_add(&unnamed) = paths->items[i];
    }

    char **usual = roots_run_names(unnamed.items, unnamed.count);
    char **runs = must_zalloc(paths->count, sizeof *runs);
    for (size_t i = 0, next = 0; i < paths->count; i++) {
        char *name = name_at(names, i) ? text_clean(span_of(names->items[i])) : NULL;
        runs[i] = name ? path_join(name, ".") : usual[next++];
        free(name);
    }
    free(usual);
    list_free(&unnamed);
    return runs;
}
