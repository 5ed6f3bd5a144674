#include "sample/role.h"

#include <fnmatch.h>
#include <pthread.h>

#include "base/memory.h"
#include "sample/words.h"

/* A tag gets the first row of which it has a phrase. words.h says how phrases are spelled. */
typedef struct {
    tag_role role;
    direction better;
    const char *phrases;
} role_row;

#define GRADIENTS "grad|grads|gradient|gradients|gradnorm|gnorm"

static const role_row SCALAR_ROLES[] = {
    {ROLE_GRADIENT, BETTER_NEITHER, "/ grad norm /|^ / gradients /|^ / grads /"},
    {ROLE_NONE, BETTER_NEITHER, "/ update ratio /|/ dead units /"},
    {ROLE_LOSS, BETTER_LOWER, "loss / $"},

    /* These are named after a loss, or filed among the losses. Any other tag with the word is one.
     */
    {ROLE_NONE, BETTER_NEITHER,
     "loss scale / $|loss scale vs|loss scaler|loss scaling / $|loss weight / $|loss weights /|"
     "loss coef / $|loss coeff / $|loss lambda / $|approx kl / $|clipfrac|clip fraction|"
     "explained variance|explained var|losses / entropy /|losses / alpha /|values / $"},
    {ROLE_SPEED, BETTER_LOWER, "loss time / $|loss ms / $"},
    {ROLE_GRADIENT, BETTER_NEITHER, "grad norm / $"},
    {ROLE_LEARNING_RATE, BETTER_NEITHER, "/ lr / $|learning rate / $"},
    {ROLE_SCORE, BETTER_LOWER, "ppl / $|perplexity / $|ppl vs"},
    {ROLE_SCORE, BETTER_HIGHER, "/ acc / $|accuracy / $"},
    {ROLE_LOSS, BETTER_LOWER, "loss|losses|gradient penalty|grad penalty"},

    /* Settings, which have words of the rows below. */
    {ROLE_NONE, BETTER_NEITHER,
     "grad scale|grad scaler|weight decay|momentum|grad accum|gradient accumulation|grad clip|"
     "max grad norm|reward std|rewards std|return std"},
    {ROLE_SYSTEM, BETTER_NEITHER, "^ / system /|^ / sys /"},
    {ROLE_GRADIENT, BETTER_NEITHER, GRADIENTS},
    {ROLE_ACTIVATION, BETTER_NEITHER, "^ / activations /|^ / activation /"},
    {ROLE_WEIGHT, BETTER_NEITHER, "^ / weights /|^ / params /|^ / parameters /"},
    {ROLE_LOSS, BETTER_LOWER,
     "cross entropy|crossentropy|xent|xentropy|nll / $|/ nll /|ce / $|/ ce /|bce / $|/ bce /|"
     "^ / cost /|train cost / $|train / cost /|val cost / $|val / cost /|test cost / $|"
     "test / cost /"},
    {ROLE_LEARNING_RATE, BETTER_NEITHER, "lr|lrs|lrate|learning rate|learningrate"},
    {ROLE_SPEED, BETTER_HIGHER,
     "per sec|per second|per s|/ sec / $|/ s / $|it s|fps|sps|tps|ips|wps|ups|throughput|speed|"
     "tflops|mfu"},
    {ROLE_SCORE, BETTER_LOWER,
     "ppl|perplexity|error|err|mse|rmse|mae|mape|smape|hamming|msle|wer|cer|eer|fid|lpips|bpc|bpd|"
     "bpb|epe|"
     "regret"},
    {ROLE_SCORE, BETTER_HIGHER,
     "accuracy|acc|top 1|top 5|precision|prec|recall|f 1|fscore|auc|auroc|auprc|ap|map|ar|iou|miou|"
     "dice|bleu|sacrebleu|rouge|rougel|rougelsum|meteor|cider|psnr|ssim|r 2|ndcg|mrr|hits|"
     "exact match|mcc|kappa|spearman|spearmanr|pearson|pearsonr|correlation|sensitivity|"
     "specificity|fitness|pck|score|scores|success|win rate|reward|rewards|rew|return|returns"},
    {ROLE_SYSTEM, BETTER_NEITHER, "cpu|gpu|memory|mem|ram|vram|disk|utilization|util"},
    {ROLE_SPEED, BETTER_LOWER,
     "runtime|duration|elapsed|latency|seconds|ms|time / $|timers|batch cost|reader cost"},
    {ROLE_ACTIVATION, BETTER_NEITHER, "activation|activations|act norm|logits"},
    {ROLE_WEIGHT, BETTER_NEITHER,
     "weight norm|weights norm|param norm|params norm|parameter norm|pnorm|/ weights /|/ biases /|"
     "kernel|bias"},
    {ROLE_COUNTER, BETTER_NEITHER,
     "/ epoch / $|/ epochs / $|/ step / $|/ steps / $|/ iter / $|/ iteration / $|/ tokens / $|"
     "/ samples / $|/ episodes / $|/ updates / $|global step|current epoch|iterations / $|"
     "timesteps|num steps|num updates|n updates|total steps|total tokens|tokens seen|samples seen|"
     "consumed samples|consumed tokens|num tokens|episodes total|total episodes|flos"},
    {ROLE_SPEED, BETTER_LOWER, "time"},
};

