"""The same calls on PyTorch's and tensorboardX's writers and on ours give the same logs."""

import inspect
import io
import json
import re
import wave

import boards
import numpy as np
import pytest
import tensorboardX
import torch
from matplotlib import pyplot
from matplotlib.figure import Figure
from PIL import Image
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.util.tensor_util import make_ndarray
from torch.utils import tensorboard as pytorch

import recorded
from tailboard import LoggingWarning, SummaryWriter, Writer

pytestmark = pytest.mark.usefixtures("without_warnings")

REAL = {"pytorch": pytorch.SummaryWriter, "tensorboardX": tensorboardX.SummaryWriter}
UNSHOWN = {"embedding", "graph", "mesh", "onnx_graph", "openvino_graph", "video"}
RANDOM = torch.Generator().manual_seed(0)
SCORES = torch.rand(200, generator=RANDOM)
BATCH = torch.rand(11, 3, 40, 30, generator=RANDOM)


def plot():
    figure = Figure(figsize=(2, 1))
    figure.gca().plot([1, 3, 2])
    return figure


# A value for each parameter of the real methods, by its name or as "method.name".
ARGUMENTS = {
    "tag": "a/b",
    "main_tag": "a",
    "global_step": 7,
    "walltime": 1000.5,
    "scalar_value": torch.tensor(0.1),
    "new_style": True,
    "double_precision": True,
    "display_name": "Shown",
    "summary_description": "More",
    "text_string": "*é*",
    "tag_scalar_dict": {"x": 1, "y": 2.5},
    "tensor": BATCH[0, :, :2],
    "values": SCORES,
    "bins": 12,
    "max_bins": 4,
    "min": 0,
    "max": 2,
    "num": 3,
    "sum": 4,
    "sum_squares": 6,
    "bucket_limits": [1, 2],
    "bucket_counts": [1, 2],
    "img_tensor": BATCH[0].permute(1, 2, 0),
    "dataformats": "HWC",
    "add_images.img_tensor": BATCH.permute(0, 2, 3, 1),
    "add_images.dataformats": "NHWC",
    "box_tensor": torch.zeros(0, 4),
    "rescale": 1,
    "add_image_with_boxes.labels": [],
    "figure": [plot() for _ in range(9)],
    "close": False,
    "snd_tensor": SCORES - 0.5,
    "sample_rate": 8000,
    "labels": SCORES.roll(1) > 0.4,
    "predictions": SCORES,
    "num_thresholds": 21,
    "weights": SCORES.flip(0).numpy(),
    "true_positive_counts": [2, 1],
    "false_positive_counts": [3, 0],
    "true_negative_counts": [0, 3],
    "false_negative_counts": [0, 1],
    "precision": [0.4, 1],
    "recall": [1, 0.5],
    "add_pr_curve_raw.num_thresholds": 2,
    "tags": ["a", "b", "c"],
    "category": "All",
    "title": "é",
    "layout": {"A": {"m": ["Multiline", ["a.*"]], "b": ["Margin", ["a", "b", "c"]]}, "B": {}},
    "hparam_dict": {"lr": 0.5, "name": "adam"},
    "metric_dict": {"accuracy": 0.75},
    "hparam_domain_discrete": {"lr": [0.5, 1.0]},
    "run_name": "trial",
    "name": "trial",
}


def parameters_of(function):
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.kind != each.VAR_KEYWORD][1:]


def methods_of(kind):
    return [name for name, _ in inspect.getmembers(kind, callable) if not name.startswith("_")]


def calls(are_shown):
    return [
        (library, method)
        for library, kind in REAL.items()
        for method in methods_of(kind)
        if method.startswith("add_") and (method[4:] not in UNSHOWN) == are_shown
    ]


def arguments_for(library, method):
    names = parameters_of(getattr(REAL[library], method))
    return {
        name: ARGUMENTS[max({name, f"{method}.{name}"} & ARGUMENTS.keys(), key=len)]
        for name in names
    }


def describe(value):
    """What a value means, however it is encoded."""
    kind = value.WhichOneof("value")
    if kind == "image":
        picture = Image.open(io.BytesIO(value.image.encoded_image_string))
        return {"pixels": np.asarray(picture)}
    if kind == "audio":
        with wave.open(io.BytesIO(value.audio.encoded_audio_string)) as sound:
            levels = np.frombuffer(sound.readframes(value.audio.length_frames), "<i2")
            return {"levels": levels, "format": [*sound.getparams()[:4], value.audio.sample_rate]}
    if kind == "histo":
        names = ["min", "max", "num", "sum", "sum_squares", "bucket_limit", "bucket"]
        return {name: np.float32(getattr(value.histo, name)) for name in names}

    words = value.metadata.display_name, value.metadata.summary_description
    if kind == "simple_value":
        return {"number": value.simple_value, "words": words}
    plugin = value.metadata.plugin_data
    numbers = make_ndarray(value.tensor).squeeze()
    return {"plugin": (plugin.plugin_name, plugin.content), "dtype": numbers.dtype, "all": numbers}


