/* How a training asks for its scalars to be put on charts. Everything here is borrowed. */
#ifndef SAMPLE_CHART_LAYOUT_H
#define SAMPLE_CHART_LAYOUT_H

#include "base/bytes.h"

/* The tags of a line, and of the two edges of a band around it. */
typedef struct {
    span value, lower, upper;
} chart_margin;

typedef struct {
    span title;
    const span *patterns; /* regular expressions on tags */
    size_t pattern_count;
    const chart_margin *margins;
    size_t margin_count;
} custom_chart;

typedef struct {
    span title;
    bool is_closed;
    const custom_chart *charts;
    size_t chart_count;
} chart_category;

typedef struct {
    const chart_category *categories;
    size_t category_count;
} chart_layout;

#endif