static const role_row DISTRIBUTION_ROLES[] = {
    {ROLE_GRADIENT, BETTER_NEITHER, GRADIENTS},
    {ROLE_ACTIVATION, BETTER_NEITHER,
     "activation|activations|preactivations|output / $|outputs / $|out / $"},
    {ROLE_WEIGHT, BETTER_NEITHER,
     "weight|weights|kernel|bias|biases|gamma|beta|param|params|parameters|embeddings|/ w / $|"
     "/ b / $"},
    {ROLE_ACTIVATION, BETTER_NEITHER, "output|outputs|act|acts|input|inputs|logits|relu"},
    {ROLE_LOSS, BETTER_LOWER, "loss / $|losses / $"},
};

static const struct split_row {
    data_split split;
    const char *phrases;
} SPLITS[] = {
    {SPLIT_TEST, "test|testing"},
    {SPLIT_VALIDATION, "val|vali|valid|validation|validate|eval|evaluation|dev|heldout|holdout"},
    {SPLIT_TRAIN, "train|training|trn"},
};

static const char GAMES[] =
    "reward|rewards|rew|return|returns|episode|episodes|episodic|rollout|policy|actor|critic|"
    "value loss|vf|q loss|qf|q values|q value|/ q /|avg q|mean q|max q|epsilon|discriminator|gen "
    "loss|gan|"
    "d loss|g loss|loss d|loss g|/ d /|/ g /|err d|err g";

/* These are signs only in the name of a loss: a classifier may have an `adv_acc`. */
static const char GAME_LOSSES[] = "td|disc|dis|generator|adv|adversarial|fake";

/* Preference tuning has rewards, and differential privacy an epsilon. */
static const char NO_GAMES[] = "chosen|rejected|margins|margin|accuracies|privacy";

static const char AUXILIARY_TERMS[] =
    "kl|kld|kldiv|divergence|reg|regularization|regularisation|regularizer|decay|penalty|aux|"
    "auxiliary|entropy loss|consistency|commitment|commit|vq|codebook|balance|balancing|router|z|"
    "sparsity|tv|unsup|unsupervised|std|var|max|min|best|highest|lowest|chosen|rejected|sum|"
    "cumulative|discriminator|disc|gan|"
    "fake";

static const char USUAL_OBJECTIVES[] = "mse|rmse|mae|msle";

/* A loss that has only these words is the whole of it. */
static const char WORDS_OF_A_TOTAL[] =
    "loss|losses|cost|total|all|overall|lm|cross|entropy|crossentropy|xent|xentropy|nll|ce|log|"
    "train|training|trn|val|valid|validation|eval|evaluation|test|testing|dev|"
    "epoch|step|batch|iter|iteration|iterations|samples|per|vs|avg|average|mean|running|reduced|"
    "data|scalar|scalars|metrics|charts|summaries|stats";

/* Written once, before any use. */
static map scalar_phrases, distribution_phrases, split_phrases;
static map game_phrases, game_loss_phrases, no_game_phrases, auxiliary_phrases, total_phrases,
    objective_phrases;
static pthread_once_t phrases_once = PTHREAD_ONCE_INIT;

static void learn_phrases(void) {
    for (size_t i = 0; i < COUNT_OF(SCALAR_ROLES); i++)
        phrases_add(&scalar_phrases, SCALAR_ROLES[i].phrases, &SCALAR_ROLES[i]);
    for (size_t i = 0; i < COUNT_OF(DISTRIBUTION_ROLES); i++)
        phrases_add(&distribution_phrases, DISTRIBUTION_ROLES[i].phrases, &DISTRIBUTION_ROLES[i]);
    for (size_t i = 0; i < COUNT_OF(SPLITS); i++)
        phrases_add(&split_phrases, SPLITS[i].phrases, &SPLITS[i]);
    phrases_add(&game_phrases, GAMES, GAMES);
    phrases_add(&game_loss_phrases, GAME_LOSSES, GAME_LOSSES);
    phrases_add(&no_game_phrases, NO_GAMES, NO_GAMES);
    phrases_add(&auxiliary_phrases, AUXILIARY_TERMS, AUXILIARY_TERMS);
    phrases_add(&objective_phrases, USUAL_OBJECTIVES, USUAL_OBJECTIVES);
    phrases_add(&total_phrases, WORDS_OF_A_TOTAL, WORDS_OF_A_TOTAL);
}

