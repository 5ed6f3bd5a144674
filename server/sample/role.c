#include "sample/role.h"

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
     "ppl|perplexity|error|err|mse|rmse|mae|mape|msle|wer|cer|eer|fid|lpips|bpc|bpd|bpb|epe|"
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

/* Written once, before any use. */
static map scalar_phrases, distribution_phrases, split_phrases;
static pthread_once_t phrases_once = PTHREAD_ONCE_INIT;

static void learn_phrases(void) {
    for (size_t i = 0; i < COUNT_OF(SCALAR_ROLES); i++)
        phrases_add(&scalar_phrases, SCALAR_ROLES[i].phrases, &SCALAR_ROLES[i]);
    for (size_t i = 0; i < COUNT_OF(DISTRIBUTION_ROLES); i++)
        phrases_add(&distribution_phrases, DISTRIBUTION_ROLES[i].phrases, &DISTRIBUTION_ROLES[i]);
    for (size_t i = 0; i < COUNT_OF(SPLITS); i++)
        phrases_add(&split_phrases, SPLITS[i].phrases, &SPLITS[i]);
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
    return (tag_meaning){role ? role->role : ROLE_NONE, split ? split->split : SPLIT_NONE,
                         role ? role->better : BETTER_NEITHER};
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
