/* Request in, reply out, with no transport in between. docs/api.md describes the routes. */
#ifndef API_API_H
#define API_API_H

#include "alerts/feed.h"
#include "api/reply.h"
#include "api/request.h"
#include "health/verdict_cache.h"

/* What the routes answer from. All borrowed, and used from many threads at once. */
typedef struct {
    store *data;
    verdict_cache *verdicts;
    const health_options *judging;
    alert_feed *alerts;
    const string_list *logdirs;
    const char *title; /* as --window_title gave it, or NULL */

    /* Set if the logs were loaded once, for a single request. */
    bool is_loaded_once;
    uint64_t fingerprint; /* stands in for the revision then */
} api;

/* Whether the answer depends on the logs. If so, `needed` has the runs and tags that it is about,
 * borrowed from the request. Free the selection either way.
 */
bool api_needs_logs(const request *asked, selection *needed);

/* What it takes to make a reply. A server limits each kind on its own. */
typedef enum {
    WORK_SLIGHT,
    WORK_RUNS,     /* a view of runs, with their verdicts */
    WORK_SERIES,   /* a view of series or tags */
    WORK_CONTENTS, /* that, and each piece may read an event back from a log */
    WORK_COUNT
} api_work;

/* Waits for the first load if api_answer would, and says what is then left to do. */
api_work api_await(const api *from, const request *asked);

/* Blocks while the first load runs, unless the route or the request says not to. Unless the reply
 * is live, its body has its first piece, and has not failed.
 */
reply api_answer(const api *from, const request *asked);

#endif
