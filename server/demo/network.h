/* A network with one hidden layer that learns a smooth function of two inputs, by plain stochastic
 * gradient descent in float32. Nothing guards it against too high a learning rate.
 */
#ifndef DEMO_NETWORK_H
#define DEMO_NETWORK_H

#include <stdint.h>

enum {
    NETWORK_INPUTS = 2,
    NETWORK_HIDDEN = 48,
    HIDDEN_WEIGHTS =
        NETWORK_HIDDEN * (NETWORK_INPUTS + 1), /* each unit's bias follows its weights */
    HEAD_WEIGHTS = NETWORK_HIDDEN + 1,
};

typedef struct {
    float hidden[HIDDEN_WEIGHTS], head[HEAD_WEIGHTS];
} layers;

typedef struct {
    layers weights, gradients;
    uint64_t random_state;
} network;

void network_init(network *net, uint64_t seed);

/* Draws a batch, leaves its gradients in the network, and returns its mean squared error. */
float network_backward(network *net);

void network_update(network *net, float learning_rate);

/* The mean squared error on a fixed grid of inputs. */
float network_validate(const network *net);

#endif
