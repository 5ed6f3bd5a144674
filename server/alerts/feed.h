/* The latest alerts, for the event streams to pass on. Thread-safe; its lock is taken alone. */
#ifndef ALERTS_FEED_H
#define ALERTS_FEED_H

#include "store/store.h"

typedef struct alert_feed alert_feed;

/* Borrows the store, whose waiters it wakes. */
alert_feed *alert_feed_new(store *data);
void alert_feed_free(alert_feed *feed); /* accepts NULL */

/* Copies the line. */
void alert_feed_add(alert_feed *feed, const char *line);

/* The position after the newest alert. */
uint64_t alert_feed_end(alert_feed *feed);

/* The alerts from `*position` on, of which it remembers a few thousand. Moves that past them. */
label_list alert_feed_read(alert_feed *feed, uint64_t *position);

#endif
