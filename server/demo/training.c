#include "demo/training.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "demo/network.h"
#include "formats/tfevents/writer.h"

enum {
    TOTAL_STEPS = 20000,
    WARM_UP_STEPS = 500,
    SLOW_LOG_INTERVAL = 10,
    STEPS_AFTER_NAN = 60, /* then that run gives up, as its owner would */
    JUMP_STEP = 300,
    STEPS_AFTER_JUMP = 500, /* and so does the one whose rate jumps */
    SEED = 7,
};

typedef struct {
    const char *name;
    float peak_learning_rate;
    float jump;              /* a mistake in the schedule: the rate's factor from JUMP_STEP on */
    float max_gradient_norm; /* clipping keeps a failure finite */
} plan;

static const plan plans[] = {
    {"lr-0.02", 0.02F, 1, INFINITY},
    {"lr-0.1", 0.1F, 1, INFINITY},
    {"lr-1", 1, 1, INFINITY},
    {"lr-jump", 0.1F, 30, 1},
};

typedef struct {
    network net;
    writer *log;
    int nan_steps;
} run;

struct training {
    run runs[COUNT_OF(plans)];
    int64_t step;
};

training *training_new(const char *logdir) {
    training *all = must_zalloc(1, sizeof *all);

    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        char *folder = must_format("%s/%s", logdir, plans[i].name);
        network_init(&all->runs[i].net, SEED + i);
        all->runs[i].log = writer_open(folder);
        free(folder);

        if (!all->runs[i].log) {
            int error = errno;
            training_free(all);
            errno = error;
            return NULL;
        }
    }
    return all;
}

/* A linear warm-up, then a cosine decay. */
static float learning_rate_at(int64_t step, const plan *planned) {
    float peak = planned->peak_learning_rate * (step < JUMP_STEP ? 1 : planned->jump);

    if (step < WARM_UP_STEPS)
        return peak * (float)(step + 1) / WARM_UP_STEPS;

    float progress = (float)(step - WARM_UP_STEPS) / (TOTAL_STEPS - WARM_UP_STEPS);
    return peak * (1 + cosf((float)M_PI * progress)) / 2;
}

static float norm(const float *values, size_t count) {
    float sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sqrtf(sum);
}

static void log_scalar(run *one, const char *tag, float value) {
    writer_add_scalar(one->log, tag, number_from_float(value));
}

static void log_weights(run *one, const char *tag, const float *values, size_t count) {
    binner bins;

    binner_start(&bins);
    binner_add_floats(&bins, values, count);
    writer_add_histogram(one->log, tag, &bins);
}

static void step_run(run *one, int64_t step, const plan *planned) {
    const layers *weights = &one->net.weights, *gradients = &one->net.gradients;
    float learning_rate = learning_rate_at(step, planned), loss = network_backward(&one->net);
    float head_norm = norm(gradients->head, HEAD_WEIGHTS);
    float hidden_norm = norm(gradients->hidden, HIDDEN_WEIGHTS);

    writer_set_moment(one->log, step, clock_wall_s());
    log_scalar(one, "loss/train", loss);
    log_scalar(one, "grad_norm/head", head_norm);
    log_scalar(one, "grad_norm/hidden", hidden_norm);
    log_scalar(one, "learning_rate", learning_rate);

    if (step % SLOW_LOG_INTERVAL == 0) {
        log_scalar(one, "loss/validation", network_validate(&one->net));
        log_weights(one, "weights/hidden", weights->hidden, HIDDEN_WEIGHTS);
        log_weights(one, "weights/head", weights->head, HEAD_WEIGHTS);
    }

    float gradient_norm = hypotf(head_norm, hidden_norm), most = planned->max_gradient_norm;
    network_update(&one->net, learning_rate * (gradient_norm > most ? most / gradient_norm : 1));
    one->nan_steps += isnan(loss) != 0;
}

bool training_step(training *all) {
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        run *one = &all->runs[i];
        if (one->nan_steps == STEPS_AFTER_NAN ||
            (plans[i].jump > 1 && all->step >= JUMP_STEP + STEPS_AFTER_JUMP))
            continue;

        step_run(one, all->step, &plans[i]);
        if (!writer_flush(one->log)) {
            log_message("the demo cannot write its logs: %s", strerror(errno));
            return false;
        }
    }
    return ++all->step < TOTAL_STEPS;
}

void training_free(training *all) {
    for (size_t i = 0; all && i < COUNT_OF(plans); i++)
        writer_close(all->runs[i].log);
    free(all);
}
