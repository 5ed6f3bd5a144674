/* The handlers that api.c dispatches to. Each gets a valid query whose exact names exist. */
#ifndef API_ROUTES_H
#define API_ROUTES_H

#include "api/query.h"

typedef reply route_handler(const api *from, const query *asked);

route_handler route_status, route_tags, route_openapi; /* overview.c */
route_handler route_runs, route_health;                /* runs.c */
route_handler route_layers;
route_handler route_console;
route_handler route_series;
route_handler route_steps;
route_handler route_scalars;
route_handler route_histograms;
route_handler route_texts;
route_handler route_images, route_image; /* images.c */
route_handler route_audio, route_clip;   /* audio.c */
route_handler route_pr_curves;
route_handler route_layouts;
route_handler route_nonfinite;
route_handler route_events;
route_handler route_metrics;

route_handler route_data_runs, route_data_tags, route_data_plugins; /* tensorboard.c */
route_handler route_data_logdir, route_data_environment;
route_handler route_data_scalars, route_data_histograms; /* tensorboard_points.c */

#endif
