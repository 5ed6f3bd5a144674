/* The kinds of series. All that the program knows of one is its row in the table of kind.c. */
#ifndef SAMPLE_KIND_H
#define SAMPLE_KIND_H

#include <stdbool.h>

typedef enum {
    KIND_SCALAR,
    KIND_HISTOGRAM,
    KIND_TENSOR,
    KIND_TEXT,
    KIND_IMAGE,
    KIND_AUDIO,
    KIND_PR_CURVE,
    KIND_LAYOUT,
    KIND_OTHER,
    KIND_COUNT,
    KIND_UNKNOWN = KIND_COUNT
} sample_kind;

/* A set of kinds. */
#define KIND_BIT(kind) (1U << (kind))
#define ALL_KINDS (KIND_BIT(KIND_COUNT) - 1)

typedef struct {
    const char *name;
    const char *route; /* that lists its points, or NULL; kinds may share one */

    /* How much of the route's kinds an export may hold: points of scalars, and otherwise bytes. It
     * stands in the first row that has the route.
     */
    double export_budget;

    bool is_numeric; /* its points may be or hold non-finite numbers */
    bool has_files;  /* its route lists URLs, from which the bytes are fetched one by one */
    bool sizes_vary; /* a few of a series' points say little of the size of the others */
} kind_traits;

const kind_traits *kind_traits_of(sample_kind kind);

static inline const char *kind_name(sample_kind kind) {
    return kind_traits_of(kind)->name;
}

/* The store keeps a scalar whole. Of any other point it keeps a payload, which says where in the
 * log the contents lie.
 */
static inline bool kind_has_payload(sample_kind kind) {
    return kind != KIND_SCALAR;
}

/* The first kind that has the same route. */
sample_kind kind_first_of_route(sample_kind kind);

/* These return sets of kinds. */
unsigned kinds_of_route(const char *route);
unsigned kinds_with_numbers(void);

#endif
