/* A request's parameters, checked and typed. */
#ifndef API_QUERY_H
#define API_QUERY_H

#include "api/api.h"
#include "query/filter.h"

/* The groups of parameters that a route can take. */
enum {
    TAKES_PARTIAL = 1 << 0,
    TAKES_NAMES = 1 << 1,  /* run, tag */
    TAKES_LIST = 1 << 2,   /* run_glob, tag_glob, limit, offset */
    TAKES_POINTS = 1 << 3, /* x, from, to, last, split, superseded */
    TAKES_CURVES = 1 << 4, /* buckets, smooth, format, neighbours */
    TAKES_STEPS = 1 << 5,
    TAKES_BINS = 1 << 6, /* bins, low, high */
    TAKES_FAIL = 1 << 7,
    TAKES_ID = 1 << 8,

    /* TensorBoard's rules: any other parameter is ignored, and so is a repeated one. */
    TAKES_ANYTHING = 1 << 9,
    TAKES_ONE_SERIES = 1 << 10, /* with that: run and tag, which it needs, and format */

    TAKES_TOP = 1 << 11, /* top, since */
};

typedef enum { FORMAT_JSON, FORMAT_CSV, FORMAT_BINARY } point_format;

/* How to present the points of each series. A count of 0 means that it was not asked for. */
typedef struct {
    point_filter filter;
    size_t last, buckets, steps, bins;
    bool has_last, split, neighbours;
    point_format format;
    double smoothing;
    double low, high; /* NaN if not given */
} point_options;

/* Borrows its strings from the request. */
typedef struct {
    selection which;
    point_options points;
    bool partial, fail;
    const char *id;
    tag_limits tags;
    bool has_since;
} query;

/* Returns false, with a message that names the parameter in `problem`. Free the query either way.
 */
bool query_parse(query *parsed, const request *asked, unsigned takes, buffer *problem);
void query_free(query *parsed);

#endif
