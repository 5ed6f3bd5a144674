#include "health/finding.h"

/* Only non-finite points know their place in the file. Among findings of one time, they come first.
 * Damage is dated by the event before it, so it comes last.
 */
static int compare_findings(const void *left, const void *right) {
    const finding *a = left, *b = right;
    int order = COMPARE(time_key(a->time), time_key(b->time));

    if (!order)
        order = COMPARE(a->kind, b->kind);
    if (!order && a->file && b->file)
        order = strcmp(a->file->text, b->file->text);
    if (!order)
        order = COMPARE(a->order, b->order);
    return order || !a->tag ? order : strcmp(a->tag->text, b->tag->text);
}

void findings_sort_by_time(finding_list *findings) {
    list_sort(findings, compare_findings);
}

static void finding_free(finding *unwanted) {
    for (size_t i = 0; i < unwanted->before.count; i++) {
        evidence *each = &unwanted->before.items[i];
        label_release(each->run);
        label_release(each->tag);
        free(each->message);
    }
    list_free(&unwanted->before);
    label_release(unwanted->tag);
    label_release(unwanted->file);
    free(unwanted->message);
}

void findings_free(finding_list *findings) {
    for (size_t i = 0; i < findings->count; i++)
        finding_free(&findings->items[i]);
    list_free(findings);
}
