"""Audio, precision-recall curves and layouts from the real writers, held against TensorBoard."""

import io
import wave

import numpy as np
import tensorflow as tf
from tensorboard.plugins.custom_scalar import layout_pb2
from tensorboard.plugins.custom_scalar import summary as custom_scalars
from tensorboard.plugins.pr_curve import metadata as pr_rows
from tensorboard.plugins.pr_curve import summary as pr_curves

import recorded

RATE = 8000
TONES = np.sin(np.arange(2 * RATE) / 5).reshape(2, RATE, 1).astype(np.float32)


def write(logdir, summary, step=0):
    writer = tf.summary.create_file_writer(str(logdir))
    with writer.as_default():
        tf.summary.experimental.write_raw_pb(summary, step)
    writer.close()


def assert_plays(logdir, clip, tone):
    with wave.open(io.BytesIO(recorded.get_bytes(logdir, "/" + clip["url"]))) as sound:
        assert sound.getframerate() == RATE
        levels = np.frombuffer(sound.readframes(RATE), "<i2") / 2**15

    assert clip["content_type"] == "audio/wav"
    np.testing.assert_allclose(levels, tone[:, 0], atol=1e-4)


def test_audio_of_tensorflow_2(tmp_path):
    writer = tf.summary.create_file_writer(str(tmp_path))
    with writer.as_default():
        tf.summary.audio("tones", TONES, RATE, step=3)
    writer.close()

    (series,) = recorded.get(tmp_path, "audio")["series"]
    for sample, (clip, tone) in enumerate(zip(series["clips"], TONES, strict=True)):
        assert (clip["step"], clip["sample"], clip["label"]) == (3, sample, "")
        assert_plays(tmp_path, clip, tone)


def test_audio_of_tensorflow_1(tmp_path):
    summary = tf.raw_ops.AudioSummaryV2(tag="tones", tensor=TONES, sample_rate=float(RATE))
    write(tmp_path, summary)

    for series, tone in zip(recorded.get(tmp_path, "audio")["series"], TONES, strict=True):
        assert_plays(tmp_path, series["clips"][0], tone)


def test_a_precision_recall_curve(tmp_path):
    scores = np.random.default_rng(0).random(500)
    summary = pr_curves.pb("cats", scores > np.roll(scores, 1), scores, num_thresholds=21)
    write(tmp_path, summary.SerializeToString())

    rows = tf.make_ndarray(summary.value[0].tensor)
    (series,) = recorded.get(tmp_path, "pr_curves")["series"]
    (curve,) = series["pr_curves"]

    np.testing.assert_allclose(curve.pop("thresholds"), np.linspace(0, 1, 21))
    for name in curve.keys() - {"step", "time"}:
        logged = rows[getattr(pr_rows, f"{name.upper()}_INDEX")]
        np.testing.assert_array_equal(np.float32(curve[name]), logged)


def test_a_layout_of_custom_scalars(tmp_path):
    band = {"value": "mean", "lower": "low", "upper": "high"}
    charts = [
        {"title": "losses", "multiline": {"tag": ["loss/.*"]}},
        {"title": "band", "margin": {"series": [band]}},
    ]
    layout = layout_pb2.Layout(category=[{"title": "All", "chart": charts, "closed": True}])
    write(tmp_path, custom_scalars.pb(layout).SerializeToString())

    (series,) = recorded.get(tmp_path, "layouts")["series"]
    assert series["layouts"][0]["categories"] == [
        {
            "title": "All",
            "closed": True,
            "charts": [
                {"title": "losses", "tags": ["loss/.*"], "margins": []},
                {"title": "band", "tags": [], "margins": [band]},
            ],
        }
    ]
