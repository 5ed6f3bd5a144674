#include "tail/refusal.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

struct refusal {
    source *stand_in;
    char *reason;
};

static source *stand_in_new(const tail_context *context, const char *path, const char *reason) {
    source *stand_in = source_new(context->data, path);
    notice said = {.kind = NOTICE_UNREADABLE, .file = text_clean(span_of(path))};
    file_facts facts = {0};
    batch nothing = {0};

    said.message = must_format("%s %s", said.file, reason);
    if (!context->options->is_silent)
        log_message("%s", said.message);
    *list_add(&facts.notices) = said;
    store_commit(context->data, stand_in, &nothing, &facts);
    facts_free(&facts);
    return stand_in;
}

void refusal_show(refusal **shown, const tail_context *context, const char *path,
                  const char *run_name, char *reason) {
    if (context->surveyed)
        context->surveyed->fingerprint =
            hash_bytes(hash_bytes(context->surveyed->fingerprint, span_of(path)), span_of(reason));
    if (context->surveyed || (*shown && strcmp((*shown)->reason, reason) == 0)) {
        free(reason);
        return;
    }

    if (!*shown)
        *shown = must_zalloc(1, sizeof **shown);
    source *stand_in = stand_in_new(context, path, reason);
    store_attach(context->data, stand_in, run_name, (*shown)->stand_in);
    free((*shown)->reason);
    **shown = (refusal){stand_in, reason};
}

void refusal_withdraw(refusal **shown, const tail_context *context) {
    if (!*shown)
        return;

    store_remove(context->data, (*shown)->stand_in);
    free((*shown)->reason);
    free(*shown);
    *shown = NULL;
}
