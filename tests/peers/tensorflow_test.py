"""What has broken the stock writers on TensorFlow, done with ours."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import recorded
from tailboard import LoggingWarning, Writer
from tailboard.keras import Callback

pytestmark = pytest.mark.usefixtures("without_warnings")

LABELS = np.arange(32) % 3
FEATURES = np.random.default_rng(0).normal(size=(32, 4)).astype(np.float32)
ONE_HOT = np.eye(3, dtype=np.float32)[LABELS]


def naive_cross_entropy(labels, probabilities):
    return -tf.reduce_sum(labels * tf.math.log(probabilities), axis=-1)


def build(loss=naive_cross_entropy):
    """A frozen base, and a final layer to retrain."""
    keras.utils.set_random_seed(0)
    layers = [
        keras.Input((4,)),
        keras.layers.Dense(6, name="base", trainable=False),
        keras.layers.Dense(3, activation="softmax", name="final"),
    ]
    model = keras.Sequential(layers, name="net")
    model.compile(keras.optimizers.SGD(0.1), loss)
    return model


def features_at(step, bad_step):
    """One outlier saturates the softmax, so that the loss takes the log of zero."""
    features = FEATURES.copy()
    if step == bad_step:
        features[0] *= 1e4
    return features


@pytest.mark.parametrize("bad_step", [0, 7])
def test_retraining_with_a_log_of_zero_in_a_loop(tmp_path, bad_step):
    model = build()
    expected = {}
    with Writer(tmp_path) as writer:
        for step in range(12):
            with tf.GradientTape() as tape:
                probabilities = model(features_at(step, bad_step))
                loss = tf.reduce_mean(naive_cross_entropy(ONE_HOT, probabilities))
            gradients = tape.gradient(loss, model.trainable_weights)
            model.optimizer.apply(gradients, model.trainable_weights)

            tensors = {"softmax": probabilities, "log": tf.math.log(probabilities)}
            tensors |= {"gradient": gradients[0], "kernel": model.trainable_weights[0]}
            for tag, tensor in tensors.items():
                writer.add_histogram(tag, tensor, step)
                expected.setdefault(tag, []).append(tensor.numpy())
            writer.add_scalar("loss", loss, step)

    assert np.isneginf(expected["log"][bad_step]).sum() == 2
    assert np.isnan(expected["kernel"][-1]).all()
    for tag, arrays in expected.items():
        histograms = recorded.histograms(tmp_path, tag)
        for step, array in enumerate(arrays):
            recorded.assert_describes(histograms[step], array)

    check = recorded.run(recorded.BINARY, "check", tmp_path, text=True)
    assert check.returncode == 1
    assert f"step {bad_step}  nonfinite in log: 2 of 96 " in check.stdout.splitlines()[1]
    # A tensor that was never finite is listed first, but only as a warning.
    assert recorded.health(tmp_path)["first"]["tag"] == ("log" if bad_step else "loss")


@pytest.mark.parametrize("bad_epoch", [0, 3])
def test_retraining_with_a_log_of_zero_in_fit(tmp_path, bad_epoch):
    model = build()
    batches = ((features_at(step, 2 * bad_epoch), ONE_HOT) for step in range(100))
    callback = Callback(tmp_path, histogram_freq=7)
    history = model.fit(
        batches, steps_per_epoch=2, epochs=8, shuffle=False, verbose=0, callbacks=[callback]
    )

    assert len(history.history["loss"]) == 8
    for weight in model.weights:
        logged = recorded.histograms(tmp_path, f"{weight.path}/histogram")[7]
        recorded.assert_describes(logged, weight.numpy())

    verdict = recorded.health(tmp_path)
    found = recorded.nonfinite(verdict)
    assert verdict["state"] == "diverged"
    assert found[0] == ("net/final/bias/gradient", bad_epoch)
    assert found[-1] == ("epoch_loss", bad_epoch)
    story = recorded.run(recorded.BINARY, "check", tmp_path, text=True).stdout
    assert "net/final/bias/gradient" in story.splitlines()[1]


def test_the_first_bad_batch_of_an_epoch_is_the_one_logged(tmp_path):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1, name="d")], name="net")
    model.compile("sgd", lambda labels, outputs: outputs)
    features = FEATURES.copy()
    features[0, 0] = np.inf
    callbacks = [Callback(tmp_path)]
    model.fit(features, LABELS, batch_size=8, shuffle=False, verbose=0, callbacks=callbacks)

    logged = recorded.histograms(tmp_path, "net/d/kernel/gradient")[0]
    assert (logged["count"], logged["pos_inf"], logged["nan"]) == (4, 1, 0)


def test_two_fits_with_two_callbacks_while_the_profiler_traces(tmp_path, monkeypatch):
    model = build()
    callbacks = [Callback(tmp_path / "logs" / name) for name in ("first", "second")]
    started = []

    tf.profiler.experimental.start(str(tmp_path / "profile"))
    try:
        monkeypatch.setattr(tf.profiler.experimental, "start", lambda *a, **k: started.append(a))
        monkeypatch.setattr(tf.summary, "trace_on", lambda *a, **k: started.append(a))
        model.fit(FEATURES, ONE_HOT, epochs=2, verbose=0, callbacks=callbacks[:1])
        model.fit(FEATURES, ONE_HOT, epochs=4, initial_epoch=2, verbose=0, callbacks=callbacks)
    finally:
        tf.profiler.experimental.stop()  # it raises if anything else has stopped the trace

    assert not started
    assert list((tmp_path / "profile").rglob("*.xplane.pb"))
    files = [path for path in (tmp_path / "logs").rglob("*") if path.is_file()]
    assert all("tfevents" in path.name and path.parent.name == "train" for path in files)
    for name, epochs in [("first", [0, 1, 2, 3]), ("second", [2, 3])]:
        logged = recorded.histograms(tmp_path / "logs" / name, "net/final/kernel/gradient")
        assert list(logged) == epochs


def test_a_dataset_of_uint8_features_and_labels(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (32, 6, 6, 1), np.uint8)
    dataset = tf.data.Dataset.from_tensor_slices((pixels, LABELS.astype(np.uint8)))

    def outcome(make_callbacks):
        keras.utils.set_random_seed(0)
        layers = [
            keras.Input((6, 6, 1), dtype="uint8"),
            keras.layers.Rescaling(1 / 255),
            keras.layers.Conv2D(2, 3, name="conv"),
            keras.layers.Flatten(),
            keras.layers.Dense(3, activation="softmax"),
        ]
        model = keras.Sequential(layers, name="net")
        model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
        # Each pass reshuffles, so a callback that read from it would change the result.
        batches = dataset.shuffle(32, seed=1).batch(8)
        options = {"epochs": 2, "shuffle": False, "verbose": 0, "callbacks": make_callbacks()}
        model.fit(batches, validation_data=dataset.batch(8), **options)
        return [weight.numpy().tobytes() for weight in model.weights]

    assert outcome(lambda: [Callback(tmp_path, write_images=True)]) == outcome(list)
    gradients = recorded.histograms(tmp_path, "net/conv/kernel/gradient")
    assert [(each["count"], each["has_nonfinite"]) for each in gradients.values()] == [
        (18, False)
    ] * 2
    assert len(recorded.scalars(tmp_path, "epoch_accuracy", run="validation")) == 2


def test_an_embeddings_sparse_gradient(tmp_path):
    layers = [keras.layers.Embedding(5, 2, name="table"), keras.layers.Dense(1)]
    model = keras.Sequential(layers, name="net")
    model.compile("sgd", "mse")
    model.fit(LABELS, LABELS, verbose=0, callbacks=[Callback(tmp_path)])

    assert recorded.histograms(tmp_path, "net/table/embeddings/gradient")[0]["count"] == 10


def test_a_resource_tensor_is_skipped_with_a_reason_and_the_rest_is_logged(tmp_path):
    values = [1.5, 0, -2, np.nan, np.inf]
    variable = tf.Variable(values)
    tensors = {
        "variable": variable,
        "handle": variable.handle,
        "bfloat16": tf.cast(values, tf.bfloat16),
        "numpy bfloat16": tf.cast(values, tf.bfloat16).numpy(),
        "keras": keras.Variable(np.array(values), dtype="bfloat16"),
        "sparse": tf.sparse.from_dense(values),
        "ragged": tf.ragged.constant([values[:2], values[2:]]),
    }
    with pytest.warns(LoggingWarning) as caught, Writer(tmp_path) as writer:
        for step in range(2):
            for tag, tensor in tensors.items():
                writer.add_histogram(tag, tensor, tf.constant(step))
        writer.add_text("text", tf.constant("é"))

    (warning,) = [str(each.message) for each in caught if each.category is LoggingWarning]
    assert "'handle' was not logged: it has dtype resource: a handle to a variable" in warning
    assert recorded.tags(tmp_path) == set(tensors) - {"handle"} | {"text"}
    for tag in set(tensors) - {"handle"}:
        recorded.assert_describes(recorded.histograms(tmp_path, tag)[1], values)
    assert recorded.texts(tmp_path, "text") == ["é"]


def test_a_call_inside_tf_function_warns(tmp_path):
    @tf.function
    def double(x):
        writer.add_scalar("traced", x)
        return 2 * x

    with Writer(tmp_path) as writer, pytest.warns(LoggingWarning, match="inside tf.function"):
        assert double(tf.constant(2.0)) == 4
