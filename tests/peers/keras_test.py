"""The Keras callback, on whichever backend KERAS_BACKEND names."""

import copy

import keras
import numpy as np
import pytest

import recorded
from tailboard import LoggingWarning
from tailboard.keras import Callback, _draw

pytestmark = pytest.mark.usefixtures("without_warnings")

X = np.random.default_rng(0).normal(size=(64, 4)).astype(np.float32)
Y = X[:, :1] * 2


def build(optimizer="adam", **options):
    """It has no Input, so it gets its weights only during the first step."""
    keras.utils.set_random_seed(0)
    layers = [
        keras.layers.Dense(8, "relu", name="body"),
        keras.layers.BatchNormalization(name="norm"),
        keras.layers.Dropout(0.3),
        keras.layers.Dense(1, name="head"),
    ]
    model = keras.Sequential(layers, name="net")
    model.compile(optimizer, "mse", **options)
    return model


def fit(model, *callbacks, **options):
    options = {"batch_size": 16, "epochs": 3, "verbose": 0, **options}
    return model.fit(X, Y, callbacks=list(callbacks), **options).history


def test_dropout_and_validation_split_with_histograms_and_images_every_second_epoch(tmp_path):
    model = build()
    callback = Callback(tmp_path, histogram_freq=2, write_grads=True, write_images=True)
    history = fit(model, callback, epochs=5, validation_split=0.25)

    for run, metric in [("train", "loss"), ("validation", "val_loss")]:
        steps, values = zip(*recorded.scalars(tmp_path, "epoch_loss", run=run))
        assert steps == (0, 1, 2, 3, 4)
        np.testing.assert_allclose(values, history[metric], rtol=1e-6)
    for weight in model.weights:
        histograms = recorded.histograms(tmp_path, f"{weight.path}/histogram")
        assert list(histograms) == list(recorded.images(tmp_path, f"{weight.path}/image"))
        assert list(histograms) == [0, 2, 4]
        recorded.assert_describes(histograms[4], weight.numpy())
    for weight in model.trainable_weights:
        assert list(recorded.histograms(tmp_path, f"{weight.path}/gradient")) == [0, 2, 4]
    for tag in ("grad_norm/net/body", "dead_units/net/body"):
        assert [step for step, _ in recorded.scalars(tmp_path, tag)] == [0, 2, 4]
    assert [step for step, _ in recorded.scalars(tmp_path, "update_ratio/net/body")][-2:] == [2, 4]
    assert recorded.images(tmp_path, "net/body/kernel/image")[4].shape == (8, 4, 3)


@pytest.mark.parametrize("is_scaled", [False, True])
def test_gradients_are_the_ones_that_trained_the_model(tmp_path, is_scaled):
    optimizer = keras.optimizers.SGD(1.0)
    model = build(keras.optimizers.LossScaleOptimizer(optimizer) if is_scaled else optimizer)
    fit(model, epochs=1, batch_size=64)
    kernel = model.get_layer("head").kernel
    before = kernel.numpy().copy()
    norm_before = np.array(model.get_layer("norm").trainable_weights)
    fit(model, Callback(tmp_path), epochs=1, batch_size=64)

    logged = recorded.histograms(tmp_path, "net/head/kernel/gradient")[0]
    change = before - kernel.numpy()
    np.testing.assert_allclose([logged["min"], logged["max"]], [change.min(), change.max()], 1e-4)

    change = np.linalg.norm(np.array(model.get_layer("norm").trainable_weights) - norm_before)
    figures = [recorded.scalars(tmp_path, f"{k}/net/norm") for k in ("grad_norm", "update_ratio")]
    expected = [[(0, change)], [(0, change / np.linalg.norm(norm_before))]]
    np.testing.assert_allclose(figures, expected, 1e-4)


def test_dead_units_are_those_of_the_last_full_batch(tmp_path):
    """Only the second batch wakes a unit, and the third is short. The head starts at zero."""
    constant = keras.initializers.Constant
    layers = [
        keras.Input((1,)),
        keras.layers.Dense(4, "relu", False, constant([[-1, -1, -1, 1]]), name="body"),
        keras.layers.Dense(2, None, False, constant([[0, 0]] * 3 + [[1, -1]]), name="frozen"),
        keras.layers.ReLU(name="relu"),
        keras.layers.Dense(1, kernel_initializer="zeros", name="head"),
        keras.layers.Activation("tanh", name="cannot_die"),
    ]
    model = keras.Sequential(layers, name="net")
    model.get_layer("frozen").trainable = False
    model.compile("sgd", "mse")
    x = np.eye(9, 1, -4, np.float32)
    model.fit(x, x, 4, shuffle=False, verbose=0, callbacks=[Callback(tmp_path)])

    figures = {tag for tag in recorded.tags(tmp_path) if not tag.startswith(("net/", "epoch_"))}
    assert {
        tag: recorded.scalars(tmp_path, tag)[0][1] for tag in figures - {"grad_norm/net/head"}
    } == {
        "dead_units/net/body": 0.75,
        "dead_units/relu": 0.5,
        "grad_norm/net/body": 0,
        "update_ratio/net/body": 0,
        "update_ratio/net/frozen": 0,
    }


