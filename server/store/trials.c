#include "store/trials.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/path.h"
#include "store/series.h"
#include "store/settle.h"

/* A Trainer that logs its first loss later than this many intervals has begun from a checkpoint. */
static const double RESUMED_AFTER_STRIDES = 1.5;

enum { MIN_TIMESTAMP_DIGITS = 9 };

/* What is gathered of the runs directly below one folder. */
typedef struct {
    char *folder;
    bool has_train;
    const run *with_settings; /* the first that looks like the work of add_hparams */
    bool settings_differ;
    bool is_sweep; /* one has curves and settings of its own */
} family;

typedef struct {
    store *data;
    map families; /* by folder */
} census;

static bool is_root(const run *each) {
    return strcmp(path_last_name(each->name->text), ".") == 0;
}

/* With --logdir_spec, the run in the folder NAME is called "NAME/.". A job's record alone must not
 * change what the runs below it are taken for.
 */
static run *run_in_folder(const store *data, const char *folder) {
    char *as_root = must_format("%s/.", folder);
    run *found = store_find_run(data, folder);

    found = found ? found : store_find_run(data, as_root);
    free(as_root);
    return found && found->sources.count ? found : NULL;
}

static bool has_points(const run *each) {
    for (size_t i = 0; i < each->sources.count; i++) {
        if (each->sources.items[i]->segments.count)
            return true;
    }
    return false;
}

static const hparam_list *settings_of(const run *each) {
    static const hparam_list none = {0};

    for (size_t i = 0; i < each->sources.count; i++) {
        if (each->sources.items[i]->facts.hparams.count)
            return &each->sources.items[i]->facts.hparams;
    }
    return &none;
}

static bool has_curves(const run *each) {
    for (size_t i = 0; i < each->sources.count; i++) {
        if (each->sources.items[i]->has_many_steps)
            return true;
    }
    return false;
}

/* As in 1798172108.5878859, which is what add_hparams calls its folder unless told otherwise. */
static bool is_timestamp(const char *name) {
    size_t digits = strspn(name, "0123456789");
    return digits >= MIN_TIMESTAMP_DIGITS && name[digits] == '.' &&
           !name[digits + 1 + strspn(name + digits + 1, "0123456789")];
}

static bool holds_only_settings(const run *each) {
    return settings_of(each)->count && !has_curves(each);
}

static family *family_of(census *all, const run *each) {
    char *folder = path_parent(each->name->text);
    family *found = map_get(&all->families, span_of(folder));
    if (found) {
        free(folder);
        return found;
    }

    found = must_zalloc(1, sizeof *found);
    found->folder = folder;
    map_put(&all->families, span_of(folder), found);
    return found;
}

static void count_in(census *all, const run *each) {
    data_split split = split_of_folder(path_last_name(each->name->text));
    if (is_root(each) || !(split == SPLIT_TRAIN || settings_of(each)->count))
        return;

    family *kin = family_of(all, each);
    kin->has_train |= split == SPLIT_TRAIN;
    kin->is_sweep |= !split && has_curves(each);
    if (!holds_only_settings(each))
        return;
    if (!kin->with_settings)
        kin->with_settings = each;
    kin->settings_differ |= !hparams_equal(settings_of(kin->with_settings), settings_of(each));
}

/* add_scalars(TAG, {KEY: …}) makes a run with that one tag. PyTorch calls its folder TAG_KEY, with
 * underscores for slashes, and tensorboardX calls it TAG/KEY. Returns the run that made it, or
 * NULL.
 */
static run *maker_of_scalars(const store *data, const run *each, const char **key) {
    if (each->series.count != 1)
        return NULL;

    const char *name = each->name->text, *last = path_last_name(name);
    span tag = span_of(each->series.items[0]->tag->text);
    size_t same = 0, before_last = (size_t)(last - name);
    while (same < tag.size && last[same] == (tag.data[same] == '/' ? '_' : (char)tag.data[same]))
        same++;

    bool is_flat = same == tag.size && last[same] == '_';
    bool is_nested = before_last > tag.size && memcmp(last - 1 - tag.size, tag.data, tag.size) == 0;
    size_t start = is_flat ? before_last : before_last - 1 - tag.size;
    if (!is_flat && !(is_nested && (!start || name[start - 1] == '/')))
        return NULL;

    char *folder = start ? must_format("%.*s", (int)start - 1, name) : must_strdup(".");
    run *maker = run_in_folder(data, folder);
    free(folder);
    *key = is_flat ? last + same : last;
    return maker;
}

