#include "load/tags.h"

#include "base/memory.h"
#include "base/text.h"

static tag_state *add_tag(tag_table *tags, const char *name) {
    tag_state *tag = must_zalloc(1, sizeof *tag);

    tag->first_track.name = label_new(name);
    tag->has_nul = strstr(name, TEXT_NUL) != NULL;
    tag->declared = KIND_UNKNOWN;
    map_put(&tags->by_name, span_of(tag->first_track.name->text), tag);
    return tag;
}

tag_state *tags_find(tag_table *tags, span bytes, bool may_add) {
    tag_state *tag = map_get(&tags->by_name, bytes);
    if (tag && !tag->has_nul)
        return tag;

    char *name = text_clean(bytes);
    tag = map_get(&tags->by_name, span_of(name));
    if (!tag && may_add)
        tag = add_tag(tags, name);
    free(name);
    return tag;
}

tag_state *tags_named(tag_table *tags, const char *name) {
    tag_state *tag = map_get(&tags->by_name, span_of(name));
    return tag ? tag : add_tag(tags, name);
}

void tags_free(tag_table *tags) {
    size_t position = 0;

    for (tag_state *tag; (tag = map_next(&tags->by_name, &position));) {
        for (track *extra = tag->first_track.other_kind, *next; extra; extra = next) {
            next = extra->other_kind;
            free(extra);
        }
        label_release(tag->first_track.name);
        free(tag->detail);
        free(tag);
    }
    map_free(&tags->by_name);
}

track *tag_track(tag_state *tag, sample_kind kind) {
    track *found = &tag->first_track;

    while (found->part && found->kind != kind) {
        if (!found->other_kind) {
            found->other_kind = must_zalloc(1, sizeof *found);
            found->other_kind->name = found->name;
        }
        found = found->other_kind;
    }
    return found;
}
