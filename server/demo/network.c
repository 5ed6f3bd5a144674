#include "demo/network.h"

#include <math.h>
#include <stddef.h>

enum { BATCH = 32, GRID = 16, UNIT_WEIGHTS = NETWORK_INPUTS + 1 };

/* A leaky unit cannot die, which would hide a divergence. */
static const float LEAK = 0.2F;
static const float LABEL_NOISE = 0.1F;

/* From -1 to 1, by a linear congruential generator. */
static float random_signed(network *net) {
    net->random_state = net->random_state * 6364136223846793005U + 1442695040888963407U;
    return (float)(net->random_state >> 40) / 0x1p23F - 1;
}

static float target(const float input[NETWORK_INPUTS]) {
    return sinf(3 * input[0]) * cosf(2 * input[1]);
}

static float forward(const layers *weights, const float input[NETWORK_INPUTS],
                     float activations[NETWORK_HIDDEN]) {
    float output = weights->head[NETWORK_HIDDEN];

    for (size_t unit = 0; unit < NETWORK_HIDDEN; unit++) {
        const float *own = &weights->hidden[unit * UNIT_WEIGHTS];
        float sum = own[NETWORK_INPUTS];
        for (size_t i = 0; i < NETWORK_INPUTS; i++)
            sum += own[i] * input[i];
        activations[unit] = sum > 0 ? sum : LEAK * sum;
        output += weights->head[unit] * activations[unit];
    }
    return output;
}

void network_init(network *net, uint64_t seed) {
    *net = (network){.random_state = seed};
    for (size_t i = 0; i < HIDDEN_WEIGHTS; i++)
        net->weights.hidden[i] = random_signed(net) / 2;
    for (size_t i = 0; i < HEAD_WEIGHTS; i++)
        net->weights.head[i] = random_signed(net) / sqrtf(NETWORK_HIDDEN);
}

float network_backward(network *net) {
    layers *gradients = &net->gradients;
    float loss = 0, activations[NETWORK_HIDDEN];

    *gradients = (layers){0};
    for (int example = 0; example < BATCH; example++) {
        float input[NETWORK_INPUTS];
        for (size_t i = 0; i < NETWORK_INPUTS; i++)
            input[i] = random_signed(net);

        float label = target(input) + LABEL_NOISE * random_signed(net);
        float error = forward(&net->weights, input, activations) - label;
        float slope = 2 * error / BATCH;
        loss += error * error / BATCH;

        gradients->head[NETWORK_HIDDEN] += slope;
        for (size_t unit = 0; unit < NETWORK_HIDDEN; unit++) {
            float *own = &gradients->hidden[unit * UNIT_WEIGHTS];
            float unit_slope = slope * net->weights.head[unit] * (activations[unit] > 0 ? 1 : LEAK);
            gradients->head[unit] += slope * activations[unit];
            own[NETWORK_INPUTS] += unit_slope;
            for (size_t i = 0; i < NETWORK_INPUTS; i++)
                own[i] += unit_slope * input[i];
        }
    }
    return loss;
}

void network_update(network *net, float learning_rate) {
    for (size_t i = 0; i < HIDDEN_WEIGHTS; i++)
        net->weights.hidden[i] -= learning_rate * net->gradients.hidden[i];
    for (size_t i = 0; i < HEAD_WEIGHTS; i++)
        net->weights.head[i] -= learning_rate * net->gradients.head[i];
}

float network_validate(const network *net) {
    float loss = 0, activations[NETWORK_HIDDEN];

    for (int row = 0; row < GRID; row++) {
        for (int column = 0; column < GRID; column++) {
            float input[NETWORK_INPUTS] = {(2.0F * (float)row + 1) / GRID - 1,
                                           (2.0F * (float)column + 1) / GRID - 1};
            float error = forward(&net->weights, input, activations) - target(input);
            loss += error * error / (GRID * GRID);
        }
    }
    return loss;
}
