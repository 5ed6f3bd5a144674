#include "alerts/departed.h"

#include <string.h>

#include "base/path.h"

enum { REMEMBERED = 8192 };

static const double MAX_ABSENCE_S = 5;

static void forget(departed_list *gone, size_t index) {
    label_release(gone->items[index].name);
    list_remove(gone, index);
}

void departed_add(departed_list *gone, label *name, const run_alerts *said, double now_s) {
    if (!time_is_known(said->events.times.last))
        return;

    if (gone->count == REMEMBERED)
        forget(gone, 0);
    *list_add(gone) = (departed_run){label_retain(name), *said, now_s};
}

/* One date is enough, since files come one by one and may have grown. The name settles a tie. */
static int likeness(const departed_run *each, const run_view *view, double now_s) {
    const timeline *times = &each->said.events.times;
    int dates =
        (times->first > 0 && times->first == view->times.first) + (times->last == view->times.last);
    if (!dates)
        return times->first == 0 && now_s - each->left_s <= MAX_ABSENCE_S &&
               strcmp(each->name->text, view->name->text) == 0;

    return 2 * dates +
           (strcmp(path_last_name(each->name->text), path_last_name(view->name->text)) == 0);
}

bool departed_take(departed_list *gone, const run_view *view, run_alerts *said, double now_s) {
    size_t best = 0;
    int best_likeness = 0;

    for (size_t i = 0; i < gone->count; i++) {
        int own = likeness(&gone->items[i], view, now_s);
        best = own > best_likeness ? i : best;
        best_likeness = own > best_likeness ? own : best_likeness;
    }
    if (!best_likeness)
        return false;

    *said = gone->items[best].said;
    forget(gone, best);
    return true;
}

void departed_free(departed_list *gone) {
    for (size_t i = 0; i < gone->count; i++)
        label_release(gone->items[i].name);
    list_free(gone);
}
