#include "demo/training.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/memory.h"
#include "demo/network.h"
#include "tfevents/writer.h"

enum {
    TOTAL_STEPS = 20000,
    WARM_UP_STEPS = 500,
    SLOW_LOG_INTERVAL = 10,
    STEPS_AFTER_NAN = 60, /* then that run gives up, as its owner would */
    SEED = 7,
};

static const struct {
    const char *name;
    float peak_learning_rate;
} plans[] = {{"lr-0.02", 0.02F}, {"lr-0.1", 0.1F}, {"lr-1", 1}};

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
        all->runs[i].log = mkdir(folder, 0777) == 0 ? writer_open(folder) : NULL;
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
static float learning_rate_at(int64_t step, float peak) {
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

static void step_run(run *one, int64_t step, float learning_rate) {
    const layers *weights = &one->net.weights, *gradients = &one->net.gradients;
    float loss = network_backward(&one->net);

    writer_add_scalar(one->log, "loss/train", step, loss);
    writer_add_scalar(one->log, "grad_norm/head", step, norm(gradients->head, HEAD_WEIGHTS));
    writer_add_scalar(one->log, "grad_norm/hidden", step, norm(gradients->hidden, HIDDEN_WEIGHTS));
    writer_add_scalar(one->log, "learning_rate", step, learning_rate);

    if (step % SLOW_LOG_INTERVAL == 0) {
        writer_add_scalar(one->log, "loss/validation", step, network_validate(&one->net));
        writer_add_histogram(one->log, "weights/hidden", step, weights->hidden, HIDDEN_WEIGHTS);
        writer_add_histogram(one->log, "weights/head", step, weights->head, HEAD_WEIGHTS);
    }

    network_update(&one->net, learning_rate);
    one->nan_steps += isnan(loss) != 0;
}

bool training_step(training *all) {
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        run *one = &all->runs[i];
        if (one->nan_steps == STEPS_AFTER_NAN)
            continue;

        step_run(one, all->step, learning_rate_at(all->step, plans[i].peak_learning_rate));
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
