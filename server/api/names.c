#include "api/names.h"

#include <ctype.h>

enum { SUGGESTIONS = 3, MAX_COMPARED = 128 };

typedef struct {
    const char *name;
    size_t distance;
} candidate;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Levenshtein's, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, MAX_COMPARED), b_length = strnlen(b, MAX_COMPARED);
    size_t row[MAX_COMPARED + 1];

    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            size_t changed = diagonal + (tolower((uint8_t)a[i]) != tolower((uint8_t)b[j]));
            diagonal = row[j + 1];
            row[j + 1] = smaller(changed, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[b_length];
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    return a->distance != b->distance ? COMPARE(a->distance, b->distance)
                                      : strcmp(a->name, b->name);
}

void names_suggest(buffer *out, const char *wanted, const string_list *candidates) {
    LIST(candidate) ranked = {0};

    /* Someone who asks for "loss" means "train/loss" sooner than "lr". */
    for (size_t i = 0; i < candidates->count; i++) {
        const char *name = candidates->items[i];
        size_t penalty = strcasestr(name, wanted) ? 0 : MAX_COMPARED;
        *list_add(&ranked) = (candidate){name, edit_distance(wanted, name) + penalty};
    }
    list_sort(&ranked, compare_candidates);

    const char *opening = ranked.count == 1 ? "; the nearest is " : "; the nearest are ";
    for (size_t i = 0; i < smaller(ranked.count, SUGGESTIONS); i++)
        buffer_printf(out, "%s\"%s\"", i ? ", " : opening, ranked.items[i].name);
    list_free(&ranked);
}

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
        names_suggest(problem, missing, &texts);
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
                      sample_kind_name(other_kind->kind));
    else
        buffer_printf(problem, "no tag is named \"%s\"%s", missing,
                      name_filter_is_empty(&which->runs) ? "" : " in the chosen runs");
    names_suggest(problem, missing, &usable);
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
