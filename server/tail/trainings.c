#include "tail/trainings.h"

#include <strings.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"

/* A copy may be rounded: to four decimals in a file, and on a console to three digits or two
 * decimals. */
static const double FILE_ROUNDING = 5.1e-5, CONSOLE_ROUNDING = 5.1e-3;

static const double FAR_FACTOR = 3;

/* MMEngine writes a twin of it, named after the time. */
static const char HAS_A_TWIN[] = "scalars.json";

size_t stem_size(const char *file_name) {
    const char *dot = strrchr(file_name, '.');
    return dot && dot > file_name ? (size_t)(dot - file_name) : strlen(file_name);
}

static const char *name_of(const text_log *log) {
    return path_last_name(log->path);
}

static uint64_t size_of(const text_log *log) {
    return log->file->seen.last.size;
}

static const opening *opening_of(const text_log *log) {
    return &log->file->as_log->first;
}

static bool has_a_twin(const text_log *log) {
    return strcmp(name_of(log), HAS_A_TWIN) == 0;
}

/* Each checkpoint repeats all the history before it, so the longest document has the most. */
static int compare_preference(const void *left, const void *right) {
    const text_log *a = left, *b = right;
    int order = COMPARE(syntax_of(a), syntax_of(b));

    if (!order && syntax_of(a) == SYNTAX_JSON_DOCUMENT)
        order = COMPARE(size_of(b), size_of(a));
    if (!order)
        order = COMPARE(has_a_twin(b), has_a_twin(a));
    return order ? order : strcmp(a->path, b->path);
}

static bool openings_agree(const text_log *a, const text_log *b, size_t most, double rounding) {
    const opening *first = opening_of(a), *second = opening_of(b);
    size_t count = first->count < second->count ? first->count : second->count;

    for (size_t i = 0; i < count && i < most; i++) {
        double x = first->values[i], y = second->values[i];
        if (x != y && !(isnan(x) && isnan(y)) && !(fabs(x - y) <= rounding * fmax(fabs(x), 1)))
            return false;
    }
    return count > 0;
}

/* Whether they log the same thing at the same steps, so that their values could be compared. */
static bool are_comparable(const text_log *a, const text_log *b) {
    const opening *first = opening_of(a), *second = opening_of(b);

    return a->file->as_log->shape.lead_column == b->file->as_log->shape.lead_column &&
           first->count > 1 && second->count > 1 &&
           first->steps[1] - first->steps[0] == second->steps[1] - second->steps[0];
}

