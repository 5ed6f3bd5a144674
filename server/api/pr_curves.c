/* /api/pr_curves: precision-recall curves. */
#include "api/gallery.h"
#include "api/routes.h"

static const char *const ROW_NAMES[PR_ROW_COUNT] = {
    [PR_TRUE_POSITIVES] = "true_positives", [PR_FALSE_POSITIVES] = "false_positives",
    [PR_TRUE_NEGATIVES] = "true_negatives", [PR_FALSE_NEGATIVES] = "false_negatives",
    [PR_PRECISION] = "precision",           [PR_RECALL] = "recall",
};

static void add_curve(gallery *self, json *to, contents *read) {
    const pr_curve *logged = &read->curve;
    size_t count = logged->threshold_count;

    gallery_open_item(self, to);
    json_open_array(to, "thresholds");
    for (size_t i = 0; i < count; i++)
        json_add_number(to, NULL, number_from_double(i ? (double)i / (double)(count - 1) : 0));
    json_close_array(to);

    for (size_t row = 0; row < PR_ROW_COUNT; row++) {
        json_open_array(to, ROW_NAMES[row]);
        for (size_t i = 0; i < count; i++)
            json_add_number(to, NULL, logged->rows[row * count + i]);
        json_close_array(to);
    }
    json_close_object(to);
}

static bool write_curves(listing *list, json *to) {
    gallery *self = (gallery *)list;
    if (!gallery_next(self, to, "pr_curves"))
        return false;

    gallery_write(self, to, add_curve);
    return true;
}

reply route_pr_curves(const api *from, const query *asked) {
    static const listing_layout layout = {sizeof(gallery), write_curves, gallery_cleanup, false};
    return listing_answer(&layout, from, asked);
}
