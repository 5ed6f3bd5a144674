/* A distribution as buckets, however it was logged. */
#ifndef SAMPLE_HISTOGRAM_H
#define SAMPLE_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t bins;
    double *edges;       /* bins + 1 of them; owned */
    double *counts;      /* shares the allocation of `edges`, as does the next */
    double *right_edges; /* as logged: beside a NaN, a bucket need not end where the next starts */
    double min, max;     /* as the writer gave them, so perhaps not finite */
    bool has_no_range;   /* it is known to hold no finite value, so min and max mean nothing */
    /* The outer edges as bucket limits, for when min and max say nothing of the finite values. */
    double lowest_limit, highest_limit;
} histogram;

/* Makes empty buckets, each ending where the next starts. Returns false if memory runs out. */
bool histogram_allocate(histogram *built, size_t bins, double min, double max);

/* Lets `right_edges` be set apart from `edges`. */
void histogram_part_right_edges(histogram *built);

void histogram_set_equal_edges(histogram *built, double low, double high);

/* Widens a range, whose ends may be NaN, to the finite edges. It may change the outer ones. */
void histogram_widen_range(histogram *built, double *low, double *high);

/* Replaces the buckets by `bins` equal ones, sharing each count out by overlap. The total stays. */
bool histogram_rebin(histogram *changed, double low, double high, size_t bins);

void histogram_free(histogram *built);

#endif
