#include "base/spelling.h"

#include <ctype.h>

#include "base/text.h"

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

void spelling_suggest(buffer *out, const char *wanted, const string_list *candidates) {
    LIST(candidate) ranked = {0};

    /* Someone who asks for "loss" means "train/loss" sooner than "lr". */
    for (size_t i = 0; i < candidates->count; i++) {
        const char *name = candidates->items[i];
        size_t penalty = text_find_ignoring_case(name, wanted) ? 0 : MAX_COMPARED;
        *list_add(&ranked) = (candidate){name, edit_distance(wanted, name) + penalty};
    }
    list_sort(&ranked, compare_candidates);

    const char *opening = ranked.count == 1 ? "; the nearest is " : "; the nearest are ";
    for (size_t i = 0; i < smaller(ranked.count, SUGGESTIONS); i++)
        buffer_printf(out, "%s\"%s\"", i ? ", " : opening, ranked.items[i].name);
    list_free(&ranked);
}