def read(logdir):
    """By TensorBoard's own loader: a list of steps and meanings for each folder and tag."""
    found = {}
    for path in sorted(logdir.rglob("*tfevents*")):
        for event in LegacyEventFileLoader(str(path)).Load():
            for value in event.summary.value:
                if not value.tag.startswith("_hparams_"):
                    time = event.wall_time if event.wall_time < 1e6 else "now"
                    point = {"step": event.step, "time": time, **describe(value)}
                    found.setdefault((str(path.parent.relative_to(logdir)), value.tag), []).append(
                        point
                    )
    return found


def assert_same_logs(folder, real, log):
    for name, kind in {"real": real, "ours": SummaryWriter}.items():
        with kind(str(folder / name)) as writer:
            log(writer)

    expected, got = read(folder / "real"), read(folder / "ours")
    if real is tensorboardX.SummaryWriter:  # its folders for add_scalars are nested
        expected = {(run.replace("/", "_"), tag): each for (run, tag), each in expected.items()}
    assert expected and got.keys() == expected.keys()

    for key, points in expected.items():
        for point, ours in zip(points, got[key], strict=True):
            if "levels" in point:  # tensorboardX rounds another way
                np.testing.assert_allclose(ours.pop("levels"), point.pop("levels"), atol=2)
            np.testing.assert_equal(ours, point)


@pytest.mark.parametrize("library", REAL)
@pytest.mark.parametrize("kind", [Writer, SummaryWriter])
def test_every_method_takes_every_keyword(library, kind):
    for method in ["__init__", *methods_of(REAL[library])]:
        ours = getattr(kind, method)
        if method[4:] not in UNSHOWN:
            assert set(parameters_of(getattr(REAL[library], method))) <= set(parameters_of(ours))


@pytest.mark.parametrize("library", REAL)
def test_the_constructor_takes_its_arguments_in_order(tmp_path, library):
    with SummaryWriter(tmp_path, "", 3, 4, 5, ".mine") as writer:
        names = parameters_of(REAL[library].__init__)[2:6]
        assert [getattr(writer, name) for name in names] == [3, 4, 5, ".mine"]


@pytest.mark.parametrize(("library", "method"), calls(are_shown=True))
@pytest.mark.parametrize("by", ["place", "name"])
def test_a_call_logs_the_same(tmp_path, library, method, by):
    arguments = arguments_for(library, method)
    placed, named = (arguments.values(), {}) if by == "place" else ((), arguments)
    assert_same_logs(tmp_path, REAL[library], lambda to: getattr(to, method)(*placed, **named))

    real, ours = (recorded.get(tmp_path / name, "runs")["runs"] for name in ("real", "ours"))
    assert [run["hparams"] for run in ours] == [run["hparams"] for run in real]
    real, ours = (recorded.get(tmp_path / name, "series")["series"] for name in ("real", "ours"))
    assert [(s["tag"], s["kind"]) for s in ours] == [(s["tag"], s["kind"]) for s in real]

    with Writer(tmp_path / "writer") as writer:
        getattr(writer, method)(*placed, **named)
    logged = recorded.get(tmp_path / "writer", "series")["series"]
    assert [each["kind"] for each in logged] == [each["kind"] for each in real]


@pytest.mark.parametrize(("library", "method"), calls(are_shown=False))
def test_the_other_calls_warn_once(tmp_path, library, method):
    arguments = dict.fromkeys(parameters_of(getattr(REAL[library], method)))
    with pytest.warns(LoggingWarning, match=method) as caught, SummaryWriter(tmp_path) as writer:
        getattr(writer, method)(**arguments)
        getattr(writer, method)(*arguments.values())

    assert len(caught) == 1


def test_defaults_and_habits_of_pytorch(tmp_path):
    def log(writer):
        for step in (None, None, 0.5, torch.tensor(3)):
            writer.add_scalar("x y", 1, step)
        writer.add_scalars("a/b", {"c/d": 1}, 1)
        writer.add_image("mask", torch.eye(4, dtype=torch.int64), dataformats="HW")
        writer.add_image("bright", BATCH[0].double() * 3 - 1)
        writer.add_images("grey", (BATCH[:3, :1] * 255).byte())
        writer.add_figure("one", plot())
        writer.add_audio("loud", SCORES[None] * 2)
        writer.add_pr_curve("many", SCORES > 0.3, SCORES * 1.2 - 0.1, num_thresholds=500)
        writer.add_histogram("edges", SCORES, bins=np.linspace(0, 1, 5))
        writer.add_tensor("whole", torch.arange(6).reshape(2, 3))
        writer.add_tensor("complex", torch.tensor([1 + 2j, 3]))
        writer.flush()
        writer.file_writer.add_summary(pytorch.summary.scalar("own", 2), 4)
        writer._get_file_writer().add_event(Event(step=5, summary=pytorch.summary.scalar("own", 3)))
        writer.close()
        writer.add_text("late", "reopened", 1)

    assert_same_logs(tmp_path, pytorch.SummaryWriter, log)


