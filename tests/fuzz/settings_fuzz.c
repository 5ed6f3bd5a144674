/* The input is taken as a file of settings, and also as the value of one. */
#include "base/text.h"
#include "formats/text/settings.h"
#include "support.h"

/* Cleaning spells a byte in at most four. */
enum { MAX_GROWTH = 4 };

static void check(const hparam *entry) {
    require(strlen(entry->name) <= (size_t)MAX_GROWTH * MAX_SETTING_NAME_BYTES);
    require((entry->type == HPARAM_TEXT) == (entry->text != NULL));
    require(!entry->text || strlen(entry->text) <= MAX_GROWTH * (MAX_SETTING_VALUE_BYTES + 1UL));
    require(!entry->text || strstr(entry->text, TEXT_NUL) || text_is_utf8(span_of(entry->text)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hparam_list found = {0};

    settings_read((span){data, size}, &found);
    hparams_set(&found, settings_from_text("whole", (span){data, size}));
    for (size_t i = 0; i < found.count; i++)
        check(&found.items[i]);
    hparams_free(&found);
    return 0;
}