static const char *trainer_output(const run *each) {
    const hparam *folder = hparams_find(settings_of(each), "output_dir");
    return folder ? folder->text : NULL;
}

/* The segment with the lowest step, or NULL. */
static const segment *first_trainer_loss(const run *each) {
    const series *loss = trainer_output(each) ? series_find(each, "train/loss", KIND_SCALAR) : NULL;
    const segment *first = NULL;

    for (size_t i = 0; loss && i < loss->segments.count; i++) {
        if (!first || loss->segments.items[i]->low_step < first->low_step)
            first = loss->segments.items[i];
    }
    return first;
}

static bool begins_midway(const run *each, const segment *first) {
    const hparam *every = hparams_find(settings_of(each), "logging_steps");
    const hparam *by = hparams_find(settings_of(each), "logging_strategy");
    bool is_by_steps =
        every && every->number >= 1 && !(by && by->text && strcmp(by->text, "steps") != 0);
    double stride = is_by_steps ? every->number : segment_stride(first);

    return stride > 0 && (double)first->low_step > RESUMED_AFTER_STRIDES * stride + 1;
}

static bool are_siblings(const run *a, const run *b) {
    const char *name = a->name->text, *other = b->name->text;
    size_t size = (size_t)(path_last_name(name) - name);

    return size == (size_t)(path_last_name(other) - other) && strncmp(name, other, size) == 0;
}

/* Hugging Face's Trainer makes a new folder each time that it starts. Jobs may share an output
 * folder, so it is the one with the nearest settings that is resumed, and of those the newest.
 */
static run *resumed_by(const store *data, const run *each) {
    const segment *own = first_trainer_loss(each), *best = NULL;
    size_t fewest = 0;
    if (!own || !begins_midway(each, own))
        return NULL;

    for (size_t i = 0; i < data->runs.count; i++) {
        const run *other = data->runs.items[i];
        const segment *first = are_siblings(each, other) ? first_trainer_loss(other) : NULL;
        if (!first || !(first->first.time < own->first.time) || first->low_step > own->low_step ||
            strcmp(trainer_output(other), trainer_output(each)) != 0)
            continue;

        size_t conflicts = hparams_count_conflicts(settings_of(each), settings_of(other));
        if (!best || conflicts < fewest ||
            (conflicts == fewest && first->first.time > best->first.time)) {
            best = first;
            fewest = conflicts;
        }
    }
    return best ? best->source->run : NULL;
}

/* An experiment may be called `test` or `dev`. */
static bool trains_by_itself(const run *each) {
    for (size_t i = 0; i < each->series.count; i++) {
        tag_meaning meaning = series_meaning(each->series.items[i]);
        if (meaning.role == ROLE_LOSS && meaning.split == SPLIT_TRAIN && meaning.part == PART_TOTAL)
            return true;
    }
    return false;
}

/* PyTorch's manual puts the results that add_hparams logs under "hparam/". */
static bool has_nonfinite_loss(const run *each) {
    for (size_t i = 0; i < each->series.count; i++) {
        series *logged = each->series.items[i];
        if (!series_has_nonfinite(logged) ||
            span_starts_with(span_of(logged->tag->text), span_of("hparam/")))
            continue;

        tag_meaning meaning = series_meaning(logged);
        if (meaning.role == ROLE_LOSS && !split_is_held_out(meaning.split))
            return true;
    }
    return false;
}

/* Whether a folder that holds only settings is what add_hparams made for `parent`. It is instead a
 * trial that stopped at its first step if it lies in a sweep, or if its loss alone has diverged.
 */
