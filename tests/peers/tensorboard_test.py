"""Stock TensorBoard shows what the recorder wrote, through either of its loaders."""

import json

import boards
import numpy as np
import pytest

import recorded
from tailboard import Writer

SCALARS = [0.25, -3.0, np.nan, np.inf, 2.0**100]
NORMAL = np.random.default_rng(0).normal(size=1000).astype(np.float32)
HISTOGRAMS = [NORMAL, [*NORMAL, np.nan, np.inf, -np.inf], [np.nan] * 4, [], [7, 7, 7]]
PIXELS = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
HPARAMS = {"lr": 0.5, "optimizer": "adam", "amp": True}


@pytest.fixture(scope="module")
def logdir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    with Writer(folder / "run") as writer:
        writer.add_hparams(HPARAMS, {"accuracy": 0.75})
        for step, (scalar, values) in enumerate(zip(SCALARS, HISTOGRAMS)):
            writer.add_scalar("loss", scalar, step, walltime=1000 + step)
            writer.add_histogram("weights", values, step)
        writer.add_text("notes", "**é**", 2)
        writer.add_image("picture", PIXELS, 3, dataformats="HWC")
    return folder


@pytest.fixture(scope="module", params=["python", "rust"])
def board(request, logdir, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("tensorboard")
    with boards.tensorboard(logdir, scratch, request.param) as started:
        yield started


def test_scalars(board):
    points = board.get("plugin/scalars/scalars", run="run", tag="loss")
    expected = [[1000 + step, step, value] for step, value in enumerate(SCALARS)]
    np.testing.assert_array_equal(np.array(points, np.float64), expected)


def test_the_finite_part_of_each_histogram(board, logdir):
    shown = board.get("plugin/histograms/histograms", run="run", tag="weights")
    ours = recorded.histograms(logdir, "weights")

    assert [step for _, step, _ in shown] == [0, 1, 2, 3, 4]
    for (_, step, buckets), values in zip(shown, HISTOGRAMS):
        buckets = np.array(buckets, np.float64).reshape(-1, 3)
        finite = np.array(values, np.float64)[np.isfinite(values)]
        assert np.isfinite(buckets).all()
        assert [n for n in buckets[:, 2] if n] == [n for n in ours[step]["counts"] if n]
        assert buckets[:, 2].sum() == finite.size
        if finite.size:
            np.testing.assert_allclose(
                [buckets[0, 0], buckets[-1, 1]], [finite.min(), finite.max()]
            )


def test_distributions(board):
    shown = board.get("plugin/distributions/distributions", run="run", tag="weights")
    medians = [dict(percentiles)[5000] for _, _, percentiles in shown]

    assert len(medians) == len(HISTOGRAMS)
    np.testing.assert_allclose(medians[:2], np.median(NORMAL), atol=0.1)


def test_text(board):
    (shown,) = board.get("plugin/text/text", run="run", tag="notes")
    assert (shown["step"], shown["text"]) == (2, "<p><strong>é</strong></p>")


def test_images(board):
    (shown,) = board.get("plugin/images/images", run="run", tag="picture", sample=0)
    key = shown["query"].removeprefix("blob_key=")
    png = board.get_bytes("plugin/images/individualImage", blob_key=key)

    assert shown["step"] == 3
    np.testing.assert_array_equal(recorded.decode_png(png), PIXELS)


def test_hparams(board):
    statuses = ["STATUS_UNKNOWN", "STATUS_SUCCESS", "STATUS_FAILURE", "STATUS_RUNNING"]
    request = json.dumps({"allowedStatuses": statuses, "sliceSize": 10})
    (group,) = board.get("plugin/hparams/session_groups", request=request)["sessionGroups"]

    assert group["hparams"] == HPARAMS
    assert {each["name"]["tag"]: each["value"] for each in group["metricValues"]}[
        "accuracy"
    ] == 0.75
