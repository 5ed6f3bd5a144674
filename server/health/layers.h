/* Which layer of a network a series is about, and the order of the layers. Writers go through a
 * network's outputs and weights from its input on, so layers stand as those were first logged.
 */
#ifndef HEALTH_LAYERS_H
#define HEALTH_LAYERS_H

#include "query/scan.h"

struct trial_series;

typedef enum {
    LAYER_ACTIVATIONS,
    LAYER_WEIGHTS,
    LAYER_GRADIENTS,
    LAYER_GRAD_NORM,
    LAYER_UPDATE_RATIO,
    LAYER_DEAD_UNITS
} layer_part;

enum { LAYER_RECENT = 3 };

typedef struct {
    const struct trial_series *series;
    layer_part part;
    char *layer;  /* its name; owned */
    size_t place; /* the same for all series of one layer */
    double depth; /* of the layer: 0 at the input, and 1 at the output */
    bool is_bias;

    located_point first;
    located_point recent[LAYER_RECENT]; /* the newest first */
    size_t recent_count;
} layer_series;

typedef LIST(layer_series) layer_series_list;

/* Returns false if the series is about no layer. */
bool layer_part_of(const struct trial_series *each, layer_part *part);

/* Those of the series that are about a layer: by run, and then layer by layer. */
layer_series_list layers_find(scan *walk, const struct trial_series *series, size_t count);
void layers_free(layer_series_list *layers);

/* A histogram's spread, or a scalar's magnitude. NaN if it is not known. */
double layer_size(const layer_series *each, const located_point *at);

const char *layer_part_name(layer_part part);

#endif
