#include "alerts/feed.h"

#include <pthread.h>

#include "base/memory.h"

enum { REMEMBERED = 8192 };

struct alert_feed {
    store *data;
    pthread_mutex_t lock;
    uint64_t count;
    label *lines[REMEMBERED]; /* a ring */
};

alert_feed *alert_feed_new(store *data) {
    alert_feed *feed = must_zalloc(1, sizeof *feed);

    feed->data = data;
    pthread_mutex_init(&feed->lock, NULL);
    return feed;
}

void alert_feed_free(alert_feed *feed) {
    if (!feed)
        return;

    for (size_t i = 0; i < REMEMBERED && i < feed->count; i++)
        label_release(feed->lines[i]);
    pthread_mutex_destroy(&feed->lock);
    free(feed);
}

void alert_feed_add(alert_feed *feed, const char *line) {
    pthread_mutex_lock(&feed->lock);
    label **slot = &feed->lines[feed->count++ % REMEMBERED];
    label_release(*slot);
    *slot = label_new(line);
    pthread_mutex_unlock(&feed->lock);

    store_wake_waiters(feed->data);
}

uint64_t alert_feed_end(alert_feed *feed) {
    pthread_mutex_lock(&feed->lock);
    uint64_t end = feed->count;
    pthread_mutex_unlock(&feed->lock);
    return end;
}

label_list alert_feed_read(alert_feed *feed, uint64_t *position) {
    label_list lines = {0};

    pthread_mutex_lock(&feed->lock);
    if (feed->count - *position > REMEMBERED)
        *position = feed->count - REMEMBERED;
    for (; *position < feed->count; ++*position)
        *list_add(&lines) = label_retain(feed->lines[*position % REMEMBERED]);
    pthread_mutex_unlock(&feed->lock);
    return lines;
}