static bool differ_only_in_digits(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* A console that is named after something else, and starts at quite another loss, is not this
 * file's. */
static bool may_be_console_of(const text_log *console, const text_log *file) {
    static const char *const USUAL_NAMES[] = {"log", "train", "slurm", "std",    "nohup",
                                              "out", "run",   "job",   "console"};
    const opening *own = opening_of(console), *other = opening_of(file);
    double ratio = own->count && other->count ? own->values[0] / other->values[0] : 1;
    bool is_usual = strncmp(name_of(console), name_of(file), stem_size(name_of(file))) == 0;

    for (size_t i = 0; i < COUNT_OF(USUAL_NAMES); i++)
        is_usual |= strncasecmp(name_of(console), USUAL_NAMES[i], strlen(USUAL_NAMES[i])) == 0;
    return !are_comparable(console, file) &&
           (is_usual || (ratio < FAR_FACTOR && ratio > 1 / FAR_FACTOR));
}

/* Two trainings with one seed begin alike, so logs of one syntax need more than that. */
static bool is_copy(const text_log *copy, const text_log *original) {
    bool is_alike = syntax_of(copy) == syntax_of(original);

    if (is_alike && syntax_of(copy) == SYNTAX_MLFLOW)
        return true;
    if (is_alike && !openings_agree(copy, original, 1, 0))
        return false;
    if (is_alike && strstr(name_of(copy), "rank") &&
        differ_only_in_digits(name_of(copy), name_of(original)))
        return openings_agree(copy, original, OPENING_POINTS, 0);
    if (is_alike && size_of(copy) == size_of(original) &&
        openings_agree(copy, original, OPENING_POINTS, 0))
        return identity_equal(copy->file->seen.last.id, original->file->seen.last.id) ||
               has_a_twin(original) || strcmp(name_of(copy), name_of(original)) == 0;
    if (copy->is_asked_for)
        return false;
    if (!is_alike)
        return openings_agree(copy, original, OPENING_POINTS,
                              syntax_of(copy) == SYNTAX_CONSOLE ? CONSOLE_ROUNDING : FILE_ROUNDING);

    /* After a resume, checkpoints differ in all but their beginning. */
    if (strcmp(name_of(copy), name_of(original)) == 0)
        return true;
    return has_a_twin(original) && openings_agree(copy, original, OPENING_POINTS, 0);
}

/* A console may print other figures than the file has. Beside one file, it is taken for its own. */
static size_t find_original(const text_log *logs, const size_t *originals, size_t index) {
    const text_log *log = &logs[index];
    size_t files = 0, file = 0;

    for (size_t i = 0; i < index; i++) {
        if (originals[i] != i)
            continue;
        if (is_copy(log, &logs[i]))
            return i;

        file = syntax_of(&logs[i]) == SYNTAX_CONSOLE ? file : i;
        files += syntax_of(&logs[i]) != SYNTAX_CONSOLE;
    }

    bool is_beside = syntax_of(log) == SYNTAX_CONSOLE && files == 1 && !log->is_asked_for;
    return is_beside && may_be_console_of(log, &logs[file]) ? file : index;
}

/* Its path below its home, so that two checkpoints of different trainings have different names. */
static span own_name(const text_log *log, bool with_extension) {
    size_t home_size = log->home ? strlen(log->home->path) : 0;
    const char *name = name_of(log), *below = name;

    if (log->home && strncmp(log->path, log->home->path, home_size) == 0)
        below = log->path + home_size + (log->path[home_size] == '/');
    below = log->home && strcmp(log->home->path, ".") == 0 ? log->path : below;
    return (span){(const uint8_t *)below,
                  (size_t)(name - below) + (with_extension ? strlen(name) : stem_size(name))};
}

static bool is_folder_in_home(const text_log *log, span name) {
    char *wanted = must_format("%.*s", (int)name.size, (const char *)name.data);
    const tracked *item = log->home ? folder_find(log->home, wanted) : NULL;

    free(wanted);
    return item && item->is_folder;
}

static void name_runs(text_log *logs, const size_t *originals, size_t count) {
    map stems = {0}, doubled = {0};
    size_t trainings = 0;

    for (size_t i = 0; i < count; i++) {
        span stem = own_name(&logs[i], false);
        if (originals[i] == i)
            map_put(map_get(&stems, stem) ? &doubled : &stems, stem, &logs[i]);
        trainings += originals[i] == i;
    }
    for (size_t i = 0; i < count; i++) {
        const text_log *original = &logs[originals[i]];
        span stem = own_name(original, false);
        char *own = text_clean(
            own_name(original, map_get(&doubled, stem) || is_folder_in_home(original, stem)));

        logs[i].run_name = trainings == 1 && !original->is_beside_events
                               ? must_strdup(original->home_run)
                               : path_join(original->home_run, own);
        logs[i].is_read = originals[i] == i || syntax_of(&logs[i]) == SYNTAX_MLFLOW;
        free(own);
    }
    map_free(&stems);
    map_free(&doubled);
}

static int compare_runs(const void *left, const void *right) {
    const text_log *a = left, *b = right;
    int order = strcmp(a->run_name, b->run_name);

    return order ? order : compare_preference(a, b);
}

void trainings_sort(text_log *logs, size_t count) {
    size_t *originals = must_zalloc(count, sizeof *originals);

    list_sort_items(logs, count, sizeof *logs, compare_preference);
    for (size_t i = 0; i < count; i++)
        originals[i] = find_original(logs, originals, i);
    name_runs(logs, originals, count);
    list_sort_items(logs, count, sizeof *logs, compare_runs);
    free(originals);
}
