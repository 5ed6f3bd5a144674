#include "sample/kind.h"

#include <string.h>

static const kind_traits KINDS[KIND_COUNT] = {
    [KIND_SCALAR] = {"scalar", "/api/scalars", .export_budget = 1e6, .is_numeric = true},
    [KIND_HISTOGRAM] = {"histogram", "/api/histograms", .export_budget = 32e6, .is_numeric = true},
    [KIND_TENSOR] = {"tensor", "/api/histograms", .is_numeric = true},
    [KIND_TEXT] = {"text", "/api/texts", .export_budget = 8e6, .sizes_vary = true},
    [KIND_IMAGE] = {"image", "/api/images", .export_budget = 16e6, .has_files = true},
    [KIND_AUDIO] = {"audio", "/api/audio", .export_budget = 16e6, .has_files = true},
    [KIND_PR_CURVE] = {"pr_curve", "/api/pr_curves", .export_budget = 8e6},
    [KIND_LAYOUT] = {"layout", "/api/layouts", .export_budget = 1e6},
    [KIND_OTHER] = {"other", .route = NULL},
};

const kind_traits *kind_traits_of(sample_kind kind) {
    return &KINDS[kind];
}

static bool has_route(sample_kind kind, const char *route) {
    return route && KINDS[kind].route && strcmp(KINDS[kind].route, route) == 0;
}

sample_kind kind_first_of_route(sample_kind kind) {
    sample_kind first = 0;

    while (first < kind && !has_route(first, KINDS[kind].route))
        first++;
    return first;
}

unsigned kinds_of_route(const char *route) {
    unsigned kinds = 0;

    for (sample_kind kind = 0; kind < KIND_COUNT; kind++)
        kinds |= has_route(kind, route) ? KIND_BIT(kind) : 0;
    return kinds;
}

unsigned kinds_with_numbers(void) {
    unsigned kinds = 0;

    for (sample_kind kind = 0; kind < KIND_COUNT; kind++)
        kinds |= KINDS[kind].is_numeric ? KIND_BIT(kind) : 0;
    return kinds;
}
