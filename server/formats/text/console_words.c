#include "formats/text/console_words.h"

#include <ctype.h>
#include <pthread.h>

#include "sample/words.h"

static const char *const WORDS[WORD_KIND_COUNT] = {
    [WORD_BATCH] = "batch|batch_idx|batch_id|batch_num|minibatch|mini-batch|local_step|sample",
    [WORD_STEPS] = "steps|iters|iterations|updates|batches|episodes|timesteps|frames",
    [WORD_STEP] = "step|iter|iteration|itr|it|update|iter_num|train_step|training_step|"
                  "current_step|current_steps|timestep",
    [WORD_EPISODE] = "episode|round",
    [WORD_GLOBAL_STEP] = "global_step|global_steps|globalstep|global-step|global_iter|gstep|"
                         "num_updates|valid_num_updates|train_num_updates|total_timesteps|"
                         "global_step/max_steps|optimizer_step",
    [WORD_EPOCH] = "epoch|ep|epo|epoch_num|epoch_id|current_epoch",
    [WORD_RANK] = "rank|global_rank|local_rank|worker|pid",
    [WORD_GLOBAL] = "global",
    [WORD_QUALIFIER] = "per|max|min|total|last|next|every|warmup|num|micro|accumulation|decay|"
                       "save|until|remaining|skipped|inner|sub",
    [WORD_BEST] = "best|lowest|highest",
    [WORD_TRAIN] = "train|training|trn|train_inner",
    [WORD_VALIDATION] = "val|vali|valid|validation|validate|validating|eval|evaluation|evaluate|"
                        "evaluating|dev|sanity",
    [WORD_TEST] = "test|testing",
    [WORD_LEVEL] = "info|debug|notice",
    [WORD_MESSAGE] = "warning|warn|critical|fatal|traceback|namespace|args|arguments|config|"
                     "configuration|hyperparameters|hparams|options|usage|saving|saved|loading|"
                     "loaded|restoring|restored|resuming|resumed|resume|improved|improve|"
                     "improvement|decreased|increased|reached|reducing|stopping|skipping|detected|"
                     "overflow|expected|checkpoint|checkpoints|print|printf|assert|def|echo",
    [WORD_PROSE] = "the|an|with|from|to|was|were|are|be|been|has|have|had|will|would|should|can|"
                   "we|you|that|this|which|when|where|if|than|then|but|not|by|as|or|using|about",
    [WORD_LINK] = "at|of|on|in|for|after|and",
    [WORD_IS] = "is",
    [WORD_BEGIN] = "start|starting|started|begin|beginning|running|current",
    [WORD_SETTING] = "seed|epochs|num_epochs|n_epochs|max_epochs|max_epoch|workers|num_workers|"
                     "batch_size|max_steps|max_iters|total_steps",
    [WORD_IGNORED] = "v_num|eta|line|fold",
};

static const char SETTING_NAMES[] =
    "weight / $|weights / $|coef / $|coeff / $|coefficient / $|scale / $|factor / $|lambda|"
    "threshold|thresh|thr / $|thres|alpha / $|beta / $|gamma / $|eps / $|type / $|interval|"
    "freq / $|patience|tolerance|tol / $|smoothing|margin / $|window|code / $|^ / use|^ / target";

static const char RECORD_NAMES[] = "best|min|max|lowest|highest|prev|previous";

/* Written once, before any use. */
static map kinds, setting_phrases, record_phrases;
static pthread_once_t words_once = PTHREAD_ONCE_INIT;

static void learn_words(void) {
    for (word_kind kind = WORD_PLAIN + 1; kind < WORD_KIND_COUNT; kind++)
        phrases_add(&kinds, WORDS[kind], &WORDS[kind]);
    phrases_add(&setting_phrases, SETTING_NAMES, SETTING_NAMES);
    phrases_add(&record_phrases, RECORD_NAMES, RECORD_NAMES);
}

word_kind word_kind_of(span word) {
    uint8_t lower[24];
    if (!word.size || word.size > sizeof lower)
        return WORD_PLAIN;

    for (size_t i = 0; i < word.size; i++)
        lower[i] = (uint8_t)tolower(word.data[i]);
    pthread_once(&words_once, learn_words);

    const char *const *found = map_get(&kinds, (span){lower, word.size});
    return found ? (word_kind)(found - WORDS) : WORD_PLAIN;
}

data_split word_split(word_kind kind) {
    return kind == WORD_TRAIN        ? SPLIT_TRAIN
           : kind == WORD_VALIDATION ? SPLIT_VALIDATION
           : kind == WORD_TEST       ? SPLIT_TEST
                                     : SPLIT_NONE;
}

static bool has_phrase(const map *known, const char *name) {
    words spelled;

    pthread_once(&words_once, learn_words);
    words_of_tag(&spelled, name);
    return phrases_find(known, &spelled);
}

bool name_is_setting(const char *name) {
    return has_phrase(&setting_phrases, name);
}

bool name_is_record(const char *name) {
    return has_phrase(&record_phrases, name);
}