static loss_part part_of(const words *spelled) {
    if (phrases_cover(&total_phrases, spelled))
        return PART_TOTAL;
    return phrases_find(&auxiliary_phrases, spelled) ? PART_AUXILIARY : PART_TERM;
}

static bool is_of_a_game(const words *spelled, tag_role role) {
    return (phrases_find(&game_phrases, spelled) ||
            (role == ROLE_LOSS && phrases_find(&game_loss_phrases, spelled))) &&
           !phrases_find(&no_game_phrases, spelled);
}

tag_meaning role_guess(const char *tag, sample_kind kind) {
    const role_row *role = NULL;
    words spelled;

    pthread_once(&phrases_once, learn_phrases);
    words_of_tag(&spelled, tag);
    if (kind_traits_of(kind)->is_numeric)
        role =
            phrases_find(kind == KIND_SCALAR ? &scalar_phrases : &distribution_phrases, &spelled);

    const struct split_row *split = phrases_find(&split_phrases, &spelled);
    tag_meaning meaning = {.role = role ? role->role : ROLE_NONE,
                           .split = split ? split->split : SPLIT_NONE,
                           .better = role ? role->better : BETTER_NEITHER};

    if (meaning.role == ROLE_LOSS || meaning.role == ROLE_SCORE)
        meaning.part = part_of(&spelled);
    if (meaning.role == ROLE_LOSS || meaning.role == ROLE_SCORE || meaning.role == ROLE_NONE)
        meaning.is_game = kind == KIND_SCALAR && is_of_a_game(&spelled, meaning.role);
    meaning.may_be_loss = meaning.role == ROLE_SCORE && phrases_find(&objective_phrases, &spelled);
    return meaning;
}

tag_meaning role_of(const role_overrides *given, const char *tag, sample_kind kind) {
    tag_meaning guess = role_guess(tag, kind);

    for (size_t i = given->count; i-- > 0;) {
        tag_role role = given->items[i].role;
        if (fnmatch(given->items[i].glob, tag, 0) != 0)
            continue;

        direction better = role == ROLE_LOSS    ? BETTER_LOWER
                           : role == guess.role ? guess.better
                           : role == ROLE_SCORE ? BETTER_HIGHER
                                                : BETTER_NEITHER;
        return (tag_meaning){.role = role, .split = guess.split, .better = better};
    }
    return guess;
}

bool role_overrides_add(role_overrides *given, const char *text) {
    const char *equals = strrchr(text, '=');

    for (tag_role role = 0; equals && equals > text && role < ROLE_COUNT; role++) {
        if (strcmp(equals + 1, role ? role_name(role) : "none") == 0) {
            *list_add(given) =
                (role_override){must_format("%.*s", (int)(equals - text), text), role};
            return true;
        }
    }
    return false;
}

void role_overrides_free(role_overrides *given) {
    for (size_t i = 0; i < given->count; i++)
        free(given->items[i].glob);
    list_free(given);
}

bool role_repeats_steps(const char *tag) {
    tag_role role = role_guess(tag, KIND_SCALAR).role;
    return role == ROLE_COUNTER || role == ROLE_LEARNING_RATE || strcmp(tag, "hp_metric") == 0;
}

/* TensorFlow's Estimator calls further evaluations eval_NAME. */
data_split split_of_folder(const char *name) {
    const char *plain = span_starts_with(span_of(name), span_of("eval_")) ? "eval" : name;

    pthread_once(&phrases_once, learn_phrases);
    const struct split_row *split = map_get(&split_phrases, span_of(plain));
    return split ? split->split : SPLIT_NONE;
}

const char *role_name(tag_role role) {
    static const char *const names[ROLE_COUNT] = {
        NULL,         "loss",          "score",   "gradient", "weight",
        "activation", "learning_rate", "counter", "speed",    "system"};
    return names[role];
}

const char *split_name(data_split split) {
    static const char *const names[] = {NULL, "train", "validation", "test"};
    return names[split];
}

const char *direction_name(direction better) {
    static const char *const names[] = {NULL, "lower", "higher"};
    return names[better];
}

const char *loss_part_name(loss_part part) {
    static const char *const names[] = {"total", "term", "auxiliary"};
    return names[part];
}
