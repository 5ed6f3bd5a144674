"""Trainings logged by Keras's own TensorBoard callback, with and without a fault.

usage: keras_cases.py FOLDER [CASE...]
"""

import keras
import numpy as np
from cases import case, main
from keras import layers

ROWS = 1200
CLASSES = 4


def blobs(rows=ROWS, wrong_labels=0.0):
    """Points labelled by a random linear rule."""
    x = np.random.randn(rows, 16).astype("float32")
    y = (x @ np.random.randn(16, CLASSES)).argmax(1)
    return x, np.where(np.random.rand(rows) < wrong_labels, np.random.permutation(y), y)


def classifier(optimizer, *hidden):
    hidden = hidden or [layers.Dense(32, "relu")]
    model = keras.Sequential([keras.Input((16,)), *hidden, layers.Dense(CLASSES, "softmax")])
    model.compile(optimizer, "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


def fit(folder, model, data, epochs, *callbacks, histogram_freq=0, **options):
    board = keras.callbacks.TensorBoard(folder, histogram_freq, write_graph=False)
    options = {"batch_size": 64, "validation_split": 0.25, "verbose": 0, **options}
    model.fit(*data, epochs=epochs, callbacks=[*callbacks, board], **options)


def rate_from(first_epoch, rate):
    return keras.callbacks.LearningRateScheduler(
        lambda epoch, old: rate if epoch >= first_epoch else old
    )


@case
def keras_nan(folder):
    x, _ = blobs()
    model = keras.Sequential([keras.Input((16,)), layers.Dense(32, "relu"), layers.Dense(1)])
    model.compile(keras.optimizers.SGD(0.01), "mse", metrics=["mae"])
    fit(folder, model, (x, (x[:, :4] ** 2).sum(1)), 14, rate_from(9, 0.6))


@case
def keras_blowup(folder):
    model = classifier(
        keras.optimizers.Adam(0.005), layers.Dense(32, "tanh"), layers.Dense(32, "tanh")
    )
    fit(folder, model, blobs(), 20, rate_from(12, 3.0))


@case
def keras_overfit(folder):
    model = classifier(
        keras.optimizers.Adam(0.004), layers.Dense(96, "relu"), layers.Dense(96, "relu")
    )
    fit(folder, model, blobs(wrong_labels=0.3), 25)


@case
def keras_not_learning(folder):
    fit(folder, classifier(keras.optimizers.SGD(1e-6)), blobs(), 25)


@case
def keras_frozen(folder):
    hidden = [layers.Dense(24, "relu"), layers.Dense(24, "relu", trainable=False, name="middle")]
    fit(folder, classifier("adam", *hidden), blobs(), 12, histogram_freq=1)


@case
def keras_batch_norm(folder):
    hidden = [layers.Dense(32), layers.BatchNormalization(), layers.ReLU(), layers.Dropout(0.3)]
    fit(folder, classifier("rmsprop", *hidden), blobs(), 15, histogram_freq=1)


@case
def keras_resumes(folder):
    model, data = classifier("adam"), blobs()
    fit(folder, model, data, 10)
    model.compile(keras.optimizers.SGD(0.01), model.loss, metrics=["accuracy"])
    fit(folder, model, data, 20, initial_epoch=10)


@case
def keras_tiny_validation(folder):
    model = classifier(keras.optimizers.Adam(0.01), layers.Dense(16, "relu"), layers.Dropout(0.3))
    fit(folder, model, blobs(wrong_labels=0.15), 30, validation_split=0.02)


if __name__ == "__main__":
    main(__doc__, keras.utils.set_random_seed)