static bool is_result_of(const run *each, const run *parent, const family *kin) {
    if (kin->settings_differ || hparams_count_conflicts(settings_of(parent), settings_of(each)))
        return false;
    if (is_timestamp(path_last_name(each->name->text)))
        return true;
    return has_points(parent) && !kin->is_sweep &&
           (!has_nonfinite_loss(each) || has_nonfinite_loss(parent));
}

/* The run whose trial this one joins, or NULL. It may then have a trial's name all the same. */
static run *find_leader(census *all, run *each) {
    const char *last = path_last_name(each->name->text), *key = NULL;
    data_split split = split_of_folder(last);

    run *leader = maker_of_scalars(all->data, each, &key);
    if (leader) {
        each->split = role_guess(key, KIND_SCALAR).split;
        each->is_of_scalars = true;
        return leader;
    }

    split = split_is_held_out(split) && trains_by_itself(each) ? SPLIT_NONE : split;
    leader = resumed_by(all->data, each);
    each->is_resume = leader != NULL;
    if (leader || !(split || holds_only_settings(each)))
        return leader;

    const family *kin = family_of(all, each);
    leader = run_in_folder(all->data, kin->folder);
    if (split && (leader || kin->has_train)) {
        each->split = split;
        each->trial = leader ? NULL : label_new(kin->folder);
        return leader;
    }
    return !split && leader && is_result_of(each, leader, kin) ? leader : NULL;
}

/* A leader is nearer to the root or older, so the way ends. */
static void name_trial(census *all, run *each) {
    LIST(run *) followers = {0};

    while (!each->trial) {
        run *leader = is_root(each) ? NULL : find_leader(all, each);
        if (leader) {
            *list_add(&followers) = each;
            each = leader;
        } else if (!each->trial) {
            each->trial = label_retain(each->name);
        }
    }
    for (size_t i = 0; i < followers.count; i++)
        followers.items[i]->trial = label_retain(each->trial);
    list_free(&followers);
}

/* A resume has all the settings of what it resumes. */
static bool lends_settings(const run *each) {
    return settings_of(each)->count && !each->is_resume;
}

static void link_members(const store *data) {
    map first_by_trial = {0};

    for (size_t i = data->runs.count; i-- > 0;) {
        run *each = data->runs.items[i];
        run *next = each->next_member = map_get(&first_by_trial, span_of(each->trial->text));
        each->next_lender = !next ? NULL : lends_settings(next) ? next : next->next_lender;
        map_put(&first_by_trial, span_of(each->trial->text), each);
    }
    for (size_t i = 0; i < data->runs.count; i++) {
        run *each = data->runs.items[i];
        each->first_member = map_get(&first_by_trial, span_of(each->trial->text));
    }
    map_free(&first_by_trial);
}

void trials_settle(store *data) {
    census all = {.data = data};
    size_t position = 0;
    if (data->are_trials_settled)
        return;

    for (size_t i = 0; i < data->runs.count; i++) {
        run *each = data->runs.items[i];
        label_release(each->trial);
        each->trial = NULL;
        each->split = SPLIT_NONE;
        each->is_resume = each->is_of_scalars = false;
        each->stamped_at = 0;
        count_in(&all, each);
    }
    for (size_t i = 0; i < data->runs.count; i++)
        name_trial(&all, data->runs.items[i]);
    link_members(data);

    for (family *each; (each = map_next(&all.families, &position)); free(each))
        free(each->folder);
    map_free(&all.families);
    data->are_trials_settled = true;
}

uint64_t trial_stamp(const store *data, const run *member) {
    run *first = member->first_member;

    if (first->stamped_at != data->status.revision) {
        first->stamped_at = data->status.revision;
        first->trial_stamp = 0;
        for (const run *each = first; each; each = each->next_member)
            first->trial_stamp =
                hash_mix(hash_mix(first->trial_stamp, each->revision), each->split);
    }
    return first->trial_stamp;
}

uint64_t trial_makeup(const run *member) {
    uint64_t makeup = 0;

    for (run *each = member->first_member; each; each = each->next_member) {
        run_settle(each);
        makeup = hash_mix(hash_mix(makeup, each->settled_revision),
                          4U * each->split + 2U * each->is_resume + each->is_of_scalars);
    }
    return makeup;
}
