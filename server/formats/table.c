#include "formats/table.h"

#include "base/path.h"
#include "formats/tfevents/tfevents.h"

static const format *const FORMATS[] = {
    &tfevents_format,
    NULL,
};

const format *format_of_file(const char *path) {
    const char *name = path_last_name(path);

    for (size_t i = 0; FORMATS[i] && name[0] != '.'; i++) {
        if (FORMATS[i]->claims(name))
            return FORMATS[i];
    }
    return NULL;
}

const format *format_for_reading(const char *path) {
    const format *claiming = format_of_file(path);
    return claiming ? claiming : FORMATS[0];
}