def outcome(options, *callbacks):
    model = build(**options)
    history = fit(model, *callbacks, validation_split=0.25)
    state = [each.numpy().tobytes() for each in model.variables + model.optimizer.variables]
    return history, state, np.random.random()


COMPILE_OPTIONS = [{}]
if keras.backend.backend() == "tensorflow":
    COMPILE_OPTIONS += [{"steps_per_execution": 2}, {"run_eagerly": True}]

    def test_under_xla_gradients_take_consent(tmp_path):
        xla = {"jit_compile": True}
        with pytest.warns(LoggingWarning, match="'gradients' was not logged: under jit_compile"):
            assert outcome(xla, Callback(tmp_path / "default")) == outcome(xla)
        outcome(xla, Callback(tmp_path / "asked", write_grads=True))

        assert "net/body/kernel/histogram" in recorded.tags(tmp_path / "default")
        assert "net/body/kernel/gradient" in recorded.tags(tmp_path / "asked")


@pytest.mark.parametrize("options", COMPILE_OPTIONS, ids=str)
def test_results_are_bit_equal(tmp_path, options):
    callback = Callback(tmp_path, write_images=True, update_freq="batch")

    assert outcome(options, callback) == outcome(options)
    assert list(recorded.histograms(tmp_path, "net/body/kernel/gradient")) == [0, 1, 2]
    assert len(recorded.scalars(tmp_path, "dead_units/net/body")) == 3


def test_batch_metrics_go_on_counting_when_a_fit_is_resumed(tmp_path):
    model = build()
    callback = copy.deepcopy(Callback(tmp_path, histogram_freq=0, update_freq=3))
    fit(model, callback, epochs=2)
    fit(model, callback, epochs=3, initial_epoch=2)

    assert [step for step, _ in recorded.scalars(tmp_path, "batch_loss")] == [3, 6, 9, 12]
    assert recorded.tags(tmp_path) == {"batch_loss", "epoch_loss", "epoch_learning_rate"}


def test_evaluate_logs_at_the_optimizers_step_even_after_a_fit_that_raised(tmp_path):
    model, callback = build(metrics=["mae"]), Callback(tmp_path, histogram_freq=0)
    failing = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        fit(model, callback, failing, validation_split=0.25)
    results = model.evaluate(X, Y, verbose=0, callbacks=[callback], return_dict=True)

    for name in ("loss", "mae"):
        logged = recorded.scalars(tmp_path, f"evaluation_{name}_vs_iterations", run="validation")
        assert logged == [(3, pytest.approx(results[name]))]


def test_each_optimizer_of_several_has_its_learning_rate(tmp_path):
    slow, fast = keras.optimizers.SGD(0.125, name="sgd"), keras.optimizers.SGD(0.25, name="sgd")
    optimizer = keras.optimizers.MultiOptimizer(lambda w: fast if "head" in w.path else slow)
    fit(build(optimizer), Callback(tmp_path), epochs=1)

    assert recorded.scalars(tmp_path, "epoch_learning_rate_sgd") == [(0, 0.125)]
    assert recorded.scalars(tmp_path, "epoch_learning_rate_sgd:2") == [(0, 0.25)]
    assert {"net/body/kernel/gradient", "net/head/kernel/gradient"} <= recorded.tags(tmp_path)


def test_a_logged_model_saves_and_loads(tmp_path):
    model = build()
    fit(model, Callback(tmp_path / "logs"), epochs=1)
    model.save(tmp_path / "model.keras")

    loaded = keras.saving.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(loaded.predict(X, verbose=0), model.predict(X, verbose=0))


def test_mistakes_show_at_construction(tmp_path):
    with pytest.raises(FileNotFoundError, match="tailboard program"):
        Callback(tmp_path, binary=tmp_path / "missing")
    with pytest.raises(ValueError, match="update_freq"):
        Callback(tmp_path, update_freq="often")
    with pytest.raises(TypeError, match="write_imgs"):
        Callback(tmp_path, write_imgs=True)
    with pytest.warns(LoggingWarning, match="profile_batch has no effect"):
        Callback(tmp_path, profile_batch=2, write_graph=False)


def test_weight_images_span_black_to_white_and_mark_bad_values_red():
    image = _draw(np.array([-1, 3, np.nan]))
    assert image.tolist() == [[[0, 0, 0], [255, 255, 255], [255, 0, 0]]]
    assert _draw(np.zeros((3, 3, 2, 5))).shape == (5, 18, 3)
    assert _draw(np.zeros((4096, 2))).shape == (2, 1024, 3)


def test_a_url_is_refused_and_makes_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(OSError, match="is a URL"):
        Callback("gs://bucket/run")
    assert not list(tmp_path.iterdir())
