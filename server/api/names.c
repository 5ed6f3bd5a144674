#include "api/names.h"

#include "base/spelling.h"

/* Both lists are sorted. */
static const char *first_missing(const string_list *wanted, const string_list *present) {
    size_t at = 0;

    for (size_t i = 0; i < wanted->count; i++) {
        while (at < present->count && strcmp(present->items[at], wanted->items[i]) < 0)
            at++;
        if (at == present->count || strcmp(present->items[at], wanted->items[i]) != 0)
            return wanted->items[i];
    }
    return NULL;
}

static string_list texts_of_labels(const label_list *labels) {
    string_list texts = {0};

    for (size_t i = 0; i < labels->count; i++)
        *list_add(&texts) = labels->items[i]->text;
    return texts;
}

static string_list texts_of_tags(const tag_view_list *tags) {
    string_list texts = {0};

    for (size_t i = 0; i < tags->count; i++) {
        const char *tag = tags->items[i].tag->text;
        if (!texts.count || strcmp(texts.items[texts.count - 1], tag) != 0)
            *list_add(&texts) = tag;
    }
    return texts;
}

static bool check_runs(store *data, const string_list *wanted, buffer *problem) {
    label_list runs = view_run_names(data, &(name_filter){.names = *wanted});
    string_list texts = texts_of_labels(&runs);
    const char *missing = first_missing(wanted, &texts);

    if (missing) {
        labels_free(&runs);
        list_free(&texts);
        runs = view_run_names(data, &(name_filter){0});
        texts = texts_of_labels(&runs);
        buffer_printf(problem, "no run is named \"%s\"", missing);
        spelling_suggest(problem, missing, &texts);
    }
    labels_free(&runs);
    list_free(&texts);
    return !missing;
}

static void explain_missing_tag(store *data, const selection *which, const char *missing,
                                buffer *problem) {
    selection any_tag = {.runs = which->runs, .kinds = ALL_KINDS, .limit = SIZE_MAX};
    tag_view_list tags = view_tags(data, &any_tag);
    string_list usable = {0};
    const tag_view *other_kind = NULL;

    for (size_t i = 0; i < tags.count; i++) {
        if (which->kinds & KIND_BIT(tags.items[i].kind))
            *list_add(&usable) = tags.items[i].tag->text;
        else if (strcmp(tags.items[i].tag->text, missing) == 0)
            other_kind = &tags.items[i];
    }

    if (other_kind)
        buffer_printf(problem, "tag \"%s\" is of kind %s, which this route does not serve", missing,
                      kind_name(other_kind->kind));
    else
        buffer_printf(problem, "no tag is named \"%s\"%s", missing,
                      name_filter_is_empty(&which->runs) ? "" : " in the chosen runs");
    spelling_suggest(problem, missing, &usable);
    list_free(&usable);
    tag_views_free(&tags);
}

static bool check_tags(store *data, const selection *which, buffer *problem) {
    selection exact = {.runs = which->runs,
                       .tags.names = which->tags.names,
                       .kinds = which->kinds,
                       .limit = SIZE_MAX};
    tag_view_list tags = view_tags(data, &exact);
    string_list texts = texts_of_tags(&tags);
    const char *missing = first_missing(&which->tags.names, &texts);

    if (missing)
        explain_missing_tag(data, which, missing, problem);
    list_free(&texts);
    tag_views_free(&tags);
    return !missing;
}

bool names_check(store *data, const selection *which, buffer *problem) {
    return (!which->runs.names.count || check_runs(data, &which->runs.names, problem)) &&
           (!which->tags.names.count || check_tags(data, which, problem));
}
