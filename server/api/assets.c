#include "api/assets.h"

const asset *asset_find(const char *name) {
    for (const asset *each = assets; each->name; each++) {
        if (strcmp(each->name, name) == 0)
            return each;
    }
    return NULL;
}
