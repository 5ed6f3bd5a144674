#include "formats/text/column.h"

#include <ctype.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

/* Names are in lower case, with `_` for any marks between words. Rows that can give the step come
 * in the order of preference.
 */
static const struct {
    column_use use;
    const char *names;
} KNOWN[] = {
    {COLUMN_STEP, "global_step|globalstep|global_steps|trainer_global_step|global_iter"},
    {COLUMN_STEP, "step|current_steps|current_step|train_step|training_step|optimizer_step"},
    {COLUMN_STEP, "time_total_timesteps|timesteps_total|total_timesteps|misc_total_timesteps|"
                  "totalenvinteracts|env_steps|num_env_steps_sampled_lifetime|timesteps|timestep"},
    {COLUMN_STEP, "iteration|iter|iters|itr|it|iter_num|iterations|training_iteration|num_updates|"
                  "update|updates|n_iter"},
    {COLUMN_STEP, "batch|batch_idx|batch_num|batches"},
    {COLUMN_EPOCH, "epoch|ep|current_epoch|epoch_num|epoch_id|n_epoch"},
    {COLUMN_STEP, "episode|episodes"},
    {COLUMN_COUNT, "epochs|round|generation"},
    {COLUMN_COUNT, "steps|frame|frames"},
    {COLUMN_INDEX, "|unnamed_0|index"}, /* pandas's index */
    {COLUMN_TIME, "timestamp|time|wall_time|walltime|datetime|date|created_at|ts|time_stamp"},
    {COLUMN_MODE, "mode|phase|split|stage|set|subset|type|event"},
    {COLUMN_SETTING, "total_steps|max_steps|max_iters"},
    {COLUMN_IGNORED, "pid|trial_id|experiment_id|run_id|node_ip|rank|local_rank"},
    {COLUMN_OF_DATA,
     "id|label|labels|target|y|y_true|y_test|y_pred|pred|prediction|predicted|actual|"
     "truth|class|file|filename|path|image|image_id|sample|sample_id|text|name|model|"
     "model_name|method|dataset|trial|fold|seed|batch_size|params|best_epoch|support|"
     "threshold|dropout|hidden_size|num_layers|n_estimators|max_depth"},
};

/* RLlib repeats its whole configuration in each row, and lists its last episodes. */
static const char IGNORED_PREFIX[] = "config/", IGNORED_PART[] = "hist_stats/";

enum { MAX_KNOWN_BYTES = 48 };

/* Returns false if the name is too long to be known. */
static bool spell_plainly(span name, char plain[MAX_KNOWN_BYTES]) {
    size_t size = 0;
    bool needs_mark = false;

    for (size_t i = 0; i < name.size; i++) {
        bool is_letter = isalnum(name.data[i]) || name.data[i] >= 0x80;
        if (is_letter && size + 3 > MAX_KNOWN_BYTES)
            return false;
        if (is_letter && needs_mark)
            plain[size++] = '_';
        if (is_letter)
            plain[size++] = (char)tolower(name.data[i]);
        needs_mark = !is_letter && size;
    }
    plain[size] = '\0';
    return true;
}

static bool is_among(const char *names, const char *plain) {
    for (size_t size = strlen(plain);; names++) {
        size_t own = strcspn(names, "|");
        if (own == size && memcmp(names, plain, size) == 0)
            return true;
        if (!*(names += own))
            return false;
    }
}

static void look_up(column *made) {
    char plain[MAX_KNOWN_BYTES];
    if (!spell_plainly(column_name(made), plain))
        return;

    /* Hugging Face's and others' names for the same, such as train/epoch. */
    bool has_prefix = strncmp(plain, "train_", strlen("train_")) == 0;
    for (size_t i = 0; i < COUNT_OF(KNOWN) && !made->use; i++) {
        bool counts = KNOWN[i].use == COLUMN_STEP || KNOWN[i].use == COLUMN_EPOCH ||
                      KNOWN[i].use == COLUMN_COUNT || KNOWN[i].use == COLUMN_INDEX;
        if (is_among(KNOWN[i].names, plain) ||
            (counts && has_prefix && is_among(KNOWN[i].names, plain + strlen("train_")))) {
            made->use = KNOWN[i].use;
            made->step_rank = counts ? (int)(COUNT_OF(KNOWN) - i) : 0;
        }
    }
}

column *column_new(span name) {
    column *made = must_zalloc(1, sizeof *made + name.size + 1);
    char *tag = text_clean(name);

    if (name.size)
        memcpy(made->name, name.data, name.size);
    made->name_size = name.size;
    made->name_hash = hash_bytes(0, name) | 1;
    made->meaning = role_guess(tag, KIND_SCALAR);
    look_up(made);
    if (span_starts_with(name, span_of(IGNORED_PREFIX)) || strstr(made->name, IGNORED_PART))
        made->use = COLUMN_IGNORED;
    free(tag);
    return made;
}

void column_archive(column *of, archive *kept) {
    archive_value(kept, &of->last_row);
    archive_value(kept, &of->texts);
    archive_value(kept, &of->last_step);
    archive_value(kept, &of->last_attempt);
    archive_value(kept, &of->is_in_lead_rows);
}

bool column_is_metric(const column *of) {
    return of->use == COLUMN_VALUE &&
           (of->meaning.role == ROLE_LOSS || of->meaning.role == ROLE_SCORE);
}

/* From 2001 to 2096, in seconds or milliseconds. No duration is as long. */
double column_time(const column *of, double value) {
    const double earliest_s = 1e9, latest_s = 4e9;
    double seconds = value > latest_s ? value / 1000 : value;

    return of->use == COLUMN_TIME && seconds >= earliest_s && seconds <= latest_s ? seconds : 0;
}
