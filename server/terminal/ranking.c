#include "terminal/ranking.h"

#include "os/terminal.h"

static int compare_reports(const void *left, const void *right) {
    const report *a = left, *b = right;
    const verdict *first = a->judged, *second = b->judged;
    int order = COMPARE(second->state == STATE_DIVERGED, first->state == STATE_DIVERGED);

    if (!order)
        order = COMPARE(second->is_active, first->is_active);
    if (!order)
        order = COMPARE(second->state, first->state);
    if (!order && !first->is_active)
        order = COMPARE(floor(b->view.times.last / 60), floor(a->view.times.last / 60));
    return order ? order : terminal_compare_names(a->view.name->text, b->view.name->text);
}

void ranking_sort(report_list *reports) {
    list_sort(reports, compare_reports);
}

void ranking_put_totals(screen *out, const report_list *reports) {
    size_t in_state[STATE_DIVERGED + 1] = {0}, active = 0;

    for (size_t i = 0; i < reports->count; i++) {
        in_state[reports->items[i].judged->state]++;
        active += reports->items[i].judged->is_active;
    }

    screen_printf(out, PLAIN, "%zu run%s: ", reports->count, reports->count == 1 ? "" : "s");
    screen_printf(out, in_state[STATE_DIVERGED] ? RED : PLAIN, "%zu diverged",
                  in_state[STATE_DIVERGED]);
    if (in_state[STATE_WARNING])
        screen_printf(out, PLAIN, ", %zu with warnings", in_state[STATE_WARNING]);
    screen_printf(out, PLAIN, "; %zu active, %zu quiet", active, reports->count - active);
    screen_end_paragraph(out, 0);
}

style ranking_style(const verdict *judged) {
    if (judged->state == STATE_OK)
        return judged->is_active ? GREEN : PLAIN;
    return judged->state == STATE_DIVERGED ? RED : YELLOW;
}

const char *ranking_name(const report *of, const char *dot_run) {
    return strcmp(of->view.name->text, ".") == 0 ? dot_run : of->view.name->text;
}