def test_habits_of_tensorboardx(tmp_path):
    exports = []

    def log(writer):
        writer.add_images("list", list(BATCH), dataformats="CHW")
        writer.add_audio("stereo", SCORES.reshape(-1, 2), 0)
        writer.add_scalars("a", {"b": 0.5}, 3, 1000.5)
        writer.export_scalars_to_json(tmp_path / "points")
        exports.append((tmp_path / "points").read_text().replace(writer.logdir, ""))

    assert_same_logs(tmp_path, tensorboardX.SummaryWriter, log)
    assert exports[0] == exports[1]


def test_boxes_lie_within_two_pixels_of_pytorchs_and_labels_are_drawn(tmp_path):
    image, boxes = torch.zeros(3, 60, 80), torch.tensor([[5, 10, 70, 50]])
    for name, kind in {"real": pytorch.SummaryWriter, "ours": SummaryWriter}.items():
        with kind(tmp_path / name) as writer:
            writer.add_image_with_boxes("i", image, boxes)
            writer.add_image_with_boxes("i", image, boxes, 1, labels="cat")

    (real, _), (ours, labelled) = (read(tmp_path / name)[".", "i"] for name in ("real", "ours"))
    places = [np.argwhere(each["pixels"]) for each in (real, ours)]
    distances = np.abs(places[0][:, None] - places[1]).max(axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 2
    assert labelled["pixels"][10:30, 5:40, 1].any() and not ours["pixels"][..., 1].any()


def test_figures_are_closed_unless_asked_and_may_differ_in_size(tmp_path):
    small, large = pyplot.figure(figsize=(1, 1)), pyplot.figure(figsize=(2, 3))
    canvas = small.canvas
    with SummaryWriter(tmp_path) as writer:
        writer.add_figure("f", small, 0, close=False)
        assert pyplot.get_fignums() == [1, 2] and small.canvas is canvas
        writer.add_figure("f", [small, large], 1)

    assert pyplot.get_fignums() == []
    assert recorded.images(tmp_path, "f")[1].shape == (300, 400, 3)


@pytest.mark.parametrize("loader", ["python", "rust"])
def test_a_running_tensorboard_shows_the_same(tmp_path, loader):
    logs = tmp_path / "logs"
    for name, kind in {"real": pytorch.SummaryWriter, "ours": SummaryWriter}.items():
        with kind(str(logs / name)) as writer:
            for method in [
                "scalars",
                "text",
                "histogram",
                "figure",
                "audio",
                "pr_curve",
                "hparams",
            ]:
                arguments = arguments_for("pytorch", f"add_{method}")
                arguments.update({"tag": method} if "tag" in arguments else {})
                getattr(writer, f"add_{method}")(**arguments)
            writer.add_custom_scalars(ARGUMENTS["layout"])

    def shown(board, run):
        (curves,) = board.get("plugin/pr_curves/pr_curves", run=run, tag="pr_curve").values()
        (clip,) = board.get("plugin/audio/audio", run=run, tag="audio", sample=0)
        (image,) = board.get("plugin/images/images", run=run, tag="figure", sample=0)
        (text,) = board.get("plugin/text/text", run=run, tag="text/text_summary")
        return [
            curves,
            (clip["step"], clip["contentType"], image["step"]),
            board.get("plugin/scalars/scalars", run=f"{run}/a_y", tag="a"),
            re.findall("<p>.*</p>", text["text"]),  # PyTorch's is in a table of one cell
            board.get("plugin/histograms/histograms", run=run, tag="histogram"),
        ]

    with boards.tensorboard(logs, tmp_path, loader) as board:
        assert shown(board, "ours") == shown(board, "real")

    request = json.dumps({"allowedStatuses": ["STATUS_UNKNOWN"], "sliceSize": 10})
    with boards.tensorboard(logs / "ours", tmp_path, loader) as board:
        categories = board.get("plugin/custom_scalars/layout")["category"]
        (group,) = board.get("plugin/hparams/session_groups", request=request)["sessionGroups"]

    assert [each["title"] for each in categories] == ["A", "B"]
    assert group["hparams"] == ARGUMENTS["hparam_dict"]
    assert [each["value"] for each in group["metricValues"]] == [0.75]
