#include "record/outputs.h"

#include <errno.h>

#include "base/log.h"
#include "base/memory.h"

typedef struct {
    char *subfolder;
    writer *out;
} output;

static bool stays_inside(const char *subfolder) {
    char *fenced = must_format("/%s/", subfolder);
    bool stays = subfolder[0] && subfolder[0] != '/' && !strstr(fenced, "/../");

    free(fenced);
    return stays;
}

writer *outputs_find(outputs *all, const char *subfolder, buffer *problem) {
    if (!subfolder)
        return all->main;

    output *found = map_get(&all->below, span_of(subfolder));
    if (found)
        return found->out;
    if (!stays_inside(subfolder)) {
        buffer_printf(problem, "\"%s\" is no path below the recorder's folder", subfolder);
        return NULL;
    }

    writer *out = writer_open_below(all->main, subfolder);
    if (!out) {
        buffer_printf(problem, "cannot write in \"%s\": %s", subfolder, strerror(errno));
        return NULL;
    }
    found = must_alloc(sizeof *found);
    *found = (output){must_strdup(subfolder), out};
    map_put(&all->below, span_of(found->subfolder), found);
    return out;
}

const writer *outputs_flush(outputs *all) {
    const writer *failed = writer_flush(all->main) ? NULL : all->main;
    int error = errno;
    size_t position = 0;

    for (output *each; (each = map_next(&all->below, &position));) {
        if (!writer_flush(each->out) && !failed) {
            failed = each->out;
            error = errno;
        }
    }
    errno = error;
    return failed;
}

size_t outputs_unflushed_bytes(const outputs *all) {
    size_t total = writer_unflushed_bytes(all->main), position = 0;

    for (output *each; (each = map_next(&all->below, &position));)
        total += writer_unflushed_bytes(each->out);
    return total;
}

bool outputs_close(outputs *all) {
    bool is_fine = true;
    size_t position = 0;

    for (output *each; (each = map_next(&all->below, &position));) {
        if (!writer_close(each->out)) {
            log_message("cannot finish the file in %s: %s", each->subfolder, strerror(errno));
            is_fine = false;
        }
        free(each->subfolder);
        free(each);
    }
    map_free(&all->below);
    return is_fine;
}
